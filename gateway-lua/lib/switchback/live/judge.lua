-- Keeps the evidence on every channel and applies the rules to it. It has no clock and does no I/O.
-- A lane is one kind of request. Channels are only compared within a lane.
local history = require("switchback.live.history")
local latency = require("switchback.live.latency")
local rules = require("switchback.live.rules")
local streak = require("switchback.live.streak")

local REVIEW_EVERY_MS = 25
-- This long after its deadline, a request with no outcome is taken to have died with its worker.
local LOST_AFTER_MS = 2000
-- This long after the deadline of a channel's last request, a pause ends whatever the evidence.
local PAUSE_EXPIRY_MS = 10000

---@class switchback.live.Record the evidence on one channel in one lane
---@field streak switchback.live.Streak
---@field history switchback.live.History
---@field latency switchback.live.Latency
---@field last_sent_ms number
---@field review_at_ms number
---@field overdue_ms number as of the last review, like the next two
---@field trouble switchback.live.Trouble
---@field verdict switchback.live.Verdict?
---@field pause switchback.live.Pause?

---@class switchback.live.Lane
---@field witness_ms number when the newest success was sent
---@field records table<string, switchback.live.Record>

---@class switchback.live.Pause
---@field lane string
---@field channel string
---@field rule string
---@field reason string
---@field every_lane boolean
---@field trial string? names the one request that may be sent all the same

---@class switchback.live.Review
---@field changed boolean whether `pauses()` has changed
---@field paused switchback.live.Pause[] the pauses that have just begun
---@field ejection { channel: string, rule: string, reason: string }?

---@class switchback.live.Judge
---@field lanes table<string, switchback.live.Lane> all of its state, as plain data
---@field private timeout_ms number
---@field private slot_width_ms number
local Judge = {}
Judge.__index = Judge

---@param timeout_ms number the longest that a request can take
---@param lanes table<string, switchback.live.Lane>? an earlier judge's state
---@return switchback.live.Judge
function Judge.new(timeout_ms, lanes)
  for _, lane in pairs(lanes or {}) do
    for _, record in pairs(lane.records) do
      -- The earlier judge may have taken answers that it never saved. Their requests must not look like a hang.
      if not record.verdict then
        streak.abandon(record.streak, math.huge)
        history.abandon(record.history, math.huge)
      end
    end
  end
  local slot_width_ms = history.slot_width_ms(timeout_ms)
  return setmetatable({ lanes = lanes or {}, timeout_ms = timeout_ms, slot_width_ms = slot_width_ms }, Judge)
end

---@param learned switchback.live.Latency
---@return switchback.live.Record
local function new_record(learned)
  return {
    streak = streak.new(),
    history = {},
    latency = learned,
    last_sent_ms = 0,
    review_at_ms = 0,
    overdue_ms = -math.huge,
    trouble = history.trouble({}, 0),
  }
end

---@param lane_name string
---@param channel string
---@param sent_ms number
function Judge:sent(lane_name, channel, sent_ms)
  local lane = self.lanes[lane_name]
  if not lane then
    lane = { witness_ms = -1, records = {} }
    self.lanes[lane_name] = lane
  end
  local record = lane.records[channel]
  if not record then
    record = new_record(latency.new())
    lane.records[channel] = record
  end
  record.last_sent_ms = math.max(record.last_sent_ms, sent_ms)
  streak.sent(record.streak, sent_ms, lane.witness_ms)
  history.sent(record.history, sent_ms, self.slot_width_ms)
end

---@param lane_name string
---@param channel string
---@param sent_ms number
---@param health Health
---@param now_ms number
function Judge:finished(lane_name, channel, sent_ms, health, now_ms)
  local lane = self.lanes[lane_name]
  local record = lane and lane.records[channel]
  if not record then
    return
  end
  history.finished(record.history, sent_ms, health)
  if health == "failure" then
    streak.failed(record.streak, sent_ms)
    if not record.verdict and record.streak.groups[1] then
      record.review_at_ms = 0
    end
    return
  end
  if record.verdict and record.streak.groups[1] then
    record.review_at_ms = 0
  end
  -- A decline shows that this channel answers, but is no witness against another.
  latency.learn(record.latency, now_ms - sent_ms, streak.answered(record.streak, sent_ms))
  if health == "success" and sent_ms > lane.witness_ms then
    lane.witness_ms = sent_ms
  end
