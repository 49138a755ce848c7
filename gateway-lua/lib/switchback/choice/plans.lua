-- Keeps the routes' plans for as long as the routing view lasts, and counts what each channel was due by them.

local plan = require("switchback.choice.plan")
local shortfall = require("switchback.choice.shortfall")

local NONE = {}

---Routes with the same channels, preference and `last_resort` share one, unless they learn. A segment has its own.
---@class PlanCache
---@field route Route
---@field view RoutingView?
---@field rates Rates?
---@field by_pauses table<table, TrafficPlan>
---@field segments table<string, PlanCache> those that are learned apart
---@field requests integer first attempts not yet added to the intended shares

---@class Plans
---@field private routing Routing
---@field private live switchback.live.Live
---@field private channels table<string, table>
---@field private caches PlanCache[] by route index
---@field private intended Counter
local Plans = {}
Plans.__index = Plans

---@param route Route
---@param view? RoutingView
---@param rates? Rates
---@return PlanCache
local function new_cache(route, view, rates)
  local by_pauses = setmetatable({}, { __mode = "k" })
  return { route = route, view = view, rates = rates, by_pauses = by_pauses, segments = {}, requests = 0 }
end

---@param deps { settings: table, routes: Routes, routing: Routing, live: switchback.live.Live, metrics: Metrics }
---@return Plans
function Plans.new(deps)
  local self = setmetatable({
    routing = deps.routing,
    live = deps.live,
    channels = {},
    caches = {},
    intended = deps.metrics:counter(
      "switchback_intended_requests_total",
      "Requests that a channel was due by its share, before pauses and max_rate.",
      { "channel" }
    ),
  }, Plans)
  for _, channel in ipairs(deps.settings.channels) do
    self.channels[channel.name] = channel
  end
  local shared = {}
  for index, route in ipairs(deps.routes.all) do
    local key = route.prefer == "approval" and index
      or ("%s %s %s"):format(route.prefer, route.last_resort, table.concat(route.channels, " "))
    shared[key] = shared[key] or new_cache(route)
    self.caches[index] = shared[key]
  end
  deps.metrics:before_flush(function()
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
function Plans:build(cache, paused)
  local is_plain = next(paused) == nil
  local built = is_plain and cache.by_pauses[NONE]
  if not built then
    local route, statuses = cache.route, cache.view.by_name
    built = plan.build(route, self.channels, statuses, paused, cache.rates)
    built.shortfall = shortfall.of(route, self.channels, statuses, paused, built, cache.rates)
  end
  cache.by_pauses[paused], cache.by_pauses[is_plain and NONE or paused] = built, built
  return built
end

---@package
---@param cache PlanCache
function Plans:count_intended(cache)
  if cache.requests > 0 then
    for name, share in pairs((cache.by_pauses[NONE] or self:build(cache, NONE)).shares) do
      self.intended:add(cache.requests * share, name)
    end
    cache.requests = 0
  end
  for _, of_segment in pairs(cache.segments) do
    self:count_intended(of_segment)
  end
end

---@private
---@param cache PlanCache
---@param view RoutingView
function Plans:renew(cache, view)
  self:count_intended(cache)
  local route = cache.route
  local lesson = route.prefer == "approval" and view.lessons[route.id] or NONE
  for field, value in pairs(new_cache(route, view)) do
    cache[field] = value
  end
  cache.rates = lesson.channels
  for _, segment in ipairs(lesson.segments or NONE) do
    cache.segments[segment.value] = new_cache(route, view, segment.channels)
  end
end

---@param route Route
---@param lane string
---@param segment? string one that is not learned apart gets its route's plan
---@return TrafficPlan
---@return PlanCache
function Plans:get(route, lane, segment)
  local cache, view, paused = self.caches[route.index], self.routing:view(), self.live:paused(lane)
  if cache.view ~= view then
    self:renew(cache, view)
  end
  cache = segment and cache.segments[segment] or cache
  return cache.by_pauses[paused] or self:build(cache, paused), cache
end

return Plans
