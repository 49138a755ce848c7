-- Which channels are in rotation. The gateway and the Redis scripts both run this file, so the
-- CLI reports what the gateway does. It must stay plain Lua 5.1 with no `require`.

local STALE_AFTER_MS = 15000
-- Only a state takes a channel out. A failure rate alone leaves it a trickle.
local LEAST_FACTOR = 0.01
local TAKES_TRAFFIC = { ACTIVE = true, RAMPING = true, UNKNOWN = true }
local OUT_ON_HEALTH = { DEGRADED = true, RECOVERING = true }

---A reason for programs. The daemon's `Cause` lists the kinds and their fields.
---@class Cause
---@field kind string
---@field detail? string
---@field by? string
---@field weight? integer
---@field still? Cause

---@class RoutedChannel
---@field name string
---@field weight integer
---@field priority integer
---@field fee? number
---@field maintenance? table

---@class RoutingEntry
---@field epoch? integer
---@field version? integer
---@field lifted? boolean
---@field at_ms? integer
---@field until_ms? integer
---@field by? string
---@field reason? string

---@class Verdict: RoutingEntry
---@field state string
---@field factor number
---@field cause? Cause
---@field since_ms? integer
---@field live_only? boolean
---@field ejection_id? string
---@field restore_id? string

---@class Ejection: RoutingEntry
---@field id string
---@field gateway string
---@field relapses integer

---@class Lessons: RoutingEntry
---@field routes? table<string, Lesson> by route id
---@field digest? string

---@class RoutingState
---@field epoch integer
---@field version integer
---@field verdicts table<string, Verdict>
---@field force_offs table<string, RoutingEntry>
---@field weights table<string, RoutingEntry | { weight: integer }>
---@field ejections table<string, Ejection>
---@field restores table<string, RoutingEntry | { id: string }>
---@field learned? { approval: Lessons? }

---@class Moment
---@field now_ms integer
---@field table_at_ms? integer when a leader last confirmed its verdicts
---@field in_window fun(windows: table, now_ms: integer): any

---@class ChannelStatus
---@field name string
---@field priority integer
---@field state string
---@field reason string
---@field cause? Cause
---@field since_ms? integer
---@field alive boolean every verdict allows it
---@field serving boolean in rotation: alive, and with a weight
---@field weight number effective; above 0 exactly when it is in rotation
---@field reserve_weight number above 0 when probes or live traffic keep it out, and nothing else does
---@field live_only boolean live traffic alone keeps it out
---@field ramp number below 1 only while RAMPING
---@field restore_id? string
---@field is_weight_set? true by an operator

local serving = { STALE_AFTER_MS = STALE_AFTER_MS }

---@return RoutingState
function serving.blank()
  return {
    epoch = 0,
    version = 0,
    verdicts = {},
    force_offs = {},
    weights = {},
    ejections = {},
    restores = {},
  }
end

---@param entry? RoutingEntry
---@param now_ms integer
---@return any entry nil once it is lifted or has expired
function serving.in_force(entry, now_ms)
  if entry and not entry.lifted and now_ms < (entry.until_ms or math.huge) then
    return entry
  end
  return nil
end

local NO_LESSONS = {}

---@param state RoutingState
---@return table<string, Lesson> by route id
function serving.lessons(state)
  return state.learned and state.learned.approval and state.learned.approval.routes or NO_LESSONS
end

--- An ejection holds until the leader's verdict takes over from it.
---@param state RoutingState
---@param name string
---@param now_ms integer
---@return Ejection?
function serving.unanswered_ejection(state, name, now_ms)
  local ejection, verdict = serving.in_force(state.ejections[name], now_ms), state.verdicts[name]
  return ejection and not (verdict and verdict.ejection_id == ejection.id) and ejection or nil
end

---@param state RoutingState
---@param name string
---@return RoutingEntry?
function serving.unanswered_restore(state, name)
  local restore, verdict = state.restores[name], state.verdicts[name]
  return restore and not (verdict and verdict.restore_id == restore.id) and restore or nil
end

---@param state RoutingState
---@param name string
---@param moment Moment
---@return Verdict
local function probed(state, name, moment)
  local verdict, restore = state.verdicts[name], serving.unanswered_restore(state, name)
  if restore then
    return {
      state = "ACTIVE",
      factor = 1,
      reason = "restored by " .. restore.by,
      cause = { kind = "restored_now", by = restore.by },
      since_ms = restore.at_ms,
    }
  elseif not verdict then
    return { state = "UNKNOWN", factor = 1, reason = "no verdict yet", cause = { kind = "no_verdict" } }
  elseif verdict.state == "ACTIVE" and moment.now_ms - (moment.table_at_ms or 0) > STALE_AFTER_MS then
    return {
      state = "UNKNOWN",
      factor = verdict.factor,
      reason = "no fresh verdict from a daemon",
      cause = { kind = "stale_verdict" },
      since_ms = moment.table_at_ms and moment.table_at_ms + STALE_AFTER_MS,
    }
  end
  return verdict
end

---@param channel RoutedChannel
---@param state RoutingState
---@param moment Moment
---@return Verdict
local function combined(channel, state, moment)
  local off = serving.in_force(state.force_offs[channel.name], moment.now_ms)
  if off then
    return {
      state = "FORCED_OFF",
      factor = 0,
      reason = off.reason,
      cause = { kind = "forced_off", detail = off.reason },
      since_ms = off.at_ms,
    }
  elseif channel.maintenance and moment.in_window(channel.maintenance, moment.now_ms) then
    return {
      state = "MAINTENANCE",
      factor = 0,
      reason = "in a maintenance window",
      cause = { kind = "maintenance" },
    }
  end
  local verdict = probed(state, channel.name, moment)
  local ejection = serving.unanswered_ejection(state, channel.name, moment.now_ms)
  if ejection and TAKES_TRAFFIC[verdict.state] then
    return {
      state = "DEGRADED",
      factor = 0,
      reason = ejection.reason,
      cause = { kind = "ejected", detail = ejection.reason },
      since_ms = ejection.at_ms,
      live_only = true,
    }
  end
  return verdict
end

---@param channels RoutedChannel[]
---@param state RoutingState
---@param moment Moment
---@return ChannelStatus[]
function serving.resolve(channels, state, moment)
  local statuses = {}
  for index, channel in ipairs(channels) do
    local verdict, restore = combined(channel, state, moment), state.restores[channel.name]
    local override = serving.in_force(state.weights[channel.name], moment.now_ms)
    local weight = (override or channel).weight
    local alive = TAKES_TRAFFIC[verdict.state] or false
    statuses[index] = {
      name = channel.name,
      priority = channel.priority,
      state = verdict.state,
      reason = verdict.reason,
      cause = verdict.cause,
      since_ms = verdict.since_ms,
      alive = alive,
      serving = alive and weight > 0,
      weight = alive and weight * math.max(verdict.factor, LEAST_FACTOR) or 0,
      reserve_weight = OUT_ON_HEALTH[verdict.state] and weight or 0,
      live_only = not alive and verdict.live_only == true,
      ramp = verdict.state == "RAMPING" and math.max(verdict.factor, LEAST_FACTOR) or 1,
      restore_id = restore and restore.id,
      is_weight_set = override and true,
    }
  end
  return statuses
end

return serving
