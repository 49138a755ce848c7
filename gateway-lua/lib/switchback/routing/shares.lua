-- Which channels a route uses, and how they share its traffic. The gateway and the Redis scripts
-- both run this file, so it must stay plain Lua 5.1 with no `require`.

---@alias Preference "weight"|"cheapest"|"approval"

---@class SharedRoute
---@field channels string[]
---@field prefer Preference
---@field last_resort boolean

---@class Candidate
---@field name string
---@field weight number effective
---@field ramp number
---@field rank number[] compared in order, lowest first: paused, priority, fee
---@field share number of the route's first attempts
---@field weighted_share? number what it had by weight alone, in a tier whose shares approval has shifted
---@field behind? string[] the channels that approve more

---@alias Rates table<string, { rate: number?, samples: integer, behind: string[]? }> by channel

---What the daemon has learned of a route. Its class `Lesson` describes the fields.
---@class Lesson
---@field declining? string[]
---@field channels? Rates
---@field segments? { value: string, traffic: number, channels: Rates }[]

-- What the channels that approve less keep of their tier, together and each at least. It shows when they improve.
local EXPLORED, LEAST_EXPLORED = 0.02, 0.01

local shares = {}

---A route uses its channels that are in rotation, and its reserve only while it has none.
---@param route Route|SharedRoute
---@param statuses table<string, ChannelStatus> by name
---@return string[] names in the route's order
---@return boolean is_last_resort they are the reserve; false when there are none
function shares.candidates(route, statuses)
  local in_rotation, reserve = {}, {}
  for _, name in ipairs(route.channels) do
    local status = statuses[name]
    if status.weight > 0 then
      in_rotation[#in_rotation + 1] = name
    elseif status.reserve_weight > 0 and (route.last_resort or status.live_only) then
      reserve[#reserve + 1] = name
    end
  end
  if in_rotation[1] then
    return in_rotation, false
  end
  return reserve, reserve[1] ~= nil
end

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

---A channel that is behind another hands its share to those ahead of it.
---@param movable Candidate[]
---@return table<string, true> givers
---@return table<string, true> takers
---@return integer count of the givers
local function givers_and_takers(movable)
  local is_movable, givers, takers, count = {}, {}, {}, 0
  for _, candidate in ipairs(movable) do
    is_movable[candidate.name] = true
  end
  for _, candidate in ipairs(movable) do
    for _, better in ipairs(candidate.behind or {}) do
      if is_movable[better] then
        givers[candidate.name], takers[better] = true, true
      end
    end
  end
  for name in pairs(givers) do
    takers[name], count = nil, count + 1
  end
  return givers, takers, count
end

---A channel that its ramp or its probes allow a third of its weight is not raised above a third of the tier. What it
---cannot take goes to the next best.
---@param movable Candidate[]
---@param whole number the tier's share
---@param channels table<string, RoutedChannel>
---@return boolean whether any share was on offer
local function hand_over(movable, whole, channels)
  local givers, takers, count = givers_and_takers(movable)
  local kept, offered, held = whole * math.max(LEAST_EXPLORED, EXPLORED / math.max(1, count)), 0, 0
  for _, candidate in ipairs(movable) do
    offered = offered + (givers[candidate.name] and math.max(0, candidate.share - kept) or 0)
    held = held + (takers[candidate.name] and candidate.share or 0)
  end
  if offered == 0 or held == 0 then
    return false
  end
  local taken, with_room = 0, {}
  for _, candidate in ipairs(movable) do
    local share = candidate.share
    local wanted = takers[candidate.name] and share + offered * share / held or share
    local most = math.max(share, whole * candidate.weight / channels[candidate.name].weight)
    candidate.share = math.min(most, wanted)
    taken = taken + candidate.share - share
    with_room[#with_room + 1] = wanted <= most and candidate or nil
  end
  for _, candidate in ipairs(movable) do
    if givers[candidate.name] then
      candidate.share = candidate.share - math.max(0, candidate.share - kept) * taken / offered
    end
  end
  if #with_room < #movable then
    hand_over(with_room, whole, channels)
  end
  return true
end

---A channel whose weight an operator has set stays out of this.
---@param tier Candidate[] with their shares by weight
---@param channels table<string, RoutedChannel>
---@param statuses table<string, ChannelStatus>
---@param rates Rates
local function shift_by_approval(tier, channels, statuses, rates)
  local whole, by_weight, movable = 0, {}, {}
  for index, candidate in ipairs(tier) do
    whole, by_weight[index] = whole + candidate.share, candidate.share
    if not statuses[candidate.name].is_weight_set then
      candidate.behind = (rates[candidate.name] or {}).behind
      movable[#movable + 1] = candidate
    end
  end
  if hand_over(movable, whole, channels) then
    for index, candidate in ipairs(tier) do
      candidate.weighted_share = by_weight[index]
    end
  end
end

---A pause is a doubt, and a suspension is proven.
---@param pause? { rule: string }
---@return integer rank the lower the better
function shares.pause_rank(pause)
  return pause and (pause.rule == "suspended" and 2 or 1) or 0
end

---@param route Route|SharedRoute
---@param channels table<string, RoutedChannel> the settings, by name
---@param statuses table<string, ChannelStatus> by name
---@param paused table<string, any>
---@param rates? Rates of the route, or of one of its segments
---@return Candidate[][] tiers best first
---@return boolean is_last_resort
function shares.tiers(route, channels, statuses, paused, rates)
  local names, is_last_resort = shares.candidates(route, statuses)
  local candidates = {}
  for index, name in ipairs(names) do
    local channel, status = channels[name], statuses[name]
    local fee = route.prefer == "cheapest" and (channel.fee or math.huge) or 0
    candidates[index] = {
      name = name,
      weight = is_last_resort and status.reserve_weight or status.weight,
      ramp = status.ramp,
      rank = { shares.pause_rank(paused[name]), channel.priority, fee },
      share = 0,
    }
  end
  local tiers = tiers_of(candidates)
  share_out(tiers)
  if rates and route.prefer == "approval" and not is_last_resort then
    for _, tier in ipairs(tiers) do
      shift_by_approval(tier, channels, statuses, rates)
    end
  end
  return tiers, is_last_resort
end

return shares
