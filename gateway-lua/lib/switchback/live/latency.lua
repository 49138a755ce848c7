-- How long a channel usually takes, learned from its answers.
local latency = {}

local ARMED_AFTER = 10
local AVERAGE_OVER = 32
-- Nineteen steps down cancel one step up, so the estimate settles at the 95th percentile.
local STEP_UP = 1.1
local STEP_DOWN = STEP_UP ^ (-1 / 19)

---@class switchback.live.Latency
---@field samples integer
---@field prompt_ms number average of the answers that no later request had overtaken
---@field slow_ms number the 95th percentile of all answers

---@return switchback.live.Latency
function latency.new()
  return { samples = 0, prompt_ms = 0, slow_ms = 1 }
end

--- A stall is a wait for the first of several answers, so only answers that came first teach its length.
---@param self switchback.live.Latency
---@param took_ms number
---@param is_newest boolean no request sent later has been answered
function latency.learn(self, took_ms, is_newest)
  if self.samples < ARMED_AFTER then
    self.slow_ms = math.max(self.slow_ms, took_ms)
  elseif took_ms > self.slow_ms then
    self.slow_ms = self.slow_ms * STEP_UP
  else
    self.slow_ms = math.max(1, self.slow_ms * STEP_DOWN)
  end
  if is_newest then
    self.samples = math.min(self.samples + 1, AVERAGE_OVER)
    self.prompt_ms = self.prompt_ms + (took_ms - self.prompt_ms) / self.samples
  end
end

---@param self switchback.live.Latency
---@return boolean
function latency.is_known(self)
  return self.samples >= ARMED_AFTER
end

return latency
