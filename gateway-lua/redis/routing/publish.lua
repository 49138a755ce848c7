-- The leader's verdicts. Only a changed verdict makes a new version. Returns 0 when fenced off.
-- ARGV: prefix, term, the topology, verdicts by channel, details by channel; the last three as JSON.

--#include redis/routing/history.lua
--#include redis/routing/lease.lua
-- luacheck: read globals history lease

local CHANNEL_KEY_TTL_S = 15
local FIELDS = { "state", "factor", "reason", "since_ms", "live_only", "ejection_id", "restore_id", "memory" }

if not lease.held(ARGV[1], ARGV[2]) then
  return 0
end

local store = history.store
local topology, verdicts, details = cjson.decode(ARGV[3]), cjson.decode(ARGV[4]), cjson.decode(ARGV[5])
local state = store.load()
local line = history.open(topology, state)

for name, verdict in pairs(verdicts) do
  local last = state.verdicts[name] or {}
  -- What was answered once stays answered.
  verdict.ejection_id = verdict.ejection_id or last.ejection_id
  verdict.restore_id = verdict.restore_id or last.restore_id
  for _, field in ipairs(FIELDS) do
    -- A cause changes with its reason. Earlier releases stored none.
    if verdict[field] ~= last[field] or (verdict.cause and not last.cause) then
      store.put(state, "verdicts", name, verdict)
      break
    end
  end
end
store.confirm_table()
redis.call("SET", store.key("routing:details"), ARGV[5], "EX", CHANNEL_KEY_TTL_S)

for _, status in ipairs(history.record(line, state, {})) do
  local detail = details[status.name] or {}
  local channel = {
    alive = status.alive,
    state = status.state,
    fail_rate = detail.fail_rate or 0,
    latency_avg = detail.latency_avg_ms or 0,
    last_check = detail.last_check_ms or 0,
  }
  redis.call("SET", store.key("channel:" .. status.name), cjson.encode(channel), "EX", CHANNEL_KEY_TTL_S)
end
return 1
