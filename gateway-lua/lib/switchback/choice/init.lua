-- Chooses a request's channel, and the next one when that cannot take it.

local Diversions = require("switchback.choice.diversions")
local Plans = require("switchback.choice.plans")
local RateLimit = require("switchback.choice.rate_limit")

local RING = "(ring)"
-- Steps of this size spread over a ring evenly, also when only every second or third of them is looked at.
local GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
local FULL_FOR_S = 1

---@class Chooser
---@field private plans Plans
---@field private live table
---@field private turns Turns
---@field private diversions Diversions
---@field private limits table<string, RateLimit>
---@field private full_until_s table<string, number> by lane
---@field private chosen Counter
local Chooser = {}
Chooser.__index = Chooser

---@param deps { settings: table, routes: Routes, routing: table, live: table, turns: Turns, dict: ngx.shared.DICT, metrics: Metrics }
---@return Chooser
function Chooser.new(deps)
  local limits = {}
  for _, channel in ipairs(deps.settings.channels) do
    limits[channel.name] = channel.max_rate and RateLimit.new(deps.dict, channel.name, channel.max_rate)
  end
  return setmetatable({
    live = deps.live,
    turns = deps.turns,
    diversions = Diversions.new(deps),
    limits = limits,
    full_until_s = {},
    chosen = deps.metrics:counter(
      "switchback_chosen_requests_total",
      "Requests by first channel.",
      { "channel" }
    ),
    plans = Plans.new(deps),
  }, Chooser)
end

---@param route Route
---@param lane string
---@param segment? string
---@return TrafficPlan
---@return PlanCache
function Chooser:plan(route, lane, segment)
  return self.plans:get(route, lane, segment)
end

---@private
---@param name string
---@param is_real boolean whether to use up the room
---@return boolean
function Chooser:admits(name, is_real)
  local limit = self.limits[name]
  if not limit then
    return true
  elseif is_real then
    return limit:take()
  end
  return limit:has_room()
end

---@param tier Candidate[]
---@param excluded table<string, boolean>
---@param candidate Candidate
---@return boolean
local function has_a_better(tier, excluded, candidate)
  for _, better in ipairs(candidate.behind) do
    for _, other in ipairs(tier) do
      if other.name == better and not excluded[better] then
        return true
      end
    end
  end
  return false
end

---@param tier Candidate[]
---@param excluded table<string, boolean>
---@return string? name drawn by weight, among those that approve most
local function draw(tier, excluded)
  local total, drawn = 0, nil
  for _, candidate in ipairs(tier) do
    if not (excluded[candidate.name] or candidate.behind and has_a_better(tier, excluded, candidate)) then
      total = total + candidate.weight
      if math.random() * total < candidate.weight then
        drawn = candidate.name
      end
    end
  end
  return drawn
end

---@private
---@param current TrafficPlan
---@param excluded table<string, boolean> gains the channels that are full
---@param is_real boolean
---@return string? name
function Chooser:best_of_the_rest(current, excluded, is_real)
  for _, tier in ipairs(current.tiers) do
    local name = draw(tier, excluded)
    while name do
      if self:admits(name, is_real) then
        return name
      end
      excluded[name] = true
      name = draw(tier, excluded)
    end
  end
  return nil
end

