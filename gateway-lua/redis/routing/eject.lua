-- A gateway's ejection, for the other gateways and the leader. Returns 1 when it was taken.
-- ARGV: prefix, the topology as JSON, the channel's name, the ejection as JSON.

--#include redis/routing/history.lua
-- luacheck: read globals history

local store, serving = history.store, history.serving
local topology, name, ejection = cjson.decode(ARGV[2]), ARGV[3], cjson.decode(ARGV[4])
local state = store.load()

local last, restore = state.ejections[name], state.restores[name]
local repeated = last and (last.id == ejection.id or last.at_ms and last.at_ms > ejection.at_ms)
local overruled = restore and restore.at_ms > ejection.at_ms
if repeated or overruled or not serving.in_force(ejection, store.now_ms) then
  return 0
end
-- Several gateways see one fault, which must not count as a relapse.
if not history.resolve(topology, state).by_name[name].alive then
  return 0
end

local line = history.open(topology, state)

-- Two gateways may each have ejected the other's last channel.
state.ejections[name] = ejection
if not history.impact.leaves_a_peer(topology, history.resolve(topology, state), name) then
  return 0
end

store.put(state, "ejections", name, ejection)
local cause = { kind = "ejected", detail = ejection.reason }
history.record(
  line,
  state,
  { [name] = { action = "eject", by = ejection.gateway, reason = ejection.reason, cause = cause } }
)
return 1
