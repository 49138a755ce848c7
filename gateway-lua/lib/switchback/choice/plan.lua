-- Turns a route's shares into what the chooser walks. Pure.

local ring = require("switchback.choice.ring")
local shares = require("switchback.routing.shares")

---@class TrafficPlan
---@field tiers Candidate[][] best first
---@field ring string[]
---@field paused string[] channels that are out of the ring, but may get a trial
---@field shares table<string, number>
---@field share_ratios table<string, integer> where approval has shifted a share: what it was, in thousandths of what it is
---@field is_last_resort boolean the candidates are the route's reserve
---@field shortfall? Shortfall the chooser adds it

local plan = {}

---A paused channel is used when no other is left. Not so a last resort whose payments fail too.
---@param route Route
---@param channels table<string, RoutedChannel>
---@param statuses table<string, ChannelStatus>
---@param paused table<string, switchback.live.Pause>
---@return Candidate[][] tiers
---@return string[] failing
local function working_reserve(route, channels, statuses, paused)
  local is_failing, working, failing = {}, {}, {}
  for name, pause in pairs(paused) do
    is_failing[name] = pause.rule == "last_resort" and pause or nil
  end
  for _, tier in ipairs((shares.tiers(route, channels, statuses, is_failing))) do
    working[#working + 1] = not is_failing[tier[1].name] and tier or nil
    for _, candidate in ipairs(tier) do
      failing[#failing + 1] = is_failing[candidate.name] and candidate.name or nil
    end
  end
  return working, failing
end

---@param route Route
---@param channels table<string, RoutedChannel> the settings, by name
---@param statuses table<string, ChannelStatus> the routing view, by name
---@param paused table<string, switchback.live.Pause>
---@param rates? Rates
---@return TrafficPlan
function plan.build(route, channels, statuses, paused, rates)
  local tiers, is_last_resort = shares.tiers(route, channels, statuses, paused, rates)
  if is_last_resort then
    local failing
    tiers, failing = working_reserve(route, channels, statuses, paused)
    if not tiers[1] then
      return {
        tiers = tiers,
        ring = {},
        paused = failing,
        shares = {},
        share_ratios = {},
        is_last_resort = true,
      }
    end
  end
  local names, fractions, by_name, ratios, kept_out = {}, {}, {}, {}, {}
  for _, tier in ipairs(tiers) do
    for _, candidate in ipairs(tier) do
      if candidate.share > 0 then
        names[#names + 1], fractions[#fractions + 1] = candidate.name, candidate.share
        by_name[candidate.name] = candidate.share
        ratios[candidate.name] = candidate.weighted_share
          and math.floor(1000 * candidate.weighted_share / candidate.share + 0.5)
      elseif paused[candidate.name] then
        kept_out[#kept_out + 1] = candidate.name
      end
    end
  end
  return {
    tiers = tiers,
    ring = ring.build(names, fractions),
    paused = kept_out,
    shares = by_name,
    share_ratios = ratios,
    is_last_resort = is_last_resort,
  }
end

return plan
