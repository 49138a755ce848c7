-- An operator's override. Returns JSON with how the channels stand before and after it.
-- ARGV: prefix, channels as JSON, JSON {action, channel, by, reason, weight?, for_ms?, force, preview}.

--#include redis/routing/history.lua
-- luacheck: read globals history

local store, serving = history.store, history.serving
local channels, request = cjson.decode(ARGV[2]), cjson.decode(ARGV[3])
local name, state = request.channel, store.load()

local set = {
  by = request.by,
  reason = request.reason,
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

local before = history.resolve(channels, state, store.table_at_ms)
for kind, entry in pairs(writes) do
  state[kind][name] = entry
end
local after = history.resolve(channels, state, store.table_at_ms)

local takes_last = false
for index, status in ipairs(before) do
  if status.name == name and status.serving and not after[index].serving then
    takes_last = serving.all_down(after)
  end
end

local written = not request.preview and (request.force or not takes_last)
if written then
  for kind, entry in pairs(writes) do
    store.put(state, kind, name, entry)
  end
  history.record(channels, state, request)
end

return cjson.encode({
  written = written,
  takes_last = takes_last,
  epoch = store.epoch,
  version = store.version,
  before = before,
  after = after,
})
