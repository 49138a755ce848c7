-- Keeps a member out of one lane: a sick instance, or a channel that fails on one route only. After a wait it gets one
-- request, and is back if that succeeds. Each failed trial or relapse doubles the wait. While no other
-- member works, it gets early trials, whose failures do not lengthen the wait.
local suspension = {}

local FIRST_WAIT_MS = 10 * 1000
local LONGEST_WAIT_MS = 600 * 1000
local EARLY_WAIT_MS = 1000

---@class switchback.live.Suspension
---@field verdict switchback.live.Verdict the one that began it
---@field since_ms number
---@field wait_ms number
---@field due_ms number when the next trial is
---@field early_ms number? when an early trial is
---@field is_lifted boolean?
---@field is_confirmed boolean? the channel has since worked on another route

---@param self switchback.live.Suspension
---@param now_ms number
local function wait_longer(self, now_ms)
  self.wait_ms = math.min(2 * self.wait_ms, LONGEST_WAIT_MS)
  self.due_ms = now_ms + self.wait_ms
end

---@param verdict switchback.live.Verdict
---@param last switchback.live.Suspension?
---@param now_ms number
---@return switchback.live.Suspension
function suspension.new(verdict, last, now_ms)
  local self =
    { verdict = verdict, since_ms = now_ms, wait_ms = FIRST_WAIT_MS, due_ms = now_ms + FIRST_WAIT_MS }
  if last and now_ms < last.due_ms + LONGEST_WAIT_MS then
    self.wait_ms = last.wait_ms
    wait_longer(self, now_ms)
  end
  return self
end

--- One whose trial no request has come for is over too: the instance or the route may be gone.
---@param self switchback.live.Suspension?
---@param now_ms number
---@return boolean
function suspension.holds(self, now_ms)
  return self ~= nil and not self.is_lifted and now_ms < self.due_ms + LONGEST_WAIT_MS
end

--- Brings the next trial forward, or takes that back unless the trial has been sent.
---@param self switchback.live.Suspension
---@param is_needed boolean
---@param last_sent_ms number
---@param now_ms number
function suspension.hasten(self, is_needed, last_sent_ms, now_ms)
  if is_needed then
    self.early_ms = self.early_ms or math.max(now_ms, last_sent_ms + EARLY_WAIT_MS)
  elseif self.early_ms and last_sent_ms < self.early_ms then
    self.early_ms = nil
  end
end

---@param self switchback.live.Suspension
---@return number
local function trial_ms(self)
  return math.min(self.due_ms, self.early_ms or math.huge)
end

---@param self switchback.live.Suspension
---@param sent_ms number
---@param health switchback.live.Result
---@param now_ms number
---@return boolean was_trial
function suspension.hear(self, sent_ms, health, now_ms)
  if sent_ms < trial_ms(self) then
    return false
  elseif health ~= "failure" then
    -- A decline or a bad request settles nothing, so the next request is a trial too.
    self.is_lifted, self.due_ms = health == "success", now_ms + 1
  elseif not self.early_ms then
    wait_longer(self, now_ms)
  elseif sent_ms >= self.due_ms then
    self.due_ms = now_ms + self.wait_ms
  end
  self.early_ms = nil
  return true
end

---@param self switchback.live.Suspension
---@param last_sent_ms number
---@param timeout_ms number after which a trial is taken for lost
---@param now_ms number
---@return boolean
function suspension.is_trial_due(self, last_sent_ms, timeout_ms, now_ms)
  local due_ms = trial_ms(self)
  return now_ms >= due_ms and (last_sent_ms < due_ms or now_ms - last_sent_ms > timeout_ms)
end

return suspension
