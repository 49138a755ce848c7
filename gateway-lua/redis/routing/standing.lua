-- How every route stands, given how its channels do. Pure.

--#include lib/switchback/routing/shares.lua
-- luacheck: read globals shares

---@class TopologyRoute: SharedRoute
---@field id string
---@field name string
---@field segment_by? string[]
---@field mode "enforce"|"observe"
---@field is_for_payments boolean its action is `pay`, or it names its channels and takes writes

---The configured channels, and the routes that choose among them.
---@class Topology
---@field channels RoutedChannel[]
---@field routes TopologyRoute[]

---@class RouteStanding
---@field name string
---@field mode "enforce"|"observe"
---@field channels string[]
---@field serving string[] in rotation
---@field last_resort string[] the reserve, while it is in use
---@field shares table<string, number> of each of the two, over all segments
---@field declining? string[]
---@field approval? table with `prefer: approval`; the daemon's class `Approval` describes it

---@class ChannelStanding: ChannelStatus
---@field serving boolean in rotation, or a last resort in use
---@field last_resort boolean some route uses it as one
---@field share number its mean over the routes that take payments

---@class Standing
---@field channels ChannelStanding[]
---@field by_name table<string, ChannelStanding>
---@field routes RouteStanding[] in the topology's order

local standing = {}

---@generic T
---@param list T[]
---@return table<string, T>
local function by_name(list)
  local named = {}
  for _, item in ipairs(list) do
    named[item.name] = item
  end
  return named
end

---A route that is just left open to all channels, as `default` is, may carry nothing but pages and
---logins. It counts only when a channel in use has no other way to get payments.
---@param topology Topology
---@param is_in_use fun(name: string): boolean
---@return integer[] indexes of the routes that take payments
function standing.payment_routes(topology, is_in_use)
  local reached, all_count = {}, false
  for _, route in ipairs(topology.routes) do
    for _, name in ipairs(route.is_for_payments and route.channels or {}) do
      reached[name] = true
    end
  end
  for _, channel in ipairs(topology.channels) do
    all_count = all_count or (not reached[channel.name] and is_in_use(channel.name))
  end
  local indexes = {}
  for index, route in ipairs(topology.routes) do
    indexes[#indexes + 1] = (all_count or route.is_for_payments) and index or nil
  end
  return indexes
end

---@param route TopologyRoute
---@param channels table<string, RoutedChannel>
---@param statuses table<string, ChannelStatus>
---@param rates? Rates
---@return table<string, number>
local function shares_by(route, channels, statuses, rates)
  local fractions = {}
  for _, tier in ipairs((shares.tiers(route, channels, statuses, {}, rates))) do
    for _, candidate in ipairs(tier) do
      fractions[candidate.name] = candidate.share
    end
  end
  return fractions
end

---@param route TopologyRoute
---@param channels table<string, RoutedChannel>
---@param statuses table<string, ChannelStatus>
---@param lesson Lesson
---@return table approval
---@return table<string, number> fractions of all the route's payments
local function approval_of(route, channels, statuses, lesson)
  local of_route, segments, fractions = shares_by(route, channels, statuses, lesson.channels), {}, {}
  for name, share in pairs(of_route) do
    fractions[name] = share
  end
  for index, segment in ipairs(route.segment_by and lesson.segments or {}) do
    local own = shares_by(route, channels, statuses, segment.channels)
    segments[index] =
      { value = segment.value, traffic = segment.traffic, channels = segment.channels, shares = own }
    for name, share in pairs(own) do
      fractions[name] = fractions[name] + segment.traffic * (share - of_route[name])
    end
  end
  return {
    segment_by = route.segment_by,
    channels = lesson.channels,
    shares = of_route,
    segments = segments[1] and segments,
  },
    fractions
end

---@param route TopologyRoute
---@param channels table<string, RoutedChannel>
---@param statuses table<string, ChannelStatus>
---@param lesson Lesson
---@return RouteStanding
local function route_standing(route, channels, statuses, lesson)
  local names, is_last_resort = shares.candidates(route, statuses)
  local approval, fractions
  if route.prefer == "approval" then
    approval, fractions = approval_of(route, channels, statuses, lesson)
  end
  return {
    name = route.name,
    mode = route.mode,
    channels = route.channels,
    serving = is_last_resort and {} or names,
    last_resort = is_last_resort and names or {},
    shares = fractions or shares_by(route, channels, statuses),
    declining = lesson.declining,
    approval = approval,
  }
end

---@param topology Topology
---@param current Standing
---@param channels table<string, RoutedChannel>
local function add_mean_shares(topology, current, channels)
  local function has_weight(name)
    return channels[name].weight > 0 or current.by_name[name].weight > 0
  end
  local served = {}
  for _, index in ipairs(standing.payment_routes(topology, has_weight)) do
    served[#served + 1] = next(current.routes[index].shares) and current.routes[index] or nil
  end
  for _, status in ipairs(current.channels) do
    local sum = 0
    for _, route in ipairs(served) do
      sum = sum + (route.shares[status.name] or 0)
    end
    status.share = sum / math.max(1, #served)
  end
end

---@param topology Topology
---@param statuses ChannelStatus[] become the standing's channels
---@param lessons? table<string, Lesson> by route id
---@return Standing
function standing.of(topology, statuses, lessons)
  local channels, in_use = by_name(topology.channels), {}
  ---@cast statuses ChannelStanding[]
  local current = { channels = statuses, by_name = by_name(statuses), routes = {} }
  for index, route in ipairs(topology.routes) do
    current.routes[index] =
      route_standing(route, channels, current.by_name, lessons and lessons[route.id] or {})
    for _, name in ipairs(current.routes[index].last_resort) do
      in_use[name] = true
    end
  end
  for _, status in ipairs(statuses) do
    status.last_resort = in_use[status.name] or false
    status.serving = status.weight > 0 or status.last_resort
  end
  add_mean_shares(topology, current, channels)
  return current
end

return standing
