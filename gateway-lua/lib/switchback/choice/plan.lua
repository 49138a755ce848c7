-- How a route's channels share its traffic, given who serves and who is paused. Pure.

local ring = require("switchback.choice.ring")

---@class Candidate
---@field name string
---@field weight number effective
---@field ramp number
---@field rank number[] compared in order, lowest first: paused, priority, fee
---@field share number of the route's first attempts

---@class TrafficPlan
---@field tiers Candidate[][] best first
---@field ring string[]
---@field paused string[] serving channels that a pause keeps out of the ring
---@field shares table<string, number>

local plan = {}

---@param a Candidate
---@param b Candidate
---@return number below 0 when `a` is preferred, 0 when they are in one tier
local function compare(a, b)
  for index = 1, #a.rank do
    if a.rank[index] ~= b.rank[index] then
      return a.rank[index] < b.rank[index] and -1 or 1
    end
  end
  return 0
end

---@param candidates Candidate[]
---@return Candidate[][]
local function tiers_of(candidates)
  table.sort(candidates, function(a, b)
    local order = compare(a, b)
    return order < 0 or (order == 0 and a.name < b.name)
  end)
  local tiers = {}
  for index, candidate in ipairs(candidates) do
    if index == 1 or compare(candidates[index - 1], candidate) ~= 0 then
      tiers[#tiers + 1] = {}
    end
    table.insert(tiers[#tiers], candidate)
  end
  return tiers
end

---The best tier takes everything, unless all of it is still ramping up: then the next keeps the rest.
---@param tiers Candidate[][]
local function share_out(tiers)
  local left = 1
  for index, tier in ipairs(tiers) do
    local total, ramp = 0, 0
    for _, candidate in ipairs(tier) do
      total, ramp = total + candidate.weight, math.max(ramp, candidate.ramp)
    end
    local next_tier = tiers[index + 1]
    local taken = next_tier and next_tier[1].rank[1] == tier[1].rank[1] and left * ramp or left
    for _, candidate in ipairs(tier) do
      candidate.share = taken * candidate.weight / total
    end
    left = left - taken
  end
end

---@param route Route
---@param channels table<string, table> the settings, by name
---@param verdicts table<string, table> the routing view, by name
---@param paused table<string, any>
---@return Candidate[]
local function candidates_of(route, channels, verdicts, paused)
  local serving, ejected = {}, {}
  for _, name in ipairs(route.channels) do
    local channel, verdict = channels[name], verdicts[name]
    local fee = route.prefer == "cheapest" and (channel.fee or math.huge) or 0
    local candidate = {
      name = name,
      weight = verdict.weight,
      ramp = verdict.ramp or 1,
      rank = { paused[name] and 1 or 0, channel.priority, fee },
      share = 0,
    }
    if verdict.weight > 0 then
      serving[#serving + 1] = candidate
    elseif (verdict.reserve_weight or 0) > 0 then
      candidate.weight = verdict.reserve_weight
      ejected[#ejected + 1] = candidate
    end
  end
  -- Live traffic alone never takes out a route's last channel.
  return serving[1] and serving or ejected
end

---@param route Route
---@param channels table<string, table>
---@param verdicts table<string, table>
---@param paused table<string, any>
---@return TrafficPlan
function plan.build(route, channels, verdicts, paused)
  local candidates = candidates_of(route, channels, verdicts, paused)
  local tiers = tiers_of(candidates)
  share_out(tiers)
  local names, shares, by_name, kept_out = {}, {}, {}, {}
  for _, candidate in ipairs(candidates) do
    if candidate.share > 0 then
      names[#names + 1], shares[#shares + 1] = candidate.name, candidate.share
      by_name[candidate.name] = candidate.share
    elseif paused[candidate.name] then
      kept_out[#kept_out + 1] = candidate.name
    end
  end
  return { tiers = tiers, ring = ring.build(names, shares), paused = kept_out, shares = by_name }
end

return plan
