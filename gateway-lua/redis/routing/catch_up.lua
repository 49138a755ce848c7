-- Records what has run out, which a leader would have done. ARGV: prefix, the topology as JSON.

--#include redis/routing/history.lua
-- luacheck: read globals history

local line = history.open(cjson.decode(ARGV[2]), history.store.load())
if line.changes[1] then
  history.save(line)
end
return #line.changes