---A route's segments share its turns. Were they taken in order, segments that alternate would each see one channel.
---@private
---@param route Route
---@param current TrafficPlan
---@param turn integer
---@param is_real boolean
---@return string? name
---@return string? due whose turn it is, even if that is full
function Chooser:at_turn(route, current, turn, is_real)
  local length = math.max(1, #current.ring)
  local place = route.segment_by and math.floor(turn * GOLDEN_RATIO % 1 * length) or turn % length
  local name = current.ring[place + 1]
  if not name or self:admits(name, is_real) then
    return name, name
  end
  return self:best_of_the_rest(current, { [name] = true }, is_real), name
end

---@private
---@param lane string
---@return integer
function Chooser:take_turn(lane)
  return self.turns:take(lane, RING, self.live:is_shuffled(lane))
end

---@private
---@param current TrafficPlan
---@param lane string
---@return string? name of a paused channel that gets this request
function Chooser:trial(current, lane)
  -- Last resorts share one trial a second, so each must get its chance at it.
  local count, offset = #current.paused, math.random(#current.paused)
  for index = 1, count do
    local name = current.paused[(index + offset) % count + 1]
    if self.live:take_trial(lane, name) and self:admits(name, true) then
      return name
    end
  end
end

---While a channel is at its `max_rate`, the shares do not say how likely each was to be chosen.
---@private
---@param lane string
---@param ratio integer
---@param is_full boolean
---@return integer? ratio
function Chooser:unless_lately_full(lane, ratio, is_full)
  local now_s = ngx.now()
  if is_full then
    self.full_until_s[lane] = now_s + FULL_FOR_S
  end
  return now_s >= (self.full_until_s[lane] or 0) and ratio or nil
end

---@param route Route
---@param lane string
---@param segment? string
---@return string? name nil when no channel can take the request
---@return string? diverted_from whose turn it would have been, with every channel in rotation
---@return integer? share_ratio see `TrafficPlan`
function Chooser:first(route, lane, segment)
  local current, cache = self.plans:get(route, lane, segment)
  local name, due = current.paused[1] and self:trial(current, lane), nil
  if not name then
    name, due = self:at_turn(route, current, self:take_turn(lane), true)
  end
  if name then
    cache.requests = cache.requests + 1
    self.chosen:add(1, name)
  end
  local ratio = due and current.share_ratios[due]
  return name,
    current.shortfall and name and due and self.diversions:take(current.shortfall, lane, due, name),
    ratio and self:unless_lately_full(lane, ratio, name ~= due)
end

---For a request that was no first attempt. If it kept its turn, a customer who tries again at once would take the turn
---after the channel that declined, and that channel would get every first attempt.
---@param lane string
function Chooser:give_back_turn(lane)
  self.turns:give_back(lane, RING)
end

---A standby will do, and a paused channel will not.
---@param route Route
---@param lane string
---@param segment string?
---@param declined table<string, true>
---@param tried? table<string, true>
---@return string? name of the best channel that has not declined the order
function Chooser:other_than(route, lane, segment, declined, tried)
  local excluded = {}
  for _, name in ipairs(route.channels) do
    excluded[name] = declined[name] or tried and tried[name] or self.live:paused(lane)[name] ~= nil
  end
  return self:best_of_the_rest(self:plan(route, lane, segment), excluded, true)
end

---@param route Route
---@param lane string
---@param name string
---@return boolean whether an order that leaves this channel is diverted
function Chooser:keeps_out(route, lane, name)
  local short = self:plan(route, lane).shortfall
  return short ~= nil and short.kept_out[name] == true
end

---@param route Route
---@param lane string
---@return string? name of a channel that is out, for a request that `first` had none for
function Chooser:absent(route, lane)
  local short = self:plan(route, lane).shortfall
  return short and self.diversions:take_absent(short, lane)
end

---@param route Route
---@param lane string
---@param tried table<string, boolean>
---@param segment? string
---@return string? name
function Chooser:next(route, lane, tried, segment)
  return self:best_of_the_rest(self:plan(route, lane, segment), tried, true)
end

---For an order that has been to a channel, and may leave it.
---@param route Route
---@param lane string
---@param name string
---@return boolean whether that channel takes the request
function Chooser:takes_again(route, lane, name)
  local current = self:plan(route, lane)
  for _, tier in ipairs(current.tiers) do
    for _, candidate in ipairs(tier) do
      if candidate.name == name then
        return not self.live:paused(lane)[name] and self:admits(name, true)
      end
    end
  end
  return false
end

---For an observed request: it takes its turn in the ring, and nothing of any channel's rate.
---@param route Route
---@param lane string
---@return string? name
function Chooser:rehearse(route, lane)
  return (self:at_turn(route, self:plan(route, lane), self:take_turn(lane), false))
end

---What the next request would get. Changes nothing.
---@param route Route
---@param lane string
---@param segment? string
---@return string? name
function Chooser:peek(route, lane, segment)
  return (self:at_turn(route, self:plan(route, lane, segment), self.turns:peek(lane, RING), false))
end

---For a preflight, which needs only some backend of the route, even while no channel serves. Changes nothing.
---@param route Route
---@param lane string
---@return string name
function Chooser:any(route, lane)
  return self:peek(route, lane) or route.channels[1]
end

---@param name string
---@return boolean
function Chooser:is_full(name)
  return not self:admits(name, false)
end

return Chooser