end

--- Drops what is held against a channel, but not what was learned of its speed.
---@param channel string
---@return boolean was_paused
function Judge:forget(channel)
  local was_paused = false
  for _, lane in pairs(self.lanes) do
    local record = lane.records[channel]
    if record and record.last_sent_ms > 0 then
      was_paused = was_paused or record.pause ~= nil
      lane.records[channel] = new_record(record.latency)
    end
  end
  return was_paused
end

---@private
---@param lane switchback.live.Lane
---@param record switchback.live.Record
---@param serving table<string, boolean>
---@param now_ms number
---@return switchback.live.Verdict?
function Judge:examine(lane, record, serving, now_ms)
  local idle_ms = now_ms - record.last_sent_ms - self.timeout_ms
  if idle_ms > PAUSE_EXPIRY_MS then
    return nil
  end
  streak.abandon(record.streak, now_ms - self.timeout_ms - LOST_AFTER_MS)
  history.abandon(record.history, now_ms - self.timeout_ms - LOST_AFTER_MS)
  record.overdue_ms = rules.overdue_ms(record, now_ms)
  record.trouble = history.trouble(record.history, record.overdue_ms)
  if not rules.is_suspect(record) then
    return nil
  end
  local others = {}
  for channel, other in pairs(lane.records) do
    if other ~= record and serving[channel] then
      others[#others + 1] = other
    end
  end
  return rules.judge(record, others, now_ms)
end

---@param lane_name string
---@param lane switchback.live.Lane
---@param channel string
---@return switchback.live.Pause?
local function pause_of(lane_name, lane, channel)
  local record = lane.records[channel]
  local verdict = record.verdict
  if not verdict then
    return nil
  end
  -- A trial waits for a newer success elsewhere: during an outage of all channels it would prove nothing.
  local is_trial_due = verdict.wants_trial and lane.witness_ms > record.last_sent_ms
  return {
    lane = lane_name,
    channel = channel,
    rule = verdict.rule,
    reason = verdict.reason,
    every_lane = verdict.own_fault == true,
    trial = is_trial_due and ("%s %s %d"):format(lane_name, channel, record.last_sent_ms) or nil,
  }
end

---@param old switchback.live.Pause?
---@param new switchback.live.Pause?
---@return boolean
local function is_same(old, new)
  if not old or not new then
    return old == new
  end
  return old.rule == new.rule and old.every_lane == new.every_lane and old.trial == new.trial
end

--- Ejects at most one channel, so that two can never be each other's witness and both go.
---@param serving table<string, boolean> the channels that take traffic or stand by
---@param now_ms number
---@return switchback.live.Review
function Judge:review(serving, now_ms)
  local review = { changed = false, paused = {} }
  for lane_name, lane in pairs(self.lanes) do
    for channel, record in pairs(lane.records) do
      if not serving[channel] then
        review.changed = self:forget(channel) or review.changed
      elseif now_ms >= record.review_at_ms then
        record.review_at_ms = now_ms + REVIEW_EVERY_MS
        local verdict = self:examine(lane, record, serving, now_ms)
        if verdict and verdict.eject then
          self:forget(channel)
          review.changed = true
          review.ejection = { channel = channel, rule = verdict.rule, reason = verdict.reason }
          return review
        end
        record.verdict = verdict
        local pause = pause_of(lane_name, lane, channel)
        if not is_same(record.pause, pause) then
          review.changed = true
          review.paused[#review.paused + 1] = not record.pause and pause or nil
          record.pause = pause
        end
      end
    end
  end
  return review
end

---@return switchback.live.Pause[]
function Judge:pauses()
  local pauses = {}
  for _, lane in pairs(self.lanes) do
    for _, record in pairs(lane.records) do
      pauses[#pauses + 1] = record.pause
    end
  end
  return pauses
end

return Judge
