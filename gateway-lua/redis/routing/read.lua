-- What the leader decides from: its verdicts, and the ejections and restores that await one.
-- ARGV: prefix.

--#include lib/switchback/routing/serving.lua
--#include redis/routing/store.lua
-- luacheck: read globals serving store

local state = store.load()
local ejections, restores = {}, {}
for name in pairs(state.ejections) do
  ejections[name] = serving.unanswered_ejection(state, name, store.now_ms)
end
for name in pairs(state.restores) do
  restores[name] = serving.unanswered_restore(state, name)
end
return cjson.encode({ verdicts = state.verdicts, ejections = ejections, restores = restores })
