-- Live-traffic health, as the request path sees it. Each worker notes what it sends and what comes back, hands
-- that to the judge in batches, and keeps a copy of the pauses. A request itself costs a few table writes.
local JudgeRunner = require("switchback.live.judge_runner")
local SharedState = require("switchback.live.shared_state")
local clear = require("table.clear")
local lanes = require("switchback.live.lanes")

local BUSY_TURN_S = 0.005
local IDLE_TURN_S = 0.025

---@class switchback.live.Live
---@field private is_enabled boolean
---@field private now_ms fun(): number
---@field private shared switchback.live.SharedState
---@field private runner switchback.live.JudgeRunner
---@field private lane_of_path table<string, string>
---@field private lane_names string[]
---@field private pauses table<string, table<string, switchback.live.Pause>> by lane, then by channel
---@field private version string?
---@field private exchanged_ms number
---@field private is_leaving boolean
---@field private report any[] five values an event: what, lane, channel, when sent, when it happened
---@field private length integer
local Live = {}
Live.__index = Live

---@param settings table
---@return number
local function longest_timeout_ms(settings)
  local longest = settings.gateway.timeout_ms
  for _, channel in ipairs(settings.channels) do
    longest = math.max(longest, channel.timeout_ms or 0)
  end
  for _, route in ipairs(settings.routes or {}) do
    longest = math.max(longest, route.action ~= "pass" and route.timeout_ms or 0)
  end
  return longest
end

---@param deps { settings: table, dict: table, metrics: table, routing: table, now_ms: (fun(): number)? }
---@return switchback.live.Live
function Live.new(deps)
  local settings, shared = deps.settings, SharedState.new(deps.dict)
  local lane_of_path, lane_names = lanes.of_routes(settings.routes or {})
  local self = setmetatable({
    -- With one channel there is nowhere else to send a payment.
    is_enabled = settings.gateway.live_health ~= false and #settings.channels > 1,
    -- The same in every worker, and not moved when the wall clock is set.
    now_ms = deps.now_ms or require("resty.core.time").monotonic_msec,
    shared = shared,
    runner = JudgeRunner.new({
      shared = shared,
      routing = deps.routing,
      metrics = deps.metrics,
      timeout_ms = longest_timeout_ms(settings),
    }),
    lane_of_path = lane_of_path,
    lane_names = lane_names,
    pauses = lanes.spread(lane_names, {}),
    exchanged_ms = -1,
    is_leaving = false,
    report = {},
    length = 0,
  }, Live)
  deps.metrics:gauge(
    "switchback_channel_paused",
    "1 while live traffic has paused a channel.",
    { "channel" },
    function(emit)
      for _, channel in ipairs(settings.channels) do
        emit(self:is_paused_anywhere(channel.name) and 1 or 0, channel.name)
      end
    end
  )
  return self
end

--- Starts this worker's loop. Call it from init_worker.
function Live:start()
  if not self.is_enabled then
    return
  end
  assert(ngx.timer.at(0, function()
    local holder = ngx.worker.pid()
    while not ngx.worker.exiting() do
      local ok, result = pcall(self.turn, self, holder)
      if not ok then
        ngx.log(ngx.ERR, "live-traffic health failed: ", result)
      end
      ngx.sleep(ok and (result and BUSY_TURN_S or IDLE_TURN_S) or 1)
    end
    self:leave(holder)
  end))
end

--- One pass of the loop.
---@param holder number tells this worker from every other
---@return boolean is_busy the next pass should follow soon
function Live:turn(holder)
  local now_ms = self.now_ms()
  self:exchange(now_ms)
  return self.runner:turn(holder, now_ms)
end

--- Ends the loop. Requests that this worker has yet to finish are still reported.
---@param holder number
function Live:leave(holder)
  self.is_leaving = true
  self:exchange(self.now_ms())
  self.runner:resign(holder)
end

---@private
---@param now_ms number
function Live:exchange(now_ms)
  self.exchanged_ms = now_ms
  if self.length > 0 then
    self.shared:report(self.report)
    clear(self.report)
    self.length = 0
  end
  local version, pauses = self.shared:pauses_since(self.version)
  if pauses then
    self.version, self.pauses = version, lanes.spread(self.lane_names, pauses)
  end
end

---@private
---@param event "sent"|Health
---@param lane string
---@param channel string
---@param sent_ms number
---@param now_ms number
function Live:note(event, lane, channel, sent_ms, now_ms)
  if not self.is_enabled then
    return
  end
  local report, at = self.report, self.length
  report[at + 1], report[at + 2], report[at + 3] = event, lane, channel
  report[at + 4], report[at + 5] = sent_ms, now_ms
  self.length = at + 5
  if now_ms ~= self.exchanged_ms or event == "failure" or self.is_leaving then
    self:exchange(now_ms)
  end
end

---@param route_path string? the path prefix of the request's route
---@param method string
---@return string lane
function Live:lane(route_path, method)
  if method == "GET" or method == "HEAD" then
    return lanes.READS
  end
  return self.lane_of_path[route_path] or lanes.OTHER_WRITES
end

---@param lane string
---@return table<string, switchback.live.Pause> by channel; the same table until a pause changes
function Live:paused(lane)
  local now_ms = self.now_ms()
  if now_ms ~= self.exchanged_ms and self.is_enabled then
    self:exchange(now_ms)
  end
  return self.pauses[lane]
end

---@param channel string
---@return boolean
function Live:is_paused_anywhere(channel)
  for _, lane in ipairs(self.lane_names) do
    if self:paused(lane)[channel] then
      return true
    end
  end
  return false
end

---@param lane string
---@param channel string
---@return boolean true if this request should go to the paused channel all the same
function Live:take_trial(lane, channel)
  local pause = self.pauses[lane][channel]
  return pause ~= nil and pause.trial ~= nil and self.shared:take_trial(pause.trial)
end

---@param lane string
---@param channel string
---@return number ticket for `finish`
function Live:begin(lane, channel)
  local now_ms = self.now_ms()
  self:note("sent", lane, channel, now_ms, now_ms)
  return now_ms
end

---@param lane string
---@param channel string
---@param ticket number
---@param health Health
function Live:finish(lane, channel, ticket, health)
  self:note(health, lane, channel, ticket, self.now_ms())
end

return Live
