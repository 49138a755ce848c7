-- A worker's view of who serves. Reading it takes one look at a shared dict and no I/O.

local LastGood = require("switchback.routing.last_good")
local Sync = require("switchback.routing.sync")
local maintenance = require("switchback.routing.maintenance")
local serving = require("switchback.routing.serving")

-- Overrides expire and maintenance windows open with nobody writing anything.
local RESOLVE_EVERY_S = 0.1
local FIRST_EJECTION_MS = 30000
local LONGEST_EJECTION_MS = 600000

---@class ViewedStatus: ChannelStatus
---@field set_weight integer by the configuration or an operator, whatever its state

---@class RoutingView
---@field channels ViewedStatus[]
---@field by_name table<string, ViewedStatus>
---@field lessons table<string, Lesson> by route id

---@class Routing
---@field private settings table
---@field private last_good LastGood
---@field private sync RoutingSync
---@field private state RoutingState with this gateway's unsent ejections laid over it
---@field private revision? integer
---@field private resolved_at number
---@field private current RoutingView
local Routing = {}
Routing.__index = Routing

---@return integer
local function now_ms()
  return math.floor(ngx.now() * 1000)
end

---@param deps { settings: table, dict: ngx.shared.DICT, redis: RedisClient, metrics: table, survey_facts: Facts }
---@return Routing
function Routing.new(deps)
  local last_good = LastGood.new(deps.dict, deps.settings.channels, deps.settings.state_dir)
  last_good:load()
  deps.metrics:gauge(
    "switchback_gateway_table_age_seconds",
    "Time since a leader last confirmed the table that this gateway routes by.",
    {},
    function(emit)
      local at_ms = last_good:table_at_ms()
      if at_ms then
        emit(math.max(0, now_ms() - at_ms) / 1000)
      end
    end
  )
  return setmetatable({
    settings = deps.settings,
    last_good = last_good,
    sync = Sync.new(deps, last_good),
    state = serving.blank(),
    resolved_at = 0,
    current = { channels = {}, by_name = {}, lessons = {} },
  }, Routing)
end

function Routing:start()
  if ngx.worker.id() == 0 then
    self.sync:start()
  end
end

---@return boolean
function Routing:ready()
  return self.last_good:ready()
end

---@param statuses ViewedStatus[]
---@param others ViewedStatus[]
---@return boolean
local function same(statuses, others)
  for index, one in ipairs(statuses) do
    local other = others[index]
    if
      not other
      or one.state ~= other.state
      or one.weight ~= other.weight
      or one.set_weight ~= other.set_weight
      or one.is_weight_set ~= other.is_weight_set
      or one.ramp ~= other.ramp
      or one.reserve_weight ~= other.reserve_weight
      or one.live_only ~= other.live_only
      or one.reason ~= other.reason
      or one.restore_id ~= other.restore_id
    then
      return false
    end
  end
  return true
end

---@private
---@param revision? integer
function Routing:resolve(revision)
  if revision ~= self.revision then
    -- The unsent ones are read first: the sync drops them only after it has set the state.
    local unsent = self.last_good:unsent()
    self.state, self.revision = self.last_good:state(), revision
    for name, ejection in pairs(unsent) do
      self.state.ejections[name] = ejection
    end
  end
  self.resolved_at = ngx.now()
  local moment =
    { now_ms = now_ms(), table_at_ms = self.last_good:table_at_ms(), in_window = maintenance.active }
  local statuses = serving.resolve(self.settings.channels, self.state, moment) --[=[@as ViewedStatus[]]=]
  for index, channel in ipairs(self.settings.channels) do
    local override = serving.in_force(self.state.weights[channel.name], moment.now_ms)
    statuses[index].set_weight = (override or channel).weight
  end
  local lessons = serving.lessons(self.state)
  if lessons ~= self.current.lessons or not same(statuses, self.current.channels) then
    self.current = { channels = statuses, by_name = {}, lessons = lessons }
    for _, status in ipairs(statuses) do
      self.current.by_name[status.name] = status
    end
  end
end

--- The same table until something changes, so callers can cache by its identity.
---@return RoutingView
function Routing:view()
  local revision = self.last_good:revision()
  -- The distance counts both ways, in case the clock is set back.
  if revision ~= self.revision or math.abs(ngx.now() - self.resolved_at) >= RESOLVE_EVERY_S then
    self:resolve(revision)
  end
  return self.current
end

--- Takes a channel out on every worker at once, and on other gateways when Redis is there. If no
--- daemon takes over, it ends by itself, later after each relapse.
---@param name string
---@param reason string
---@return boolean ejected false when the channel was out already
function Routing:eject(name, reason)
  if not self:view().by_name[name].alive then
    return false
  end
  local now, last = now_ms(), self.state.ejections[name]
  local relapsed = last and not last.lifted and now < last.until_ms + LONGEST_EJECTION_MS
  local relapses = relapsed and last.relapses + 1 or 0
  ---@type Ejection
  local ejection = {
    id = self.settings.name .. "@" .. now,
    gateway = self.settings.name,
    reason = reason,
    relapses = relapses,
    at_ms = now,
    until_ms = now + math.min(FIRST_EJECTION_MS * 2 ^ relapses, LONGEST_EJECTION_MS),
  }
  self.last_good:add_unsent(name, ejection)
  self.last_good:save()
  -- The sync may be in its blocking read. It sends the ejection again if this fails.
  ngx.timer.at(0, function()
    self.sync:send_ejection(name, ejection)
  end)
  return true
end

return Routing
