-- Opens this Redis for payments, once the daemon has restored what it lacked.
-- The reply is JSON: {result: ok|stale}; after "stale" the check starts again.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local check = request.read({ ticket = "string", epoch = "string", floor_id = "string?" })
if check.floor_id and not check.floor_id:find("^%d+%-%d+$") then
  request.refuse("floor_id", "a stream id")
end

if not server.honours(check.ticket) then
  return '{"result":"stale"}'
end

-- Ids must go on rising even if this server's clock is behind the last one's. XADD refuses an id
-- that the stream has already passed, which is just as good.
if
  check.floor_id and type(redis.pcall("XADD", store.JOURNAL, check.floor_id, "event", "floor")) == "string"
then
  redis.call("XDEL", store.JOURNAL, check.floor_id)
end
server.mark_verified(check.epoch)
return '{"result":"ok"}'
