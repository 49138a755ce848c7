-- An operator's override. Returns JSON with how the channels and routes stand before and after it.
-- ARGV: prefix, the topology as JSON, JSON {action, channel, by, reason, cause, weight?, for_ms?, force, preview}.

--#include redis/routing/history.lua
-- luacheck: read globals history

local store, impact = history.store, history.impact
local topology, request = cjson.decode(ARGV[2]), cjson.decode(ARGV[3])
local name, state = request.channel, store.load()

local set = {
  by = request.by,
  reason = request.reason,
  cause = request.cause,
  weight = request.weight,
  at_ms = store.now_ms,
  until_ms = request.for_ms and store.now_ms + request.for_ms,
}

-- Lifting is written even with nothing to lift: a gateway may yet put back what Redis has lost.
local function lifted(id)
  return { lifted = true, id = id, by = request.by, at_ms = store.now_ms }
end

local WRITES = {
  degrade = { force_offs = set },
  restore = { force_offs = lifted() },
  restore_now = {
    force_offs = lifted(),
    ejections = lifted((state.ejections[name] or {}).id),
    restores = { id = store.epoch .. "-" .. store.version, by = request.by, at_ms = store.now_ms },
  },
  weight = { weights = set },
  reset_weight = { weights = lifted() },
}
local writes = assert(WRITES[request.action], "unknown action")

local line = history.open(topology, state)
local before = history.resolve(topology, state, store.table_at_ms)
for kind, entry in pairs(writes) do
  state[kind][name] = entry
end
local after = history.resolve(topology, state, store.table_at_ms)

local emptied = impact.emptied(before, after, name)
local written = not request.preview and (request.force or not emptied[1])
if written then
  for kind, entry in pairs(writes) do
    store.put(state, kind, name, entry)
  end
  request.lifts = writes.force_offs and writes.force_offs.lifted
  history.record(line, state, { [name] = request })
end

return cjson.encode({
  written = written,
  epoch = store.epoch,
  version = store.version,
  emptied_routes = emptied,
  before = { channels = before.channels, routes = before.routes },
  after = { channels = after.channels, routes = after.routes },
})
