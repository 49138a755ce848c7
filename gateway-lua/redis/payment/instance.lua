-- Tells the daemon whether this Redis needs checking against the journal, and how far behind the journal is.
-- The reply is JSON: {verified, check, opened_ms, since?, epoch?, policy, syncing?, gateways, last_id, backlog,
-- oldest_ms?, now_ms, is_led_in_format_1}. Each gateway is there by its name, as {seen_ms, has_given_back}.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local FORGET_AFTER_MS = 600000

local daemon = request.read({ nonce = "string", leads = "boolean?" })

if not server.check then
  server.open_check(daemon.nonce, store.stream().last_id, store.now_ms)
end
if daemon.leads and not server.verified then
  -- Format 1 knows no digests, so it would send a paid order again. Its gateways refuse payments without the first
  -- key, and its daemons cannot check Redis while the second is no string.
  redis.call("DEL", ARGV[1] .. "hc:pay:verified", ARGV[1] .. "hc:pay:checking")
  redis.call("HSET", ARGV[1] .. "hc:pay:checking", "format", "2")
end

local mark, policy =
  redis.call("HMGET", server.MARK, "opened_ms", "since", "epoch", "policy"), server.policy()
if policy ~= mark[4] then
  redis.pcall("HSET", server.MARK, "policy", policy)
end

local gateways, listing = {}, redis.call("HGETALL", store.GATEWAYS)
for i = 1, #listing, 2 do
  local gateway = cjson.decode(listing[i + 1])
  if store.now_ms - gateway.seen_ms > FORGET_AFTER_MS then
    redis.call("HDEL", store.GATEWAYS, listing[i])
  else
    gateways[listing[i]] = { seen_ms = gateway.seen_ms, has_given_back = gateway.given == server.check }
  end
end

local stream = store.stream()
return cjson.encode({
  verified = server.verified,
  check = server.check,
  opened_ms = tonumber(mark[1]),
  since = mark[2] or nil,
  epoch = mark[3] or nil,
  policy = policy,
  syncing = server.replicas_syncing_since_restart(),
  gateways = gateways,
  last_id = stream.last_id,
  backlog = stream.length,
  oldest_ms = stream.oldest_id and tonumber(stream.oldest_id:match("^%d+")),
  now_ms = store.now_ms,
  is_led_in_format_1 = server.is_led_in_format_1(),
})
