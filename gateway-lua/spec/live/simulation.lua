-- Seeded traffic, played against the real judge a millisecond at a time.
local Judge = require("switchback.live.judge")
local lanes = require("switchback.live.lanes")

local simulation = {}

local TURN_MS = 5
local ORIGIN_MS = 1000000

--- A log-normal latency.
function simulation.latency(median_ms, p99_ms)
  local sigma = math.log(p99_ms / median_ms) / 2.326
  return function()
    local normal = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
    return median_ms * math.exp(sigma * normal)
  end
end

simulation.FAST = simulation.latency(20, 20)
simulation.SLOW = simulation.latency(300, 2000)

--- A fault that gives a share of requests one result: "failure", "ignore" or "hang".
--- It strikes the named channels (or all) and lane (or all), from 3 s (or `from_ms`) until `until_ms`.
function simulation.fault(fault)
  local from_ms, until_ms = fault.from_ms or 3000, fault.until_ms or math.huge
  return function(channel, lane, at_ms)
    local strikes = at_ms >= from_ms
      and at_ms < until_ms
      and (not fault.channels or fault.channels[channel])
      and (not fault.lane or fault.lane == lane)
    if strikes and math.random() < (fault.share or 1) then
      return fault.result, fault.after_ms
    end
  end
end

--- Four in five requests are declined, on every channel or on one, for 5 s of each minute.
function simulation.bursts_of_declines(channel, _, at_ms)
  local minute = math.floor(at_ms / 60000)
  if at_ms % 60000 >= 55000 and (minute % 2 == 0 or channel == "wechat") and math.random() < 0.8 then
    return "ignore"
  end
end

local DEFAULTS = {
  seed = 1,
  rate = 300,
  duration_ms = 9000,
  timeout_ms = 3000,
  background = 0.02,
  latency = simulation.FAST,
  lanes = { "writes" },
  fault = function() end,
  channels = {
    { name = "wechat", weight = 50 },
    { name = "alipay", weight = 30 },
    { name = "bank", weight = 20 },
  },
}

local Run = {}
Run.__index = Run

--- Smooth weighted round robin. A channel of weight 0 stands by.
function Run:best(paused)
  local best, total = nil, 0
  for _, channel in ipairs(self.channels) do
    if self.serving[channel.name] and not paused[channel.name] then
      local weight = math.max(channel.weight, 1e-9)
      channel.credit, total = channel.credit + weight, total + weight
      if not best or (channel.weight > 0 and (best.weight == 0 or channel.credit > best.credit)) then
        best = channel
      end
    end
  end
  if best then
    best.credit = best.credit - total
    return best.name
  end
end

function Run:choose(lane)
  local paused = self.paused[lane]
  for _, channel in ipairs(self.channels) do
    local trial = paused[channel.name] and paused[channel.name].trial
    if trial and trial ~= channel.last_trial then
      channel.last_trial = trial
      return channel.name
    end
  end
  return self:best(paused) or self:best({})
end

function Run:send(now_ms)
  local scenario, result = self.scenario, self.result
  local lane = scenario.lanes[math.random(#scenario.lanes)]
  local channel = self:choose(lane)
  local health, took_ms = scenario.fault(channel, lane, now_ms - ORIGIN_MS)
  if health == "failure" or health == "hang" then
    result.lost, result.last_lost_ms = result.lost + 1, now_ms - ORIGIN_MS
  end
  health = health or (math.random() < scenario.background and "failure" or "success")
  took_ms = math.max(1, math.floor((took_ms or scenario.latency()) + 0.5))
  if health == "hang" or took_ms >= scenario.timeout_ms then
    health, took_ms = "failure", scenario.timeout_ms
  end
  result.requests, result.sent[channel] = result.requests + 1, result.sent[channel] + 1
  self.judge:sent(lane, channel, now_ms)
  local due = (now_ms + took_ms) % (scenario.timeout_ms + 1) + 1
  self.answers[due] =
    { lane = lane, channel = channel, sent_ms = now_ms, health = health, next = self.answers[due] }
end

function Run:deliver(now_ms)
  local due = now_ms % (self.scenario.timeout_ms + 1) + 1
  local answer = self.answers[due]
  self.answers[due] = false
  while answer do
    self.judge:finished(answer.lane, answer.channel, answer.sent_ms, answer.health, now_ms)
    answer = answer.next
  end
end

function Run:review(now_ms)
  local review = self.judge:review(self.serving, now_ms)
  if review.ejection then
    self.serving[review.ejection.channel] = nil
    self.result.ejected[review.ejection.channel] = review.ejection.rule
  end
  if review.changed then
    self.result.pauses = self.result.pauses + #review.paused
    self.paused = lanes.spread(self.scenario.lanes, self.judge:pauses())
  end
end

--- Returns `requests`; `sent` by channel; `lost`, the requests that the fault struck, and `last_lost_ms`;
--- `pauses`; `ejected`, the rule of each ejection by channel; and `paused`, those in force at the end.
--- An ejected channel stays out. Arrivals are evenly spaced unless `poisson` is set.
function simulation.run(options)
  local scenario = setmetatable(options, { __index = DEFAULTS })
  math.randomseed(scenario.seed)
  local result = { requests = 0, sent = {}, lost = 0, last_lost_ms = 0, pauses = 0, ejected = {} }
  local run = setmetatable({
    scenario = scenario,
    result = result,
    judge = Judge.new(scenario.timeout_ms),
    channels = {},
    serving = {},
    answers = {},
    paused = lanes.spread(scenario.lanes, {}),
  }, Run)
  for index, channel in ipairs(scenario.channels) do
    run.channels[index] = { name = channel.name, weight = channel.weight, credit = 0 }
    run.serving[channel.name], result.sent[channel.name] = true, 0
  end
  for due = 1, scenario.timeout_ms + 1 do
    run.answers[due] = false
  end

  local gap_ms = 1000 / scenario.rate
  local arrival_ms = ORIGIN_MS + math.random() * gap_ms
  for now_ms = ORIGIN_MS, ORIGIN_MS + scenario.duration_ms do
    run:deliver(now_ms)
    if now_ms % TURN_MS == 0 then
      run:review(now_ms)
    end
    while arrival_ms <= now_ms do
      run:send(now_ms)
      arrival_ms = arrival_ms + gap_ms * (scenario.poisson and -math.log(1 - math.random()) or 1)
    end
  end
  result.paused = run.judge:pauses()
  return result
end

--- The same scenario under seeds 1 to `count`.
function simulation.runs(count, options)
  local results = {}
  for seed = 1, count do
    options.seed = seed
    results[seed] = simulation.run(options)
  end
  return results
end

function simulation.quantile(results, field, share)
  local values = {}
  for index, result in ipairs(results) do
    values[index] = result[field]
  end
  table.sort(values)
  return values[math.max(1, math.ceil(share * #values))]
end

return simulation
