-- Chooses a request's channel, and the next one when that cannot take it.

local Diversions = require("switchback.choice.diversions")
local RateLimit = require("switchback.choice.rate_limit")
local plan = require("switchback.choice.plan")
local shortfall = require("switchback.choice.shortfall")

local NONE = {}
local RING = "(ring)"

---Routes with the same channels, preference and `last_resort` share their plans, which last as long as the view does.
---@class PlanCache
---@field view table?
---@field by_pauses table<table, TrafficPlan>
---@field route Route
---@field requests integer first attempts not yet added to the intended shares

---@class Chooser
---@field private routing table
---@field private live table
---@field private turns Turns
---@field private diversions Diversions
---@field private channels table<string, table>
---@field private limits table<string, RateLimit>
---@field private caches PlanCache[] by route index
---@field private intended Counter
---@field private chosen Counter
local Chooser = {}
Chooser.__index = Chooser

---@param deps { settings: table, routes: Routes, routing: table, live: table, turns: Turns, dict: ngx.shared.DICT, metrics: Metrics }
---@return Chooser
function Chooser.new(deps)
  local metrics = deps.metrics
  local self = setmetatable({
    routing = deps.routing,
    live = deps.live,
    turns = deps.turns,
    diversions = Diversions.new(deps),
    channels = {},
    limits = {},
    caches = {},
    chosen = metrics:counter("switchback_chosen_requests_total", "Requests by first channel.", { "channel" }),
    intended = metrics:counter(
      "switchback_intended_requests_total",
      "Requests that a channel was due by its share, before pauses and max_rate.",
      { "channel" }
    ),
  }, Chooser)
  for _, channel in ipairs(deps.settings.channels) do
    self.channels[channel.name] = channel
    self.limits[channel.name] = channel.max_rate and RateLimit.new(deps.dict, channel.name, channel.max_rate)
  end
  local shared = {}
  for index, route in ipairs(deps.routes.all) do
    local key = ("%s %s %s"):format(route.prefer, route.last_resort, table.concat(route.channels, " "))
    shared[key] = shared[key] or { route = route, by_pauses = {}, requests = 0 }
    self.caches[index] = shared[key]
  end
  metrics:before_flush(function()
    for _, cache in pairs(shared) do
      self:count_intended(cache)
    end
  end)
  return self
end

---@private
---@param cache PlanCache
---@param paused table
---@return TrafficPlan
function Chooser:build(cache, paused)
  local built = next(paused) == nil and cache.by_pauses[NONE]
  if not built then
    local route, statuses = cache.route, cache.view.by_name
    built = plan.build(route, self.channels, statuses, paused)
    built.shortfall = shortfall.of(route, self.channels, statuses, paused, built)
  end
  cache.by_pauses[paused] = built
  return built
end

---@package
---@param cache PlanCache
function Chooser:count_intended(cache)
  if cache.requests > 0 then
    for name, share in pairs((cache.by_pauses[NONE] or self:build(cache, NONE)).shares) do
      self.intended:add(cache.requests * share, name)
    end
    cache.requests = 0
  end
end

---@param route Route
---@param lane string
---@return TrafficPlan
function Chooser:plan(route, lane)
  local cache, view, paused = self.caches[route.index], self.routing:view(), self.live:paused(lane)
  if cache.view ~= view then
    self:count_intended(cache)
    cache.view, cache.by_pauses = view, setmetatable({}, { __mode = "k" })
    self:build(cache, NONE)
  end
  return cache.by_pauses[paused] or self:build(cache, paused)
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
---@return string? name drawn by weight
local function draw(tier, excluded)
  local total, drawn = 0, nil
  for _, candidate in ipairs(tier) do
    if not excluded[candidate.name] then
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

---@private
---@param current TrafficPlan
---@param turn integer
---@param is_real boolean
---@return string? name
---@return string? due whose turn it is, even if that is full
function Chooser:at_turn(current, turn, is_real)
  local name = current.ring[turn % math.max(1, #current.ring) + 1]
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

---@param route Route
---@param lane string
---@return string? name nil when no channel can take the request
---@return string? diverted_from whose turn it would have been, with every channel in rotation
function Chooser:first(route, lane)
  local current = self:plan(route, lane)
  local name, due = current.paused[1] and self:trial(current, lane), nil
  if not name then
    name, due = self:at_turn(current, self:take_turn(lane), true)
  end
  if name then
    local cache = self.caches[route.index]
    cache.requests = cache.requests + 1
    self.chosen:add(1, name)
  end
  return name, current.shortfall and name and due and self.diversions:take(current.shortfall, lane, due, name)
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
---@return string? name
function Chooser:next(route, lane, tried)
  return self:best_of_the_rest(self:plan(route, lane), tried, true)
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
  return (self:at_turn(self:plan(route, lane), self:take_turn(lane), false))
end

---What the next request would get. Changes nothing.
---@param route Route
---@param lane string
---@return string? name
function Chooser:peek(route, lane)
  return (self:at_turn(self:plan(route, lane), self.turns:peek(lane, RING), false))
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
