-- Submits what somebody has learned about payments. The arguments come in pairs: an observation,
-- and the answer to replay, which may be empty or, at the end, left out.
-- The reply has a line of JSON for each: {result, entry?, reason?, record?}, or {result: missing, check, question?}.
-- An attempt that has left Redis is submitted again with that question and the journal's record.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/digests.lua
--#include redis/payment/lib/new_orders.lua
-- luacheck: read globals request server store transitions digests new_orders

local SOURCES = " answer abort query close callback report statement operator "
-- Far longer than a claim can linger in a socket or a queue.
local TOMBSTONE_TTL_MS = 3600 * 1000
-- Far longer than the daemon waits for the journal.
local QUESTION_TTL_MS = 120 * 1000

local SHAPE = {
  source = "string",
  status = "string",
  attempt = "string?",
  key = "string?",
  order = "string?",
  identity = "string?",
  channel = "string?",
  amount = "string or number?",
  currency = "string?",
  currency_spellings = "table?",
  detail = "string?",
  actor = "string?",
  reference = "string?",
  record = "string?",
  question = "string?",
  by_key = "boolean?",
  of_any_channel = "boolean?",
  unseen = "boolean?",
}

---@param json string
---@return table observation
local function read(json)
  local observation = request.check(cjson.decode(json), SHAPE)
  if not SOURCES:find(" " .. observation.source .. " ", 1, true) then
    request.refuse("source", "one of" .. SOURCES)
  elseif not transitions.can_be_observed(observation.status) then
    request.refuse("status", "NOT_FOUND, or a state after IN_FLIGHT")
  elseif not (observation.attempt or observation.key or observation.order) then
    request.refuse("attempt, key or order", "given")
  elseif observation.status == "NOT_FOUND" or observation.age_ms then
    request.check(observation, { grace_ms = "number", age_ms = "number" })
  end
  if observation.unseen then
    request.check(observation, { channel = "string" })
  end
  observation.journalled = observation.record and request.record(observation.record)
  if type(observation.amount) == "number" then
    observation.amount = ("%.0f"):format(observation.amount)
  end
  return observation
end

---@param result string
---@param json string the record
---@param entry? string
---@param reason? string
local function reply(result, json, entry, reason)
  local notes = entry and ',"entry":"' .. entry .. '"' or ""
  if reason then
    notes = notes .. ',"reason":' .. cjson.encode(reason)
  end
  return '{"result":"' .. result .. '"' .. notes .. ',"record":' .. json .. "}"
end

---Made only when needed, since most observations name their attempt.
local function orders()
  return new_orders(store, digests, transitions)
end

---@param payment PaymentName
---@param channel? string
---@return PaymentRecord? speaker, boolean? is_sure
local function speaker_for(payment, channel)
  local kind, all = payment.key and "key" or "order", orders()
  return all.speaker(all.load(kind, payment.identity, payment[kind]), channel)
end

---@return PaymentRecord? record
---@return string? answer
local function find(observation)
  local attempt = observation.attempt
  if not attempt then
    local record, is_sure = speaker_for(observation, observation.channel)
    -- One that was never sent has no identity. Once refunded, it must not hide the payment of an identity.
    local is_refunded = record and record.conflict == "never_seen" and not transitions.holds_order(record)
    attempt = is_sure and record and not is_refunded and record.attempt
  end
  if attempt then
    return store.load(attempt)
  end
end

