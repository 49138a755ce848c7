-- The evidence of one lane: a record for each member, and what concerns them all.
local experiment = require("switchback.live.experiment")
local lane_names = require("switchback.live.lane_names")
local records = require("switchback.live.record")
local suspension = require("switchback.live.suspension")

local lanes = {}

local FAILING_LENGTH = 5
-- Failures can come back sooner than the successes that were sent with them.
local FAILING_AFTER_MS = 1000
local FAILING_FOR_MS = 600 * 1000
local SHUFFLE_MS = 600 * 1000

---@class switchback.live.Lane
---@field name string
---@field route_lane string whose requests it counts
---@field is_route boolean
---@field rank integer
---@field records table<string, switchback.live.Record> by member
---@field witness_ms number when the newest success was sent
---@field failures integer that have come back with no other answer between them
---@field first_failure_ms number of those, like the next
---@field last_failure_ms number
---@field shuffle_until_ms number
---@field has_experiment boolean? as of the last review, like the next two
---@field is_shuffled boolean?
---@field is_failing boolean?

---@param name string
---@return switchback.live.Lane
function lanes.new(name)
  local route_lane, rank = lane_names.route_of(name)
  return {
    name = name,
    route_lane = route_lane,
    is_route = name == route_lane,
    rank = rank,
    records = {},
    witness_ms = -1,
    failures = 0,
    first_failure_ms = 0,
    last_failure_ms = 0,
    shuffle_until_ms = 0,
  }
end

---@param self switchback.live.Lane
---@param record switchback.live.Record
---@param sent_ms number
---@param health Health
---@param now_ms number
local function tell_experiments(self, record, sent_ms, health, now_ms)
  for _, suspect in pairs(self.records) do
    local running, peer = suspect.experiment, suspect ~= record and record.member or nil
    if
      running
      and experiment.is_running(running, now_ms)
      and experiment.hear(running, peer, sent_ms, health, now_ms)
    then
      records.excuse(suspect)
      records.excuse(record)
      -- Bad requests may have been in step with the turns, and so have all met one member.
      self.shuffle_until_ms = now_ms + SHUFFLE_MS
    end
  end
end

---@param self switchback.live.Lane
---@param record switchback.live.Record
---@param sent_ms number
---@param health Health
---@param now_ms number
function lanes.finished(self, record, sent_ms, health, now_ms)
  records.finished(record, sent_ms, health, now_ms)
  if health == "failure" then
    self.first_failure_ms = self.failures == 0 and now_ms or self.first_failure_ms
    self.failures, self.last_failure_ms = self.failures + 1, now_ms
  else
    self.failures = 0
  end
  -- A decline shows that this member answers, but is no witness against another.
  if health == "success" and sent_ms > self.witness_ms then
    self.witness_ms = sent_ms
  end
  if self.has_experiment and not record.is_out then
    tell_experiments(self, record, sent_ms, health, now_ms)
  end
end

---@param self switchback.live.Lane
---@param record switchback.live.Record
---@param now_ms number
---@return switchback.live.Record[] peers that could take its requests
function lanes.others(self, record, now_ms)
  local others = {}
  for _, other in pairs(self.records) do
    if other ~= record and not other.is_out and not suspension.holds(other.suspension, now_ms) then
      others[#others + 1] = other
    end
  end
  return others
end

---@param self switchback.live.Lane
---@param record switchback.live.Record
---@param now_ms number
---@return boolean whether it has peers, and all have stopped working
function lanes.is_needed(self, record, now_ms)
  local others = lanes.others(self, record, now_ms)
  for _, other in ipairs(others) do
    local rule = other.verdict and other.verdict.rule
    if rule ~= "failures" and rule ~= "stall" then
      -- A peer that is gone or unreachable has no verdict.
      return self.is_failing == true
    end
  end
  return #others > 0
end

--- A channel that returns to rotation starts afresh, and so does its route.
---@param self switchback.live.Lane
---@param serving table<string, boolean>
function lanes.follow(self, serving)
  for member, record in pairs(self.records) do
    local is_out = self.is_route and not serving[member]
    if is_out then
      record.suspension = nil
    elseif record.is_out then
      records.clear(record)
      self.failures = 0
    end
    record.is_out = is_out
  end
end

---@param self switchback.live.Lane
---@param now_ms number
---@return boolean has_changed in what the workers must know
function lanes.sum_up(self, now_ms)
  self.has_experiment = false
  for _, record in pairs(self.records) do
    self.has_experiment = self.has_experiment or experiment.is_running(record.experiment, now_ms)
  end
  local was_shuffled, was_failing = self.is_shuffled == true, self.is_failing == true
  self.is_shuffled = now_ms < self.shuffle_until_ms
  self.is_failing = self.failures >= FAILING_LENGTH
    and now_ms - self.first_failure_ms >= FAILING_AFTER_MS
    and now_ms - self.last_failure_ms < FAILING_FOR_MS
  return self.is_shuffled ~= was_shuffled or self.is_failing ~= was_failing
end

return lanes
