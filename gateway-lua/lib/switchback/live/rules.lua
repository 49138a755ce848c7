-- When a channel is paused and when it is ejected: evidence in, a verdict out.
-- A pause is cheap and lifts itself, so little is enough. An ejection needs peers that did better.
local latency = require("switchback.live.latency")
local peers = require("switchback.live.peers")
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
local CLEAN_LEVEL = 3
local PAUSE_LEVEL = 6
local EJECT_LEVEL = 12
local RATE_SAMPLE = 40

---@class switchback.live.Verdict
---@field rule "stall"|"failures"|"streak"|"overdue"|"rate"
---@field reason string
---@field eject boolean?
---@field own_fault boolean? peers are doing better, so the pause holds for every kind of request
---@field wants_trial boolean? only another request can settle it

---@param record switchback.live.Record
---@param now_ms number
---@return number overdue_ms open requests sent before this time are overdue
function rules.overdue_ms(record, now_ms)
  if not latency.is_known(record.latency) then
    return -math.huge
  end
  return now_ms - math.max(OVERDUE_MIN_MS, OVERDUE_LATENCIES * record.latency.slow_ms)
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
    if not peer.verdict and peer.trouble.level < CLEAN_LEVEL then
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
local function judge_streak(record, others, now_ms)
  local run = streak.summary(record.streak)
  local verdict
  if is_failing(run) then
    verdict = { rule = "failures", reason = "its latest requests failed" }
  elseif run.sent >= STREAK_LENGTH and now_ms - run.fourth_ms > stall_ms(record, others) then
    verdict = { rule = "stall", reason = "its latest requests have no answer" }
  else
    return nil
  end
  if compare_streak(record, others, run.settled) == "better" then
    local reason = ("%d requests in a row failed while other channels worked"):format(run.failed)
    return { rule = "streak", reason = reason, eject = true }
  end
  local comparison = compare_streak(record, others, #record.streak.groups)
  verdict.own_fault = comparison == "better" or comparison == "unknown"
  verdict.wants_trial = not comparison or (comparison == "alike" and run.failed == run.sent)
  return verdict
end

--- The channel works, but loses too many requests, as errors or as requests that never come back.
---@param record switchback.live.Record
---@param others switchback.live.Record[]
---@return switchback.live.Verdict?
local function judge_rate(record, others)
  local trouble = record.trouble
  local is_proven = trouble.level - trouble.overdue >= EJECT_LEVEL
  if not is_proven and (trouble.level < PAUSE_LEVEL or trouble.overdue == 0) then
    return nil
  end
  local suspicion = {
    from_ms = trouble.from_ms,
    to_ms = trouble.to_ms,
    rate = (trouble.failed + trouble.overdue) / trouble.sent,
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
  local reason = ("%d of %d requests failed while other channels worked"):format(trouble.failed, trouble.sent)
  return { rule = "rate", reason = reason, eject = true }
end

--- Whether there is enough against the channel for any rule to look at it. Most of the time there is not.
---@param record switchback.live.Record
---@return boolean
function rules.is_suspect(record)
  return record.streak.groups[1] ~= nil or record.trouble.level >= PAUSE_LEVEL
end

---@param record switchback.live.Record
---@param others switchback.live.Record[] the serving peers, in the same lane
---@param now_ms number
---@return switchback.live.Verdict?
function rules.judge(record, others, now_ms)
  local by_streak = judge_streak(record, others, now_ms)
  if by_streak and by_streak.eject then
    return by_streak
  end
  local by_rate = judge_rate(record, others)
  return by_rate and by_rate.eject and by_rate or by_streak or by_rate
end

return rules
