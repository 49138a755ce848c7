-- Opens this Redis for payments, once the daemon has journalled its stream up to `last_id` and restored what it lacked.
-- The reply is JSON: {result: ok|stale}; after "stale" the daemon does both again.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local done = request.read({ check = "string", last_id = "string", epoch = "string", floor_id = "string?" })
request.stream_id("floor_id", done.floor_id)

-- A later entry is a claim that was given back meanwhile.
if not server.is_under(done.check) or store.stream().last_id ~= done.last_id then
  return '{"result":"stale"}'
end

-- Ids must go on rising even if this server's clock is behind the last one's. XADD refuses an id
-- that the stream has already passed, which is just as good.
if
  done.floor_id and type(redis.pcall("XADD", store.JOURNAL, done.floor_id, "event", "floor")) == "string"
then
  redis.call("XDEL", store.JOURNAL, done.floor_id)
end
redis.call("HSET", server.MARK, "passed", "", "epoch", done.epoch)
redis.call("HDEL", server.MARK, "since")
return '{"result":"ok"}'
