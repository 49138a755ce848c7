-- Submits what somebody has learned about a payment. ARGV[3], if given, is the answer to replay.
-- The reply is JSON: {result, record?, entry?, reason?}.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include redis/payment/lib/transitions.lua
--#include redis/payment/lib/new_indexes.lua
-- luacheck: read globals request server store transitions new_indexes

local SOURCES = " answer abort query close callback report statement operator "
local STATUSES = " UNKNOWN PENDING SUCCEEDED FAILED CANCELLED RELEASED NOT_FOUND "
-- Far longer than a claim can linger in a socket or a queue.
local TOMBSTONE_TTL_MS = 3600 * 1000

local observation = request.read({
  source = "string",
  status = "string",
  attempt = "string?",
  key = "string?",
  order = "string?",
  identity = "string?",
  channel = "string?",
  amount = "string or number?",
  currency = "string?",
  detail = "string?",
  actor = "string?",
  reference = "string?",
  record = "string?",
  unseen = "boolean?",
})
if not SOURCES:find(" " .. observation.source .. " ", 1, true) then
  request.refuse("source", "one of" .. SOURCES)
elseif not STATUSES:find(" " .. observation.status .. " ", 1, true) then
  request.refuse("status", "one of" .. STATUSES)
elseif not (observation.attempt or observation.key or observation.order) then
  request.refuse("attempt, key or order", "given")
elseif observation.status == "NOT_FOUND" then
  request.check(observation, { grace_ms = "number", age_ms = "number" })
end
if observation.unseen then
  request.check(observation, { channel = "string" })
end
if type(observation.amount) == "number" then
  observation.amount = ("%.0f"):format(observation.amount)
end

if not server.verified then
  return '{"result":"unverified"}'
end

local from_owner = observation.source == "answer" or observation.source == "abort"

---@param result string
---@param json string the record
---@param entry? string
---@param reason? string
local function reply(result, json, entry, reason)
  return ('{"result":"%s"%s%s,"record":'):format(
    result,
    entry and ',"entry":"' .. entry .. '"' or "",
    reason and ',"reason":' .. cjson.encode(reason) or ""
  ) .. json .. "}"
end

---@return PaymentRecord[]
local function named_attempts()
  local kind = observation.key and "key" or "order"
  local name = observation[kind]
  return name and store.listed(store.index(kind, observation.identity, name)) or {}
end

---@return PaymentRecord? record
---@return string? answer
local function find()
  if not observation.attempt then
    local record = transitions.foremost(named_attempts(), observation.channel)
    if record then
      return store.load(record.attempt)
    end
    return nil
  end
  local record, answer = store.load(observation.attempt)
  if record or not observation.record then
    return record, answer
  end
  -- Redis forgets only finished attempts, so an open copy from the journal is an outdated one.
  record = request.record(observation.record)
  return record.attempt == observation.attempt and transitions.is_finished(record) and record or nil
end

---@param record PaymentRecord
---@param change PaymentChange
local function commit(record, change)
  change.source, change.actor, change.reference = observation.source, observation.actor, observation.reference
  local json, entry = store.commit(record, change)
  if record.conflict then
    new_indexes(store, transitions).add(record)
  end
  return json, entry
end

---Money moved on a channel that no attempt was pinned to.
local function record_never_seen()
  local elsewhere = transitions.foremost(named_attempts()) or {}
  local record = {
    rev = 0,
    state = "SUCCEEDED",
    conflict = "never_seen",
    channel = observation.channel,
    identity = observation.identity ~= "" and observation.identity or nil,
    key = observation.key,
    order = observation.order or elsewhere.order,
    amount = observation.amount,
    currency = observation.currency,
    created_ms = store.now_ms,
  }
  -- Named for the payment, so that news of it by any route, however often, is one conflict.
  local name =
    cjson.encode({ record.channel, record.identity or "", record.order or "", record.order or record.key })
  record.attempt = "unseen-" .. redis.sha1hex(name):sub(1, 24)
  local known = store.load(record.attempt)
  if known then
    return reply("unchanged", cjson.encode(known))
  end
  local reason = "paid, but never sent to " .. record.channel
  local json, entry = commit(record, { event = "conflict", detail = reason })
  return reply("conflict", json, entry, reason)
end

local record, stored_answer = find()
if not record then
  if observation.unseen and observation.status == "SUCCEEDED" and not observation.attempt then
    return record_never_seen()
  elseif observation.source == "abort" and observation.attempt then
    redis.call("SET", store.tombstone_key(observation.attempt), "", "PX", TOMBSTONE_TTL_MS)
  end
  return '{"result":"missing"}'
end

-- What was learned on one channel says nothing of another. Only the owner knows better than the pin.
if observation.channel and observation.channel ~= record.channel and not from_owner then
  return reply("ignored", cjson.encode(record), nil, "the payment is on " .. record.channel)
end

local decision = transitions.decide(record, observation, store.now_ms)
if
  decision.result == "unchanged"
  and ARGV[3]
  and not stored_answer
  and record.state == observation.status
then
  -- A callback overtook the answer and said the same.
  redis.call("SET", store.attempt_key(record.attempt), cjson.encode(record) .. "\n" .. ARGV[3], "KEEPTTL")
end
if decision.result == "unchanged" or decision.result == "ignored" then
  return reply(decision.result, cjson.encode(record), nil, decision.reason)
end

local change = { event = "transition", from = record.state, detail = decision.reason or observation.detail }
if decision.conflict then
  change.event, record.conflict = "conflict", decision.conflict
elseif decision.closes_conflict then
  change.event, record.conflict_closed_ms = "conflict_closed", store.now_ms
end
record.state = decision.state or record.state
record.channel = from_owner and observation.channel or record.channel
-- An answer is replayed only while the payment is still as it said.
change.answer = record.state == change.from and stored_answer or decision.state and ARGV[3]
local json, entry = commit(record, change)
return reply(decision.result, json, entry, decision.reason)
