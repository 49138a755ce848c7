-- When a channel or an instance is paused, and when it is convicted: evidence in, a verdict out.
-- A pause is cheap and lifts itself, so little is enough. A conviction needs peers that did better.
local background = require("switchback.live.background")
local latency = require("switchback.live.latency")
local peers = require("switchback.live.peers")
local records = require("switchback.live.record")
local streak = require("switchback.live.streak")

local rules = {}

local STREAK_LENGTH = 6
local FAILING_LENGTH = 5
-- A channel that loses half its requests shows such a streak often enough, so no more is taken as proven.
local STREAK_RATE = 0.5
local STALL_MIN_MS = 100
local STALL_LATENCIES = 3
local STALL_UNLEARNED_MS = 1000
local OVERDUE_MIN_MS = 250
local OVERDUE_LATENCIES = 2
local PAUSE_LEVEL = 6
local EJECT_LEVEL = 12
local RATE_SAMPLE = 40
-- Where failures are usual, a run of them must be longer: chance must give it more seldom than this.
local FAILING_ODDS = 1e-3
local STREAK_ODDS = 1e-6
local LAST_RESORT_ODDS = 1e-4
local MOST_USUAL_RATE = 0.9
local UNUSUAL_TIMES_A_DAY = 4
local PROVEN_TIMES_A_DAY = 0.0005
-- Fewer than a streak will do only when they are this slow to come.
local SCARCE_FAILURES = 4
local SCARCE_MS = 5000
local PROVEN_RATE = 0.25

---@class switchback.live.Verdict
---@field rule "stall"|"failures"|"streak"|"overdue"|"rate"|"unusual"|"suspended"|"last_resort"
---@field reason string
---@field convicts boolean?
---@field own_fault boolean? peers are doing better
---@field wants_trial boolean? only another request can settle it
---@field is_needed boolean? it is suspended, and no peer works

--- Until its own latency is known, a member is held to the slowest answers in its lane.
---@param record switchback.live.Record
---@param lane_records table<string, switchback.live.Record>
---@return number patience_ms after which its request is overdue
function rules.patience_ms(record, lane_records)
  if latency.is_known(record.latency) then
    return math.max(OVERDUE_MIN_MS, OVERDUE_LATENCIES * record.latency.slow_ms)
  end
  local slow_ms
  for _, other in pairs(lane_records) do
    if other.latency.samples > 0 then
      slow_ms = math.max(slow_ms or 0, other.latency.slow_ms)
    end
  end
  return slow_ms and math.max(STALL_UNLEARNED_MS, OVERDUE_LATENCIES * slow_ms) or math.huge
end

--- A channel that has hung from the start is held to the pace of its slowest peer.
---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@return number
local function stall_ms(record, others)
  local prompt_ms
  for _, known in ipairs(latency.is_known(record.latency) and { record } or others) do
    if latency.is_known(known.latency) then
      prompt_ms = math.max(prompt_ms or 0, known.latency.prompt_ms)
    end
  end
  return prompt_ms and math.max(STALL_MIN_MS, STALL_LATENCIES * prompt_ms) or STALL_UNLEARNED_MS
end

---@param trouble switchback.live.Trouble
---@return string
local function lost(trouble)
  return ("%d of %d requests failed while other channels worked"):format(trouble.failed, trouble.sent)
end

