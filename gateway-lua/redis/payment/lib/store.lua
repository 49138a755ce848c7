-- How payments lie in Redis, under <prefix>hc:pay:
--   attempt:<id>            the record as JSON; then a newline and the stored answer, if there is one
--   key:<scoped key>        the ids of the attempts that matter to a key, joined by spaces
--   order:<scoped order>    the same for an order, which is locked while one of them holds it
--   leases                  attempts IN_FLIGHT, by the end of their lease
--   journal                 the stream of changes that are not yet in SQL

local ROOT = ARGV[1] .. "hc:pay:"
-- Time for the owner to report an answer that came just before the deadline.
local LEASE_MARGIN_MS = 2000
local NOTES = { "detail", "actor", "reference" }
local time = redis.call("TIME")

local store = {
  JOURNAL = ROOT .. "journal",
  LEASES = ROOT .. "leases",
  now_ms = time[1] * 1000 + math.floor(time[2] / 1000),
}

---@param attempt string
---@return string
function store.attempt_key(attempt)
  return ROOT .. "attempt:" .. attempt
end

---@param attempt string
---@return string
function store.tombstone_key(attempt)
  return ROOT .. "aborted:" .. attempt
end

---The identity's length keeps ("a", "b:c") apart from ("a:b", "c").
---@param kind "key"|"order"
---@param identity? string
---@param name string
---@return string
function store.index(kind, identity, name)
  identity = identity or ""
  return ROOT .. kind .. ":" .. #identity .. ":" .. identity .. ":" .. name
end

---@param record PaymentRecord
---@return string[]
function store.indexes_of(record)
  local indexes = {}
  indexes[#indexes + 1] = record.key and store.index("key", record.identity, record.key)
  indexes[#indexes + 1] = record.order and store.index("order", record.identity, record.order)
  return indexes
end

---@param attempt string
---@return PaymentRecord? record
---@return string? answer
function store.load(attempt)
  local value = redis.call("GET", store.attempt_key(attempt))
  if not value then
    return nil
  end
  local newline = value:find("\n", 1, true)
  if not newline then
    return cjson.decode(value)
  end
  return cjson.decode(value:sub(1, newline - 1)), value:sub(newline + 1)
end

---@param index string
---@return PaymentRecord[]
function store.listed(index)
  local records, attempts = {}, redis.call("GET", index)
  if attempts then
    for attempt in attempts:gmatch("%S+") do
      records[#records + 1] = store.load(attempt)
    end
  end
  return records
end

---@param record PaymentRecord
function store.lease(record)
  -- As text, because Redis formats a Lua number slowly.
  redis.call("ZADD", store.LEASES, ("%d"):format(record.deadline_ms + LEASE_MARGIN_MS), record.attempt)
end

---Writes a record without journalling it. This also takes away its TTL.
---@param record PaymentRecord
---@param json string
---@param answer? string
function store.put(record, json, answer)
  redis.call("SET", store.attempt_key(record.attempt), answer and json .. "\n" .. answer or json)
end

---@class PaymentChange
---@field event "claim"|"pin"|"transition"|"conflict"|"conflict_closed"
---@field source? string set as it is committed
---@field from? PaymentState
---@field detail? string
---@field actor? string
---@field reference? string
---@field answer? string

---Journals a changed record, then writes it. In this order, a failure leaves at most a lease that
---belongs to nothing, and never a change that the journal will not hear of.
---@param record PaymentRecord
---@param change PaymentChange
---@return string json
---@return string entry the id in the stream
function store.commit(record, change)
  record.rev, record.updated_ms = record.rev + 1, store.now_ms
  local json = cjson.encode(record)
  local fields = { "event", change.event, "source", change.source, "from", change.from or "", "record", json }
  for _, name in ipairs(NOTES) do
    if change[name] then
      fields[#fields + 1] = name
      fields[#fields + 1] = change[name]
    end
  end
  if record.state == "IN_FLIGHT" then
    store.lease(record)
  end
  local entry = redis.call("XADD", store.JOURNAL, "*", unpack(fields))
  store.put(record, json, change.answer)
  if change.from == "IN_FLIGHT" and record.state ~= "IN_FLIGHT" then
    redis.call("ZREM", store.LEASES, record.attempt)
  end
  return json, entry
end

---A lease ends in UNKNOWN, never in a free key: its owner may have died after sending.
---@param record PaymentRecord
---@return boolean ended
function store.end_lease_if_due(record)
  if record.state ~= "IN_FLIGHT" or record.deadline_ms + LEASE_MARGIN_MS > store.now_ms then
    return false
  end
  record.state = "UNKNOWN"
  store.commit(record, { event = "transition", source = "lease", from = "IN_FLIGHT" })
  return true
end

return store
