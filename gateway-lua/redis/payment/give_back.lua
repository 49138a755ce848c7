-- A gateway's call about its claim log. It learns which check this Redis is under, gives back its records, which are
-- the further arguments, and names in `given` the check for which it has given them all.
-- The reply is JSON: {check, given?, last_id, is_journalled}. The last says that the journal has the stream up to the
-- entry `through`.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local BEAT_MS = 1000

local call = request.read({ gateway = "string", nonce = "string", given = "string?", through = "string?" })
request.stream_id("through", call.through)

for i = 3, #ARGV do
  -- A full disk or a power cut leaves half a line.
  local is_whole, record = pcall(request.record, ARGV[i])
  local present = is_whole and server.verified and store.load(record.attempt)
  if is_whole and not (present and present.rev >= record.rev) then
    -- Only the journal can tell a lost claim from one that has left, so a late one needs another check.
    if server.verified or not server.check then
      server.open_check(call.nonce, store.stream().last_id, store.now_ms)
    end
    store.resend(record, ARGV[i])
  end
end

local stream = store.stream()
if not server.check then
  server.open_check(call.nonce, stream.last_id, store.now_ms)
end

local before = cjson.decode(redis.call("HGET", store.GATEWAYS, call.gateway) or '{"seen_ms":0}')
local given = call.given or before.given
if given ~= before.given or math.abs(store.now_ms - before.seen_ms) >= BEAT_MS then
  redis.call("HSET", store.GATEWAYS, call.gateway, cjson.encode({ seen_ms = store.now_ms, given = given }))
end

return cjson.encode({
  check = server.check,
  given = given,
  last_id = stream.last_id,
  is_journalled = call.through ~= nil
    and server.verified
    and not redis.call("XRANGE", store.JOURNAL, "-", call.through, "COUNT", "1")[1],
})
