-- Keeps the last good state in step with Redis. Each round reports this gateway and the version
-- that it applies, which is what the CLI waits for, then blocks until a newer version exists.

local cjson = require("cjson")

local BLOCK_MS = 1000
local RETRY_AFTER_S = 0.25
local METRICS_EVERY_S = 0.9

---@class RoutingSync
---@field private settings table
---@field private redis RedisClient
---@field private last_good LastGood
---@field private metrics table
---@field private survey_facts Facts
---@field private topology_json string
---@field private metrics_sent_at number
---@field private failing boolean
local Sync = {}
Sync.__index = Sync

---@param deps { settings: table, redis: RedisClient, metrics: table, survey_facts: Facts }
---@param last_good LastGood
---@return RoutingSync
function Sync.new(deps, last_good)
  deps.redis:load("routing/sync", "routing/put_back", "routing/eject")
  return setmetatable({
    settings = deps.settings,
    redis = deps.redis,
    metrics = deps.metrics,
    survey_facts = deps.survey_facts,
    last_good = last_good,
    topology_json = cjson.encode(deps.settings.topology),
    metrics_sent_at = 0,
    failing = false,
  }, Sync)
end

---@param name string
---@param ejection Ejection
---@return any ok, string? err
function Sync:send_ejection(name, ejection)
  return self.redis:run("routing/eject", { self.topology_json, name, cjson.encode(ejection) })
end

---@param families Family[]
---@return Counts attempts that reached each channel, since this gateway started
local function carried_in(families)
  local counts = {}
  for _, family in ipairs(families) do
    for _, sample in ipairs(family.name == "switchback_requests_total" and family.samples or {}) do
      local channel = sample.labels.channel
      if sample.labels.outcome ~= "not_sent" then
        counts[channel] = (counts[channel] or 0) + sample.value
      end
    end
  end
  return counts
end

---@private
---@return string metrics as JSON; empty when the last report is recent
---@return string survey likewise
---@return Counts? carried
function Sync:metrics_due()
  if ngx.now() - self.metrics_sent_at < METRICS_EVERY_S then
    return "", "", nil
  end
  self.metrics_sent_at = ngx.now()
  local families = self.metrics:snapshot()
  return cjson.encode(families), self.survey_facts:report(ngx.now()) or "", carried_in(families)
end

---@private
---@param held RoutingState
---@return RoutingState? current `held` itself when it is still current
---@return string? err
function Sync:fetch(held)
  local metrics, survey, carried = self:metrics_due()
  local beat = {
    name = self.settings.name,
    config_id = self.settings.config_id,
    epoch = held.epoch,
    version = held.version,
    carried = carried,
  }
  local text, err = self.redis:run("routing/sync", { "gateways", cjson.encode(beat), metrics, survey })
  if not text then
    return nil, err
  end
  local reply = cjson.decode(text)
  if reply.table_age_ms then
    self.last_good:set_table_at_ms(ngx.now() * 1000 - reply.table_age_ms)
  end
  if reply.epoch ~= held.epoch then
    text, err = self.redis:run("routing/put_back", { cjson.encode(held) })
    return text and cjson.decode(text), err
  end
  return reply.state and cjson.decode(reply.state) or held
end

---@private
---@return any ok, string? err
function Sync:round()
  local unsent, held = self.last_good:unsent(), self.last_good:state()
  for name, ejection in pairs(unsent) do
    local sent, err = self:send_ejection(name, ejection)
    if not sent then
      return nil, err
    end
  end
  local current, err = self:fetch(held)
  if not current then
    return nil, err
  elseif current == held and not next(unsent) then
    self.last_good:set_ready()
    local position = held.epoch .. "-" .. held.version
    return self.redis:call(
      { "xread", "BLOCK", BLOCK_MS, "STREAMS", self.redis:key("routing:changes"), position },
      { timeout_ms = BLOCK_MS + self.settings.redis.timeout_ms }
    )
  end
  -- In this order an ejected channel is out at every moment.
  self.last_good:set_state(current)
  for name, ejection in pairs(unsent) do
    self.last_good:drop_unsent(name, ejection.id)
  end
  self.last_good:save()
  return true
end

---@private
---@return boolean ok
function Sync:attempt()
  local ran, ok, err = pcall(self.round, self)
  local failing = not (ran and ok)
  if not ran and not self.failing then
    ngx.log(ngx.ERR, "the routing state was not updated: ", ok)
  elseif failing and not self.failing then
    ngx.log(ngx.WARN, "Redis is unavailable; routing goes on from the last good state: ", err)
  elseif self.failing and not failing then
    ngx.log(ngx.NOTICE, "the routing state follows Redis again")
  end
  self.failing = failing
  if failing then
    self.last_good:set_ready()
  end
  return not failing
end

--- One timer per round: nginx frees a timer's memory only when it ends.
function Sync:start()
  local busy = false
  local function next_round()
    -- A timer with no delay is never premature, so the chain would outlast a graceful stop.
    if ngx.worker.exiting() or busy then
      return
    end
    busy = true
    if not self:attempt() then
      ngx.sleep(RETRY_AFTER_S)
    end
    busy = false
    ngx.timer.at(0, next_round)
  end
  assert(ngx.timer.at(0, next_round))
  -- nginx drops timers when too many run at once, which would end the chain for good.
  assert(ngx.timer.every(1, next_round))
end

return Sync
