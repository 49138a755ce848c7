-- Claims a key, locks its order, pins the channel and journals all that, or says why not.
-- Without a channel it only answers repeats. The reply is a list that starts with one of:
--   claimed, record, epoch, whether to wait for a replica
--   repeat, record[, stored answer]
--   key_reused | conflict | order_locked, the record in the way
--   unverified | aborted | no_channel

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include redis/payment/lib/transitions.lua
-- luacheck: read globals request server store transitions

-- Time for the owner to report an answer that came just before the deadline.
local LEASE_MARGIN_MS = 2000

local claim = request.read({
  attempt = "string",
  key = "string",
  fingerprint = "string",
  timeout_ms = "number",
  channel = "string?",
  identity = "string?",
  order = "string?",
  amount = "string?",
  currency = "string?",
})

if not server.verified then
  return { "unverified" }
end

local key_index = store.index("key", claim.identity, claim.key)
local earlier = store.listed(key_index)
local current = transitions.foremost(earlier)
if current and (current.state ~= "RELEASED" or transitions.in_conflict(current)) then
  store.end_lease_if_due(current)
  if current.fingerprint and current.fingerprint ~= claim.fingerprint then
    return { "key_reused", cjson.encode(current) }
  end
  local really_paid = current.state == "SUCCEEDED" and current.conflict ~= "never_seen"
  for _, record in ipairs(earlier) do
    if transitions.in_conflict(record) and not really_paid then
      return { "conflict", cjson.encode(record) }
    end
  end
  return { "repeat", cjson.encode(current), (select(2, store.load(current.attempt))) }
end

---@param index string
---@return PaymentRecord?
local function holder_of(index)
  local record = transitions.foremost(store.listed(index))
  return record and transitions.holds_order(record) and record or nil
end

local order_index = claim.order and store.index("order", claim.identity, claim.order)
if order_index then
  -- A provider names no identity, so its word on an order never seen locks it for all of them.
  local holder = holder_of(order_index)
    or claim.identity and holder_of(store.index("order", nil, claim.order))
  if holder then
    store.end_lease_if_due(holder)
    return { "order_locked", cjson.encode(holder) }
  end
end

if not claim.channel then
  return { "no_channel" }
end
-- The gateway gave up on this claim while it was still on its way here.
if redis.call("EXISTS", store.tombstone_key(claim.attempt), store.attempt_key(claim.attempt)) > 0 then
  return { "aborted" }
end

local deadline_ms = store.now_ms + math.ceil(claim.timeout_ms)
local json = store.commit({
  attempt = claim.attempt,
  rev = 0,
  state = "IN_FLIGHT",
  channel = claim.channel,
  identity = claim.identity,
  key = claim.key,
  order = claim.order,
  fingerprint = claim.fingerprint,
  amount = claim.amount,
  currency = claim.currency,
  created_ms = store.now_ms,
  deadline_ms = deadline_ms,
  lease_ms = deadline_ms + LEASE_MARGIN_MS,
}, { event = "claim", source = "gateway" })
redis.call("SET", key_index, claim.attempt)
if order_index then
  redis.call("SET", order_index, claim.attempt)
end
return { "claimed", json, server.epoch, server.has_replica and 1 or 0 }
