-- Keeps the evidence of every lane, applies the rules to it, and passes sentence. It has no clock and does no I/O.
local blame = require("switchback.live.blame")
local findings = require("switchback.live.findings")
local history = require("switchback.live.history")
local lane_names = require("switchback.live.lane_names")
local lanes = require("switchback.live.lane")
local records = require("switchback.live.record")
local rules = require("switchback.live.rules")
local suspension = require("switchback.live.suspension")
local verdicts = require("switchback.live.verdict")

local REVIEW_EVERY_MS = 25
-- This long after its deadline, a request with no outcome is taken to have died with its worker.
local LOST_AFTER_MS = 2000
-- Routes are edited and instances come and go.
local FORGET_AFTER_MS = 3600 * 1000

---@class switchback.live.Review
---@field changed boolean whether `findings()` has changed
---@field paused switchback.live.Pause[] the pauses that have just begun
---@field ejection { channel: string, rule: string, reason: string }?

---@class switchback.live.Judge
---@field lanes table<string, switchback.live.Lane> all of its state, as plain data
---@field private timeout_ms number
---@field private slot_width_ms number
local Judge = {}
Judge.__index = Judge

---@param timeout_ms number the longest that a request can take
---@param saved table<string, switchback.live.Lane>? an earlier judge's state
---@return switchback.live.Judge
function Judge.new(timeout_ms, saved)
  for _, lane in pairs(saved or {}) do
    for _, record in pairs(lane.records) do
      -- The earlier judge may have taken answers that it never saved. Their requests must not look like a hang.
      if not record.verdict then
        records.abandon(record, math.huge)
      end
    end
  end
  local slot_width_ms = history.slot_width_ms(timeout_ms)
  return setmetatable({ lanes = saved or {}, timeout_ms = timeout_ms, slot_width_ms = slot_width_ms }, Judge)
end

---@param lane_name string
---@param member string
---@param sent_ms number
function Judge:sent(lane_name, member, sent_ms)
  local lane = self.lanes[lane_name] or lanes.new(lane_name)
  local record = lane.records[member] or records.new(member)
  self.lanes[lane_name], lane.records[member] = lane, record
  records.sent(record, sent_ms, lane.witness_ms, self.slot_width_ms)
end

--- A member has been found at fault, so its failures no longer count against the other suspects.
---@private
---@param lane switchback.live.Lane
---@param failures integer
---@param now_ms number
function Judge:acquit_rivals(lane, failures, now_ms)
  for rival in pairs(blame.rivals(self.lanes, lane)) do
    self:update(rival, now_ms)
    if records.bad(rival) > 0 and records.bad(rival) <= failures then
      records.clear(rival)
    end
  end
end

---@param lane_name string
---@param member string
---@param sent_ms number
---@param health switchback.live.Result
---@param now_ms number
function Judge:finished(lane_name, member, sent_ms, health, now_ms)
  local lane = self.lanes[lane_name]
  local record = lane and lane.records[member]
  if not record then
    return
  elseif
    suspension.holds(record.suspension, now_ms)
    and suspension.hear(record.suspension, sent_ms, health, now_ms)
  then
    records.clear(record)
    if health == "failure" then
      self:acquit_rivals(lane, 1, now_ms)
    end
    return
  elseif health == "void" then
    return records.withdraw(record, sent_ms)
  end
  lanes.finished(lane, record, sent_ms, health --[[@as Health]], now_ms)
end

--- Drops all that is held against a channel.
---@param channel string
function Judge:forget(channel)
  for _, lane in pairs(self.lanes) do
    local record = lane.is_route and lane.records[channel]
    if record then
      records.clear(record).suspension = nil
    end
  end
end

---@private
---@param record switchback.live.Record
---@param now_ms number
function Judge:update(record, now_ms)
  records.abandon(record, now_ms - self.timeout_ms - LOST_AFTER_MS)
  record.overdue_ms = now_ms - record.patience_ms
  record.trouble = history.trouble(record.history, record.overdue_ms)
end

