-- A daemon that stops leaves the list, and frees the lease if it holds it.
-- ARGV: prefix, daemon id, its last term.

--#include redis/routing/lease.lua
-- luacheck: read globals lease

redis.call("HDEL", ARGV[1] .. "hc:daemons", ARGV[2])
if lease.held(ARGV[1], ARGV[3]) then
  redis.call("HSET", ARGV[1] .. "hc:leader", "until_ms", 0)
end
return 1
