-- Carries the channels from how they last stood to now, and finds the events on the way. Pure.

--#include redis/routing/impact.lua
--#include redis/routing/lapses.lua
-- luacheck: read globals impact lapses

local serving, standing = lapses.serving, impact.standing

---A change to one channel.
---@class Change
---@field name string
---@field at_ms integer
---@field before Standing
---@field after Standing
---@field occasion Occasion

---@class Timeline
---@field topology Topology
---@field at_ms integer
---@field standing Standing at `at_ms`; a channel's `since_ms` is when its state last changed
---@field changes Change[] oldest first
---@field recorded table<string, ChannelStanding> where it began
local Timeline = { impact = impact, serving = serving }
Timeline.__index = Timeline

---@param topology Topology
---@param state RoutingState
---@param now_ms integer
---@param table_at_ms? integer
---@return ChannelStatus[]
function Timeline.statuses(topology, state, now_ms, table_at_ms)
  local moment = { now_ms = now_ms, table_at_ms = table_at_ms, in_window = lapses.maintenance.active }
  return serving.resolve(topology.channels, state, moment)
end

---@param topology Topology
---@param recorded table<string, ChannelStanding>
---@param at_ms integer when the record was last known to be true
---@param lessons? table<string, Lesson>
---@return Timeline
function Timeline.new(topology, recorded, at_ms, lessons)
  local statuses = Timeline.statuses(topology, serving.blank(), at_ms)
  for index, blank in ipairs(statuses) do
    local status = recorded[blank.name] or blank
    -- Earlier releases stored a weight for a last resort.
    status.weight = status.alive and status.weight or 0
    statuses[index] = status
  end
  return setmetatable({
    topology = topology,
    at_ms = at_ms,
    standing = standing.of(topology, statuses, lessons),
    changes = {},
    recorded = recorded,
  }, Timeline)
end

---@param occasion? Occasion
---@param now ChannelStanding
---@return Occasion
local function explained(occasion, now)
  if not occasion then
    return { reason = now.reason, cause = now.cause }
  elseif now.alive or not occasion.lifts then
    return occasion
  end
  return {
    action = occasion.action,
    by = occasion.by,
    reason = occasion.reason .. "; still out: " .. now.reason,
    cause = now.cause and { kind = occasion.cause.kind, detail = occasion.cause.detail, still = now.cause },
  }
end

---@param state RoutingState
---@param at_ms integer
---@param occasions table<string, Occasion> by channel
function Timeline:step(state, at_ms, occasions)
  local before = self.standing
  -- A table that grows old is no event, so it is taken as fresh.
  local statuses = Timeline.statuses(self.topology, state, at_ms, at_ms)
  local after = standing.of(self.topology, statuses, serving.lessons(state))
  for index, now in ipairs(after.channels) do
    local was, occasion = before.channels[index], occasions[now.name]
    if was.state == now.state then
      now.since_ms = was.since_ms or now.since_ms
    elseif self.recorded[now.name] or occasion or not now.since_ms then
      now.since_ms = at_ms
    end
    local changed = was.state ~= now.state or (was.weight > 0) ~= (now.weight > 0)
    if changed or (occasion and not occasion.if_changed) then
      self.changes[#self.changes + 1] = {
        name = now.name,
        at_ms = at_ms,
        before = before,
        after = after,
        occasion = explained(occasion, now),
      }
    end
  end
  self.standing, self.at_ms = after, at_ms
end

---Takes a step for everything that has run out, at the time that it did.
---@param state RoutingState
---@param now_ms integer
function Timeline:pass_time(state, now_ms)
  for _, lapse in ipairs(lapses.between(self.topology.channels, state, self.at_ms, now_ms)) do
    self:step(state, lapse.at_ms, lapse.occasions)
  end
end

---@param status ChannelStatus as users see it, which a stale table makes UNKNOWN
---@return integer? since_ms
function Timeline:since_ms(status)
  local last = self.standing.by_name[status.name]
  if last.state == status.state or not status.since_ms then
    return last.state == status.state and last.since_ms or status.since_ms
  end
  return math.max(last.since_ms or 0, status.since_ms)
end

return Timeline
