-- What the leader has learned of the routes' approval rates. Only news makes a new version. Returns 0 when fenced off.
-- ARGV: prefix, term, the lessons by route id as JSON.

--#include redis/routing/lease.lua
--#include redis/routing/store.lua
-- luacheck: read globals lease store

if not lease.held(ARGV[1], ARGV[2]) then
  return 0
end

local state, lessons = store.load(), cjson.decode(ARGV[3])
local entry = next(lessons) and { routes = lessons, digest = redis.sha1hex(ARGV[3]) } or {}
if entry.digest ~= (state.learned.approval or {}).digest then
  store.put(state, "learned", "approval", entry)
end
return 1