---@param attempt string
---@return string? question never one from before a loss, which may have been ended in what was lost
local function open_question(attempt)
  local question, prefix = redis.call("GET", store.note_key("asked", attempt)), (server.check or "") .. " "
  return question and question:sub(1, #prefix) == prefix and question or nil
end

---The journal's copy is the newest only if it was read after Redis missed the attempt, and nobody has brought the
---attempt back since. That would have ended the question.
---@return PaymentRecord?
local function recalled(observation)
  local record = observation.journalled
  return record
      and record.attempt == observation.attempt
      and observation.question
      and observation.question == open_question(record.attempt)
      and record
    or nil
end

---@return string reply
local function missing(observation)
  local attempt, question = observation.attempt, nil
  if attempt and observation.source == "abort" then
    redis.call("SET", store.note_key("aborted", attempt), "", "PX", TOMBSTONE_TTL_MS)
  elseif attempt and observation.source ~= "answer" then
    question = open_question(attempt)
    if not question then
      question = (server.check or "") .. " " .. store.now_ms
      redis.call("SET", store.note_key("asked", attempt), question, "PX", QUESTION_TTL_MS)
    end
  end
  return cjson.encode({ result = "missing", check = server.check, question = question })
end

---A channel knows orders, not attempts. If a question about one attempt was overtaken by its release and a retry
---on the same channel, the success that it finds is the retry's. That retry may have left Redis since.
---@param record PaymentRecord
---@return string? whose
local function successor(record, observation)
  local was_asked = observation.source == "query" or observation.source == "close"
  if not was_asked or observation.status ~= "SUCCEEDED" or transitions.holds_order(record) then
    return nil
  end
  local name =
    { identity = record.identity, order = record.order, key = not record.order and record.key or nil }
  local later, is_sure = speaker_for(name, record.channel)
  if later and transitions.holds_order(later) then
    return "is that of attempt " .. later.attempt
  end
  return not is_sure and "may be that of an attempt which has left Redis" or nil
end

---@param record PaymentRecord
---@param change PaymentChange
local function commit(observation, record, change)
  change.source, change.actor, change.reference = observation.source, observation.actor, observation.reference
  local json, entry = store.commit(record, change)
  local is_recalled = record == observation.journalled
  if is_recalled then
    redis.call("DEL", store.note_key("asked", record.attempt))
  end
  if is_recalled or record.conflict then
    orders().add(record)
  end
  return json, entry
end

---Money moved on a channel that no attempt was pinned to.
local function record_never_seen(observation)
  local elsewhere = speaker_for(observation) or {}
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
  local json, entry = commit(observation, record, { event = "conflict", detail = reason })
  return reply("conflict", json, entry, reason)
end

---@param observation table
---@param answer? string
---@return string reply
local function observe(observation, answer)
  local from_owner = observation.source == "answer" or observation.source == "abort"
  local record, stored_answer = find(observation)
  record = record or recalled(observation)
  if not record then
    local is_unseen = observation.unseen and observation.status == "SUCCEEDED" and not observation.attempt
    return is_unseen and record_never_seen(observation) or missing(observation)
  end

  local later = successor(record, observation)
  if later then
    return reply("ignored", cjson.encode(record), nil, "the success " .. later)
  end

  -- What was learned on one channel says nothing of another. Only the owner knows better than the pin.
  if observation.channel and observation.channel ~= record.channel and not from_owner then
    return reply("ignored", cjson.encode(record), nil, "the payment is on " .. record.channel)
  end

  if observation.order and record.order and observation.order ~= record.order then
    return reply("ignored", cjson.encode(record), nil, "that key belongs to another order")
  end

  local decision = transitions.decide(record, observation, store.now_ms)
  if
    decision.result == "unchanged"
    and answer
    and not stored_answer
    and record.state == observation.status
  then
    -- A callback overtook the answer and said the same.
    redis.call("SET", store.attempt_key(record.attempt), cjson.encode(record) .. "\n" .. answer, "KEEPTTL")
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
  record.is_aborted = observation.source == "abort" or record.is_aborted
  record.channel = from_owner and observation.channel or record.channel
  -- An answer is replayed only while the payment is still as it said.
  change.answer = record.state == change.from and stored_answer or decision.state and answer
  local json, entry = commit(observation, record, change)
  return reply(decision.result, json, entry, decision.reason)
end

local observations, replies = {}, {}
for i = 2, #ARGV, 2 do
  observations[#observations + 1] = read(ARGV[i])
end
for i, observation in ipairs(observations) do
  local answer = ARGV[2 * i + 1]
  -- A record of format 1 cannot tell old news from new, so it takes only what frees no order.
  local is_trusted = server.verified or observation.status == "SUCCEEDED" and server.is_led_in_format_1()
  replies[i] = is_trusted and observe(observation, answer ~= "" and answer or nil)
    or '{"result":"unverified"}'
end
return table.concat(replies, "\n")