---@private
---@param lane switchback.live.Lane
---@param record switchback.live.Record
---@param now_ms number
---@return switchback.live.Verdict?
function Judge:examine(lane, record, now_ms)
  if not rules.is_suspect(record) then
    return nil
  end
  local verdict = verdicts.reach(lane, record, self.timeout_ms, now_ms)
  if verdict and verdict.rule ~= "stall" then
    for rival, its_lane in pairs(blame.rivals(self.lanes, lane)) do
      self:update(rival, now_ms)
      if blame.stands_out(rival, lanes.others(its_lane, rival, now_ms)) then
        if blame.explains(rival, record) then
          record.experiment = nil
          return nil
        elseif verdict.convicts and lane.is_route and blame.may_explain(rival, record) then
          return nil
        end
      end
    end
  end
  return verdict
end

--- Whoever is convicted is suspended from the lane. A channel is ejected unless another route shows that it works,
--- or only its reads fail.
---@private
---@param lane switchback.live.Lane
---@param record switchback.live.Record
---@param now_ms number
---@return switchback.live.Verdict? verdict that convicts only if the channel is to be ejected
function Judge:sentence(lane, record, now_ms)
  if record.is_out then
    return verdicts.of_last_resort(record, self.timeout_ms, now_ms)
  elseif not suspension.holds(record.suspension, now_ms) then
    local verdict = self:examine(lane, record, now_ms)
    if not (verdict and verdict.convicts) then
      return verdict
    end
    self:acquit_rivals(lane, records.bad(record), now_ms)
    records.clear(record).suspension = suspension.new(verdict, record.suspension, now_ms)
  end
  local held = record.suspension --[[@as switchback.live.Suspension]]
  if lane.is_route and lane.rank > lane_names.READS and not held.is_confirmed then
    local worked_ms = blame.worked_elsewhere(self.lanes, lane, record.member, now_ms)
    if not worked_ms then
      return held.verdict
    end
    held.is_confirmed = worked_ms > held.since_ms
  end
  local is_needed = lanes.is_needed(lane, record, now_ms)
  suspension.hasten(held, is_needed, record.last_sent_ms, now_ms)
  return {
    is_needed = is_needed,
    rule = (held.is_confirmed or not lane.is_route) and "suspended" or held.verdict.rule,
    reason = held.verdict.reason,
    wants_trial = suspension.is_trial_due(held, record.last_sent_ms, self.timeout_ms, now_ms),
  }
end

---@private
---@param lane switchback.live.Lane
---@param record switchback.live.Record
---@param review switchback.live.Review is added to
---@param now_ms number
function Judge:review_record(lane, record, review, now_ms)
  record.patience_ms = rules.patience_ms(record, lane.records)
  self:update(record, now_ms)
  local verdict = self:sentence(lane, record, now_ms)
  if verdict and verdict.convicts then
    review.ejection = { channel = record.member, rule = verdict.rule, reason = verdict.reason }
    verdict, record.suspension = nil, nil
  end
  record.verdict, record.review_at_ms = verdict, now_ms + REVIEW_EVERY_MS
  local pause = findings.pause_of(lane, record)
  if pause ~= record.pause then
    local is_new = lane.is_route and not record.is_out and not record.pause
    review.changed, review.paused[#review.paused + 1] = true, is_new and pause or nil
    record.pause = pause
  end
  if not pause and now_ms - record.last_sent_ms > FORGET_AFTER_MS then
    lane.records[record.member] = nil
  end
end

--- Ejects at most one channel, so that two can never be each other's witness and both go.
---@param serving table<string, boolean> the channels that take traffic or stand by
---@param now_ms number
---@return switchback.live.Review
function Judge:review(serving, now_ms)
  local review = { changed = false, paused = {} }
  for name, lane in pairs(self.lanes) do
    lanes.follow(lane, serving)
    for _, record in pairs(lane.records) do
      if now_ms >= record.review_at_ms and not review.ejection then
        self:review_record(lane, record, review, now_ms)
      end
    end
    review.changed = lanes.sum_up(lane, now_ms) or review.changed
    self.lanes[name] = next(lane.records) and lane or nil
  end
  return review
end

---@return switchback.live.Findings
function Judge:findings()
  return findings.of(self.lanes)
end

return Judge