---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@param last integer the newest group of the streak to consider
---@return switchback.live.Comparison? nil if no peer was seen to succeed during the streak
local function compare_streak(record, others, last)
  local from_ms, to_ms = streak.witnessed(record.streak, last, STREAK_LENGTH)
  if not from_ms or not to_ms then
    return nil
  end
  local clean = {}
  for _, peer in ipairs(others) do
    if peers.is_clean(peer) then
      clean[#clean + 1] = peer
    end
  end
  if #clean == 0 then
    return "alike"
  end
  return peers.compare(
    clean,
    { from_ms = from_ms, to_ms = to_ms, rate = STREAK_RATE, sample = STREAK_LENGTH }
  )
end

--- Under load the first failures come back while several more requests are on their way, so those count as sent.
--- Failures must be a third of them, because they can come back much sooner than successes.
---@param run switchback.live.StreakSummary
---@return boolean
local function is_failing(run)
  return run.since_failure >= FAILING_LENGTH
    and run.failed * 3 >= run.since_failure
    and (run.failed >= 3 or run.in_a_row >= 2)
end

--- The channel has stopped working altogether.
---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@param now_ms number
---@return switchback.live.Verdict?
function rules.by_streak(record, others, now_ms)
  local run = streak.summary(record.streak)
  local odds = background.rate(record, others) ^ run.failed
  local verdict
  if is_failing(run) and odds < FAILING_ODDS then
    verdict = { rule = "failures", reason = "its latest requests failed" }
  elseif run.sent >= STREAK_LENGTH and now_ms - run.fourth_ms > stall_ms(record, others) then
    verdict = { rule = "stall", reason = "its latest requests have no answer" }
  else
    return nil
  end
  if odds < STREAK_ODDS and compare_streak(record, others, run.settled) == "better" then
    local reason = ("%d requests in a row failed while other channels worked"):format(run.failed)
    return { rule = "streak", reason = reason, convicts = true }
  end
  local comparison = compare_streak(record, others, #record.streak.groups)
  verdict.own_fault = comparison == "better" or comparison == "unknown"
  verdict.wants_trial = not comparison or (comparison ~= "unknown" and run.failed == run.sent)
  return verdict
end

--- The channel works, but loses too many requests, as errors or as requests that never come back.
---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@return switchback.live.Verdict?
function rules.by_rate(record, others)
  local trouble = record.trouble
  local is_proven = trouble.level - trouble.overdue >= EJECT_LEVEL
  if not is_proven and (trouble.level < PAUSE_LEVEL or trouble.overdue == 0) then
    return nil
  end
  local suspicion = {
    from_ms = trouble.from_ms,
    to_ms = trouble.to_ms,
    rate = records.bad(record) / trouble.sent,
    sample = RATE_SAMPLE,
  }
  local comparison = peers.compare(others, suspicion)
  if comparison == "alike" then
    comparison = peers.compare_with_best(others, suspicion)
  end
  if comparison == "alike" then
    return nil
  elseif not is_proven then
    return {
      rule = "overdue",
      reason = "many of its requests are overdue",
      own_fault = comparison == "better",
    }
  elseif comparison == "unknown" then
    return { rule = "rate", reason = "many of its requests fail" }
  end
  return { rule = "rate", reason = lost(trouble), convicts = true }
end

--- The rule for scarce evidence: a few failures that chance would seldom put so close together.
---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@return switchback.live.Verdict?
function rules.by_chance(record, others)
  local trouble, bad, rate = record.trouble, records.bad(record), background.rate(record, others)
  if bad < 2 or background.times_a_day(rate, bad, trouble) > UNUSUAL_TIMES_A_DAY then
    return nil
  end
  local theirs, last = peers.during(others, trouble), record.experiment
  local needed = trouble.to_ms - trouble.from_ms >= SCARCE_MS and SCARCE_FAILURES or STREAK_LENGTH
  if peers.are_alike(theirs, bad / trouble.sent) then
    return nil
  elseif
    last
    and last.has_passed
    and (last.is_repeat or records.is_unbroken(record))
    and record.failed_ms >= last.ended_ms
    and trouble.failed >= math.max(needed, PROVEN_RATE * trouble.sent)
    and background.times_a_day(rate, trouble.failed, trouble) < PROVEN_TIMES_A_DAY
  then
    return { rule = "unusual", reason = lost(trouble), convicts = true }
  end
  return { rule = "unusual", reason = "it fails more than chance explains", own_fault = theirs.counted > 0 }
end

--- Whether there is enough against the channel for any rule to look at it. Most of the time there is not.
---@param record switchback.live.Record
---@return boolean
function rules.is_suspect(record)
  return record.streak.groups[1] ~= nil or record.trouble.level > 1 or record.experiment ~= nil
end

--- Where many requests failed while others worked, as one client's bad ones do, it takes a longer run to tell.
---@param record switchback.live.Record
---@return boolean
function rules.fails_every_time(record)
  local run, trouble = streak.summary(record.streak), record.trouble
  local failed_before = math.max(0, trouble.failed - run.failed)
  local rate = math.min(MOST_USUAL_RATE, failed_before / math.max(1, trouble.sent - run.sent))
  return run.in_a_row >= STREAK_LENGTH and rate ^ run.in_a_row < LAST_RESORT_ODDS
end

return rules
