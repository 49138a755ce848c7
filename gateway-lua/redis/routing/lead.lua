-- Takes or renews the leader's lease, and returns the caller's term, or 0 if it does not lead.
-- ARGV: prefix, daemon id, its last term (0 after a start), the epoch of its state, lease in ms.

--#include redis/routing/store.lua
-- luacheck: read globals store

local id, last_term, epoch, lease_ms = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local key = store.key("leader")
local lease = redis.call("HMGET", key, "id", "term", "until_ms")
local holder, term, until_ms = lease[1], tonumber(lease[2]) or 0, tonumber(lease[3]) or 0

if holder ~= id or term ~= last_term then
  local restarted = holder == id and last_term == 0
  -- A new leader must first have put back what this Redis may have lost.
  if epoch ~= store.epoch or (store.now_ms < until_ms and not restarted) then
    return 0
  end
  term = math.max(term + 1, last_term + 1, store.now_ms)
end
redis.call("HSET", key, "id", id, "term", term, "until_ms", store.now_ms + lease_ms)
return term
