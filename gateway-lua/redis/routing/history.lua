-- Records what happened to each channel, by comparing with how it last stood.

--#include redis/routing/carried.lua
--#include redis/routing/store.lua
--#include redis/routing/timeline.lua
-- luacheck: read globals carried store timeline

local impact, serving = timeline.impact, timeline.serving

local STREAM_LENGTH = 1000
local RECORDED = store.key("routing:recorded")

local history = { store = store, serving = serving, impact = impact }

-- As this script found it. A leader records whenever it confirms the table.
local found_table_at_ms = store.table_at_ms

---@param topology Topology
---@param state RoutingState
---@param table_at_ms? integer
---@return Standing
function history.resolve(topology, state, table_at_ms)
  local statuses = timeline.statuses(topology, state, store.now_ms, table_at_ms)
  return impact.standing.of(topology, statuses, serving.lessons(state))
end

---@param topology Topology
---@return Counts counts of the channels that are still configured
function history.carried(topology)
  local lately, counts = carried.lately(store.key("routing:carried"), store.now_ms), {}
  for _, channel in ipairs(topology.channels) do
    counts[channel.name] = lately[channel.name]
  end
  return counts
end

---@param stream string
---@param ... string|integer
local function append(stream, ...)
  redis.call("XADD", store.key(stream), "MAXLEN", "~", STREAM_LENGTH, "*", ...)
end

--- The key is public, and expires when no leader renews it.
---@param status ChannelStatus
local function update_channel_key(status)
  local key = store.key("channel:" .. status.name)
  local text = redis.call("GET", key)
  if text then
    local channel = cjson.decode(text)
    channel.alive, channel.state = status.alive, status.state
    redis.call("SET", key, cjson.encode(channel), "KEEPTTL")
  end
end

---@param was ChannelStanding
---@param now ChannelStanding
---@return boolean
local function routes_alike(was, now)
  return math.abs(was.weight - now.weight) + math.abs(was.ramp - now.ramp) < 1e-9
    and was.reserve_weight == now.reserve_weight
    and was.live_only == now.live_only
end

---@param list string[]
---@return string[]? list nil for none, since cjson would write an empty list as an object
local function listed(list)
  return list[1] and list
end

---@param topology Topology
---@param change Change
---@param counted table<string, boolean> a channel that leaves as another returns is one switch
local function log(topology, change, counted)
  local name, before, after, occasion = change.name, change.before, change.after, change.occasion
  local moved = impact.moved(topology, before, after, name, history.carried(topology))
  local emptied, on_last_resort = impact.emptied(before, after, name)
  local largest = moved.switches[1] or {}
  local event = {
    at_ms = change.at_ms,
    channel = name,
    was = before.by_name[name].state,
    state = after.by_name[name].state,
    from = largest.from,
    to = largest.to,
    from_channels = listed(moved.from),
    to_channels = listed(moved.to),
    emptied_routes = listed(emptied),
    last_resort_routes = listed(on_last_resort),
    action = occasion.action,
    by = occasion.by,
    reason = occasion.reason,
    cause = occasion.cause,
  }
  append("routing:events", "event", cjson.encode(event))
  for _, switch in ipairs(moved.switches) do
    local pair = switch.from .. " " .. switch.to
    if not counted[pair .. " " .. change.at_ms] then
      counted[pair .. " " .. change.at_ms] = true
      append(
        "switch_events",
        "from",
        switch.from,
        "to",
        switch.to,
        "ts",
        change.at_ms,
        "reason",
        event.reason
      )
      redis.call("HINCRBY", store.key("routing:switches"), pair, 1)
    end
  end
  update_channel_key(after.by_name[name])
end

---The record, and what has run out since. Nothing is written until `save`.
---@param topology Topology
---@param state RoutingState before the script changes it
---@return Timeline
function history.open(topology, state)
  local at_ms = math.max(store.recorded_at_ms or 0, found_table_at_ms or 0)
  local recorded = store.read_hash(RECORDED)
  local line = timeline.new(topology, recorded, at_ms > 0 and at_ms or store.now_ms, serving.lessons(state))
  line:pass_time(state, store.now_ms)
  return line
end

---@param line Timeline
function history.save(line)
  local counted = {}
  for _, change in ipairs(line.changes) do
    log(line.topology, change, counted)
  end
  for _, now in ipairs(line.standing.channels) do
    local was = line.recorded[now.name]
    if not was or was.state ~= now.state or was.since_ms ~= now.since_ms or not routes_alike(was, now) then
      redis.call("HSET", RECORDED, now.name, cjson.encode(now))
    end
  end
  store.mark_recorded()
end

---@param line Timeline
---@param state RoutingState as the script has changed it
---@param occasions table<string, Occasion> by channel
---@return ChannelStanding[]
function history.record(line, state, occasions)
  line:step(state, store.now_ms, occasions)
  -- A stale table showed its active channels as UNKNOWN.
  if found_table_at_ms and store.table_at_ms - found_table_at_ms > serving.STALE_AFTER_MS then
    for _, status in ipairs(line.standing.channels) do
      status.since_ms = status.state == "ACTIVE" and store.now_ms or status.since_ms
    end
  end
  history.save(line)
  return line.standing.channels
end

return history
