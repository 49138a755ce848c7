-- Claims a payment or a refund in Redis, sends it, and records its result before the client hears it.

local answers = require("switchback.guard.answers")
local cjson = require("cjson")
local log = require("switchback.log")
local receipt = require("switchback.guard.receipt")
local stored_answer = require("switchback.guard.stored_answer")
local transitions = require("switchback.guard.transitions")

local KIND = transitions.KIND
-- A refusal takes one and a send two. The third is for an order that changed meanwhile.
local MAX_RECALLS = 3
-- A service's own timeouts end well within this.
local LATE_ANSWER_MS = 60000
-- Each holds two of a worker's connections.
local MOST_AWAITED = 512
local REPLAYABLE = { PENDING = true, SUCCEEDED = true, FAILED = true }
local HEALTH_OF_OUTCOME = { success = "success", failure = "failure", not_sent = "failure" }

---@class Sender
---@field private attempts Attempts
---@field private finder PaymentFinder
---@field private repin fun(attempt: Attempt, channel: string, reason: string?): boolean
---@field private awaited_count integer the late answers that are waited for
---@field private settings { payments: table, refunds: table }
local Sender = {}
Sender.__index = Sender

---@param deps { settings: table, attempts: Attempts, finder: PaymentFinder }
---@return Sender
function Sender.new(deps)
  return setmetatable({
    attempts = deps.attempts,
    finder = deps.finder,
    repin = function(attempt, channel, reason)
      return deps.attempts:pin(attempt, channel, reason)
    end,
    awaited_count = 0,
    settings = deps.settings,
  }, Sender)
end

---Redis keeps only a digest of a name that has left it, and judges those by the journal's records.
---@param intent PaymentIntent
---@param channel string? a payment's
---@param dispatch Dispatch
---@return string verdict, any subject, string? stored as `Attempts:claim` gives them
function Sender:claim(intent, channel, dispatch)
  intent.route, intent.path = dispatch.plan.route.id, dispatch.request.path
  intent.paid_lock_ms, intent.diverted_from = self.settings.payments.paid_lock_ms, dispatch.diverted_from
  intent.segment, intent.share_ratio = dispatch.plan.segment, dispatch.share_ratio
  for recalls = 0, MAX_RECALLS do
    local verdict, subject, stored = self.attempts:claim(intent, channel, dispatch:time_left_ms())
    if verdict ~= "recall" then
      return verdict, subject, stored
    end
    intent.recalled = recalls < MAX_RECALLS and self.finder:recall(intent) or nil
    if not intent.recalled then
      break
    end
    intent.recalled.question = subject --[[@as string]]
  end
  if log.is_due("recall") then
    log.warn("a request was refused: Redis may lack its key or order, and no daemon could read the journal")
  end
  return "unavailable"
end

---@private
---@param intent PaymentIntent
---@return string?
function Sender:reference_field(intent)
  return self.settings[intent.kind and "refunds" or "payments"].reference_field
end

---@private
---@param attempt Attempt
---@param answer Answer
---@param dispatch Dispatch
---@return string? record as `Attempts:finish` gives it
function Sender:record(attempt, answer, dispatch)
  local intent, is_answered = dispatch.plan.intent, dispatch.is_answered
  ---@cast intent PaymentIntent
  local state = dispatch.payment --[[@as PaymentState]]
  local ending = is_answered and receipt.read(answer, self:reference_field(intent)) or {}
  ---@cast ending Ending
  -- A refund is never closed.
  ending.expires_ms = not intent.kind and ending.expires_ms or nil
  ending.status, ending.channel = state, dispatch.channel
  ending.health = HEALTH_OF_OUTCOME[dispatch.outcome] or "ignore"
  ending.detail = is_answered and dispatch.reason
    or "the gateway answered " .. answer.status .. (dispatch.reason and " after " .. dispatch.reason or "")
  local stored = is_answered and REPLAYABLE[state] and stored_answer.encode(answer) or nil
  return self.attempts:finish(attempt, ending, stored)
end

---For a dispatch that is `silent`, once its client has been answered.
---@param dispatch Dispatch
function Sender:record_late_answer(dispatch)
  self.awaited_count = self.awaited_count + 1
  local answer = dispatch:await_late_answer(self.awaited_count <= MOST_AWAITED and LATE_ANSWER_MS or 0)
  self.awaited_count = self.awaited_count - 1
  if answer then
    self:record(dispatch.late_answer_for, answer, dispatch)
  end
end

---@param attempt Attempt
---@param channel string?
---@param dispatch Dispatch
---@return Answer
function Sender:forward(attempt, channel, dispatch)
  local intent = dispatch.plan.intent --[[@as PaymentIntent]]
  -- The answer has the only name by which anybody can be asked, so without it the order would stay locked.
  dispatch.late_answer_for = self:reference_field(intent) and attempt
  local answer = dispatch:run(channel, self.repin, attempt)
  local state, is_answered = dispatch.payment, dispatch.is_answered
  local json = self:record(attempt, answer, dispatch)

  local key, holder = intent.key, attempt.holder
  local record = json and KIND[state] == "unpaid" and cjson.decode(json)
  -- A callback or the lease got there first. The client must not take this for "not charged".
  if record and transitions.holds_order(record) then
    if key and KIND[record.state] ~= "unpaid" then
      return (answers.current(record))
    end
    holder = record
  end
  if holder then
    return key and holder.key == key and answers.conflict(holder) or answers.order_locked(holder, not key)
  elseif not is_answered then
    answer.headers["X-Payment-Status"] = state
  end
  return answer
end

---For the verdicts that payments and refunds share.
---@param intent PaymentIntent
---@param verdict string
---@param subject PaymentRecord
---@param stored string?
---@return Answer answer, string result
function Sender:refuse(intent, verdict, subject, stored)
  if verdict == "repeat" then
    return answers.current(subject, stored, not stored and self.finder:refunded(subject) or nil)
  elseif verdict == "left_open" then
    return answers.left_open(subject), "unknown"
  elseif verdict == "unexplained" then
    return answers.unexplained(intent), intent.kind and verdict or "order_locked"
  elseif verdict == "key_reused" then
    return answers.key_reused(subject), verdict
  elseif verdict == "conflict" then
    return answers.conflict(subject), verdict
  end
  local detail = "the payment guard is unavailable and this request was not forwarded; "
    .. (intent.key and "retry with the same key" or "try again")
  return answers.unavailable(detail), "unavailable"
end

return Sender
