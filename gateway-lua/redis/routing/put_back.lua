-- Merges a node's copy from another epoch into Redis, and returns the merged state. So a Redis
-- that comes back empty or behind lifts no override and revives no channel.
-- ARGV: prefix, the node's state as JSON.

--#include redis/routing/store.lua
-- luacheck: read globals store

local held = cjson.decode(ARGV[2])
if held.epoch > store.epoch then
  store.begin_epoch(held.epoch)
end

local state = store.load()
for _, kind in ipairs(store.KINDS) do
  for name, entry in pairs(held[kind] or {}) do
    local ours = state[kind][name]
    if
      not ours
      or entry.epoch > ours.epoch
      or (entry.epoch == ours.epoch and entry.version > ours.version)
    then
      store.copy(state, kind, name, entry)
    end
  end
end
return cjson.encode(state)
