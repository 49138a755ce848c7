-- For each argument: claims a key, locks its order, pins the channel and journals all that, or says
-- why not. A claim without a channel is only answered if it is a repeat.
-- The reply is a list: two items for each claim, the epoch, and how many replicas to wait for, which
-- is "" if nothing was claimed.
--   claimed                                the new record
--   repeat                                 the record; then a newline and its stored answer, if any
--   key_reused | conflict | order_locked   the record in the way
--   unverified | aborted | no_channel      ""

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
-- luacheck: read globals request server store transitions

local SHAPE = {
  attempt = "string",
  key = "string",
  fingerprint = "string",
  timeout_ms = "number",
  route = "string?",
  channel = "string?",
  identity = "string?",
  order = "string?",
  amount = "string?",
  currency = "string?",
}

---@param claim table
---@param earlier PaymentRecord[] the key's attempts
---@return string? verdict nil when the key is free
---@return string? subject
local function judge_repeat(claim, earlier)
  local current = transitions.foremost(earlier)
  if not current or current.state == "RELEASED" and not transitions.in_conflict(current) then
    return nil
  end
  store.end_lease_if_due(current)
  if current.fingerprint and current.fingerprint ~= claim.fingerprint then
    return "key_reused", cjson.encode(current)
  end
  local really_paid = transitions.KIND[current.state] == "paid" and current.conflict ~= "never_seen"
  for _, record in ipairs(earlier) do
    if transitions.in_conflict(record) and not really_paid then
      return "conflict", cjson.encode(record)
    end
  end
  return "repeat", redis.call("GET", store.attempt_key(current.attempt))
end

---@param records PaymentRecord[] an order's attempts
---@return PaymentRecord?
local function holder_among(records)
  local record = transitions.foremost(records)
  return record and transitions.holds_order(record) and record or nil
end

---@param claim table
---@return string verdict
---@return string? subject
local function judge(claim)
  local key_index = store.index("key", claim.identity, claim.key)
  local verdict, subject = judge_repeat(claim, store.listed(key_index))
  if verdict then
    return verdict, subject
  end

  local order_index, failed_on = claim.order and store.index("order", claim.identity, claim.order), nil
  if order_index then
    local earlier = store.listed(order_index)
    -- A provider names no identity, so its word on an order never seen locks it for all of them.
    local holder = holder_among(earlier)
      or claim.identity and holder_among(store.listed(store.index("order", nil, claim.order)))
    if holder then
      store.end_lease_if_due(holder)
      return "order_locked", cjson.encode(holder)
    end
    failed_on = transitions.channels_failed_on(earlier)
  end

  if not claim.channel then
    return "no_channel"
  end
  -- The gateway gave up on this claim while it was still on its way here.
  if redis.call("EXISTS", store.tombstone_key(claim.attempt), store.attempt_key(claim.attempt)) > 0 then
    return "aborted"
  end

  local json = store.commit({
    attempt = claim.attempt,
    rev = 0,
    state = "IN_FLIGHT",
    route = claim.route,
    channel = claim.channel,
    identity = claim.identity,
    key = claim.key,
    order = claim.order,
    fingerprint = claim.fingerprint,
    amount = claim.amount,
    currency = claim.currency,
    failed_on = failed_on,
    created_ms = store.now_ms,
    updated_ms = store.now_ms,
    deadline_ms = store.now_ms + math.ceil(claim.timeout_ms),
  }, { event = "claim", source = "gateway" })
  if order_index then
    redis.call("MSET", key_index, claim.attempt, order_index, claim.attempt)
  else
    redis.call("SET", key_index, claim.attempt)
  end
  return "claimed", json
end

local claims = {}
for i = 2, #ARGV do
  claims[i - 1] = request.check(cjson.decode(ARGV[i]), SHAPE)
end

local reply, wrote = {}, false
for i, claim in ipairs(claims) do
  local verdict, subject = "unverified", nil
  if server.verified then
    verdict, subject = judge(claim)
  end
  reply[2 * i - 1], reply[2 * i] = verdict, subject or ""
  wrote = wrote or verdict == "claimed"
end
reply[#reply + 1] = server.epoch or ""
reply[#reply + 1] = wrote and server.replicas_to_await() or ""
return reply
