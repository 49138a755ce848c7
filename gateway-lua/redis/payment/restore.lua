-- Brings this Redis up to the journal's `records`, each as [JSON, whether it leaves after its retention]. One that is
-- past its retention gets only its digests. `reached` is the last of them, as {entry_ms, attempt}, unless the refill
-- ends with them.
-- The reply is JSON: {result: ok|stale, restored, turn?}; after "stale" the daemon reads the journal again.

--#include redis/past_maxmemory.lua
--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/digests.lua
--#include redis/payment/lib/new_orders.lua
-- luacheck: read globals past_maxmemory request server store transitions digests new_orders

local batch = request.read({
  check = "string",
  turn = "number",
  retention_ms = "number",
  records = "table",
  reached = "table?",
})
request.positive("retention_ms", batch.retention_ms)
local reached = batch.reached and request.check(batch.reached, { entry_ms = "number", attempt = "string" })
local records = {}
for i, entry in ipairs(batch.records) do
  records[i] = request.record(entry[1])
end

if not server.is_as_seen(batch) or server.verified and not store.is_refilling then
  return '{"result":"stale","restored":0}'
elseif not server.verified then
  -- Later pages can wait until there is room, for payments do not wait for them.
  past_maxmemory()
end

local orders = new_orders(store, digests, transitions)

---@param key? string
---@return boolean
local function are_absent(key, ...)
  return not key or redis.call("EXISTS", key) == 0 and are_absent(...)
end

---@param record PaymentRecord
---@param json string
---@param leaves boolean
---@return boolean was_lacking
local function restore(record, json, leaves)
  local life_ms, names = record.updated_ms + batch.retention_ms - store.now_ms, store.names_of(record)
  local is_past = life_ms <= 0 and transitions.may_leave(record)
  if is_past and are_absent(store.attempt_key(record.attempt), unpack(names)) then
    store.note_reference(record)
    orders.remember(record)
    return false
  end

  local present, answer = store.load(record.attempt)
  if present and transitions.supersedes(present, record) then
    -- Its entry is still in the stream, unless that was evicted.
    record, json, leaves = present, cjson.encode(present), false
    store.resend(record, json)
  end
  store.replace(record, json, present, answer)
  orders.add(record)
  if leaves and transitions.may_leave(record) then
    orders.retire(record, ("%d"):format(math.max(1, life_ms)))
  end
  return not present or present.rev < record.rev
end

local restored, turn = 0, store.take_turn()
for i, record in ipairs(records) do
  restored = restored + (restore(record, unpack(batch.records[i])) and 1 or 0)
end
if reached then
  local entry_ms = ("%d"):format(reached.entry_ms)
  redis.call("HSET", server.MARK, "refilled_ms", entry_ms, "refilled_attempt", reached.attempt)
else
  -- Until Redis is opened, the refill may have to begin again.
  redis.call("HDEL", server.MARK, "refilled_ms", server.verified and "since_ms" or "refilled_ms")
end
return cjson.encode({ result = "ok", restored = restored, turn = turn })
