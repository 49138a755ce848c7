-- What happens to the channels because time passes, with nobody writing anything. Pure.

--#include lib/switchback/routing/maintenance.lua
--#include lib/switchback/routing/serving.lua
-- luacheck: read globals maintenance serving

local WEEK_S = 7 * 86400
local FIRST_MONDAY_S = 4 * 86400

---What was done to a channel, or what ran out.
---@class Occasion
---@field reason string
---@field cause Cause
---@field action? string
---@field by? string
---@field lifts? boolean it no longer keeps the channel out, though something else may
---@field if_changed? boolean it is an event only if the channel's state changed

---@class Lapse
---@field at_ms integer
---@field occasions table<string, Occasion> by channel

local lapses = { maintenance = maintenance, serving = serving }

---Every moment at which a window may have opened or closed. Of a weekly one, those of the last week.
---@param windows MaintenanceWindow[]
---@param now_s integer
---@return number[]
local function edges_s(windows, now_s)
  local edges = {}
  for _, window in ipairs(windows) do
    edges[#edges + 1] = window.from_s
    edges[#edges + 1] = window.to_s
    for _, change in ipairs(window.offsets or {}) do
      edges[#edges + 1] = change[1]
      for _, start_s in ipairs(window.week_starts_s) do
        local since_start_s = now_s + change[2] - FIRST_MONDAY_S - start_s
        edges[#edges + 1] = now_s - since_start_s % WEEK_S
        edges[#edges + 1] = now_s - (since_start_s - window.length_s) % WEEK_S
      end
    end
  end
  return edges
end

---@param kind string
---@param reason string
---@param fields table
---@return Occasion
local function occasion(kind, reason, fields)
  fields.reason, fields.cause = reason, { kind = kind }
  return fields
end

local OPENED = occasion("maintenance", "in a maintenance window", { if_changed = true })
local CLOSED =
  occasion("maintenance_ended", "the maintenance window ended", { if_changed = true, lifts = true })
-- The weightiest last, since a channel has one occasion at a time.
local EXPIRIES = {
  { "ejections", occasion("ejection_expired", "the ejection expired", { if_changed = true, lifts = true }) },
  { "weights", occasion("weight_expired", "the weight's override expired", {}) },
  { "force_offs", occasion("override_expired", "the override expired", { lifts = true }) },
}

---@param channels RoutedChannel[]
---@param state RoutingState unchanged since `after_ms`
---@param after_ms integer
---@param now_ms integer
---@return Lapse[] oldest first
function lapses.between(channels, state, after_ms, now_ms)
  local found, by_time = {}, {}
  local function is_new(at_ms)
    return at_ms and at_ms > after_ms and at_ms <= now_ms
  end
  local function add(at_ms, name, what)
    if not by_time[at_ms] then
      by_time[at_ms] = { at_ms = at_ms, occasions = {} }
      found[#found + 1] = by_time[at_ms]
    end
    by_time[at_ms].occasions[name] = what
  end
  for _, channel in ipairs(channels) do
    local name, windows = channel.name, channel.maintenance or {}
    for _, edge_s in ipairs(edges_s(windows, math.floor(now_ms / 1000))) do
      local at_ms = edge_s * 1000
      if is_new(at_ms) and maintenance.active(windows, at_ms) ~= maintenance.active(windows, at_ms - 1) then
        add(at_ms, name, maintenance.active(windows, at_ms) and OPENED or CLOSED)
      end
    end
    for _, expiry in ipairs(EXPIRIES) do
      local entry = serving.in_force(state[expiry[1]][name], after_ms)
      if entry and is_new(entry.until_ms) then
        add(entry.until_ms, name, expiry[2])
      end
    end
  end
  table.sort(found, function(one, other)
    return one.at_ms < other.at_ms
  end)
  return found
end

return lapses
