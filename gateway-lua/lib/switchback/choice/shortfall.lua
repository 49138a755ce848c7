-- Compares a route's shares with those that it would have with every channel in rotation. Pure.
--
-- A channel that has 60% and would have 30% takes every second request in another's place. Those requests are shared
-- among the channels that are held back, by how much each is short.

local ring = require("switchback.choice.ring")
local shares = require("switchback.routing.shares")

-- Shares that differ by less are equal but for rounding.
local EPSILON = 1e-9

---@class Shortfall
---@field stand_ins table<string, (string|false)[]> for a channel that gains, a ring of whose turn it takes; false is its own
---@field kept_out table<string, true> channels that an order must leave, although the route has one in rotation
---@field absent string[] a ring of the channels that are out, by the route's rule among them alone

local shortfall = {}

---@param route Route
---@param channels table<string, RoutedChannel>
---@param weights table<string, number>
---@param actual table<string, ChannelStatus>
---@param rates? Rates
---@return table<string, number> by_name
local function shares_by(route, channels, weights, actual, rates)
  local statuses, by_name = {}, {}
  for _, name in ipairs(route.channels) do
    statuses[name] = {
      weight = weights[name] or 0,
      reserve_weight = 0,
      ramp = 1,
      is_weight_set = actual[name].is_weight_set,
    }
  end
  for _, candidate in ipairs(shares.tiers(route, channels, statuses, {}, rates)[1] or {}) do
    by_name[candidate.name] = candidate.share
  end
  return by_name
end

---@param route Route
---@param parts table<string, number> by channel
---@param own number the part that is no channel's; all add up to 1
---@return (string|false)[]
local function ring_of(route, parts, own)
  local members, fractions = {}, {}
  for _, name in ipairs(route.channels) do
    if parts[name] then
      members[#members + 1], fractions[#fractions + 1] = name, parts[name]
    end
  end
  if own > EPSILON then
    members[#members + 1], fractions[#fractions + 1] = false, own
  end
  return ring.build(members, fractions)
end

---@param route Route
---@param due table<string, number>
---@param given table<string, number>
---@return table<string, (string|false)[]>
local function stand_ins(route, due, given)
  local short, all_short, rings = {}, 0, {}
  for name, share in pairs(due) do
    local lacks = share - (given[name] or 0)
    if lacks > EPSILON then
      short[name], all_short = lacks, all_short + lacks
    end
  end
  for taker, share in pairs(given) do
    local own = (due[taker] or 0) / share
    if all_short > 0 and own < 1 - EPSILON then
      local parts = {}
      for name, lacks in pairs(short) do
        parts[name] = (1 - own) * lacks / all_short
      end
      rings[taker] = ring_of(route, parts, own)
    end
  end
  return rings
end

---@param route Route
---@param channels table<string, RoutedChannel> the settings, by name
---@param statuses table<string, ViewedStatus> by name
---@param paused table<string, any>
---@param current TrafficPlan
---@param rates? Rates
---@return Shortfall? shortfall nil while nothing is held back
function shortfall.of(route, channels, statuses, paused, current, rates)
  local whole, out, kept_out, is_short = {}, {}, {}, false
  for _, name in ipairs(route.channels) do
    local status = statuses[name]
    -- A failure rate of its probes lowers a channel's weight, and leaves it in rotation.
    whole[name] = status.weight > 0 and status.weight / status.ramp or status.set_weight
    if whole[name] > 0 and (status.weight == 0 or paused[name]) then
      out[name], kept_out[name] = status.weight == 0 and whole[name] or nil, true
    end
    is_short = is_short or kept_out[name] or status.ramp < 1
  end
  if not is_short then
    return nil
  end
  local absent = ring_of(route, shares_by(route, channels, out, statuses, rates), 0)
  if current.is_last_resort then
    return { stand_ins = {}, kept_out = {}, absent = absent }
  end
  local due = shares_by(route, channels, whole, statuses, rates)
  return { stand_ins = stand_ins(route, due, current.shares), kept_out = kept_out, absent = absent }
end

return shortfall
