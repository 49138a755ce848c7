-- A refund's way through the guard. Redis names its channel and reserves its amount; this fetches what Redis cannot know.

local answers = require("switchback.guard.answers")
local cjson = require("cjson")
local problem = require("switchback.reply.problem")
local transitions = require("switchback.guard.transitions")

local RESULTS = { "forwarded", "order_never_seen", "exceeds", "unavailable" }

---@class Refunding
---@field private sender Sender
---@field private inquirer Inquirer
---@field private tallies Tallies
---@field private results Counter
local Refunding = {}
Refunding.__index = Refunding

---@param deps { metrics: Metrics, sender: Sender, inquirer: Inquirer, tallies: Tallies }
---@return Refunding
function Refunding.new(deps)
  local results = deps.metrics:counter(
    "switchback_refund_requests_total",
    "Guarded refunds, by what the guard did with them.",
    { "result" }
  )
  for _, result in ipairs(RESULTS) do
    results:add(0, result)
  end
  return setmetatable({
    sender = deps.sender,
    inquirer = deps.inquirer,
    tallies = deps.tallies,
    results = results,
  }, Refunding)
end

function Refunding:note_refusal()
  self.results:add(1, "bad_request")
end

---@param payment PaymentRecord
---@return Answer
local function order_not_paid(payment)
  local detail = ("this order is not paid: its payment is %s; the refund was not forwarded"):format(
    payment.state
  )
  local headers = { ["Retry-After"] = answers.retry_after_s(payment.state) }
  return problem.answer(409, "order_not_paid", detail, headers, { order_status = payment.state })
end

---@param refundable string
---@return Answer
local function exceeds(refundable)
  local detail = ("this order has %s left to refund, in minor units; the refund was not forwarded"):format(
    refundable
  )
  local answer = problem.answer(422, "refund_exceeds_payment", detail)
  answer.body = answers.with_amount(answer.body, "refundable", refundable)
  return answer
end

---@param other PaymentRecord another refund
---@param code string
---@param detail string with a place for its state
---@return Answer
local function held_up_by(other, code, detail)
  local state = transitions.in_conflict(other) and "UNKNOWN" or other.state
  local headers = { ["Retry-After"] = answers.retry_after_s(state) }
  return problem.answer(409, code, detail:format(state), headers, { refund_status = state })
end

---@private
---@param intent RefundIntent
---@param dispatch Dispatch
---@return Answer answer, string result
function Refunding:claim_and_send(intent, dispatch)
  local sender = self.sender
  intent.may_be_open = not self.inquirer.can_query_any or nil
  local verdict, subject, stored = sender:claim(intent, nil, dispatch)
  if verdict == "order_open" then
    -- Half the time is kept for the refund. Only a word that the order is not paid may block it.
    intent.may_be_open = not self.inquirer:finds_unpaid(subject, dispatch:time_left_ms() / 2)
    intent.recalled = nil
    verdict, subject, stored = sender:claim(intent, nil, dispatch)
  end
  if verdict == "other_currency" then
    local reader = dispatch.plan.reader --[[@as RefundReader]]
    local refusal = reader:take_currency(intent, subject)
    if refusal then
      return refusal, refusal.status == 400 and "bad_request" or verdict
    end
    verdict, subject, stored = sender:claim(intent, nil, dispatch)
  end

  if verdict == "claimed" then
    local channel = transitions.channel_of(cjson.decode(subject.record))
    return sender:forward(subject, channel, dispatch), channel and "forwarded" or "order_never_seen"
  end
  self.tallies:note_stopped(intent, verdict, subject)
  if verdict == "order_open" or verdict == "order_not_paid" then
    return order_not_paid(subject), "order_not_paid"
  elseif verdict == "exceeds" then
    return exceeds(subject.refundable), verdict
  elseif verdict == "too_many" then
    local detail = ("this order has %d refunds, which is the limit; the refund was not forwarded"):format(
      subject.most
    )
    return problem.answer(422, "too_many_refunds", detail), verdict
  elseif verdict == "order_locked" then
    local detail = "this number has a refund under another key that is %s, do not refund again"
    return held_up_by(subject, "refund_locked", detail), "number_locked"
  elseif verdict == "rest_unknown" then
    local detail =
      "what is left of this order is not known while another refund is %s; name an amount, or wait"
    return held_up_by(subject, verdict, detail), verdict
  end
  return sender:refuse(intent, verdict, subject, stored)
end

---@param intent RefundIntent
---@param dispatch Dispatch
---@return Answer answer
---@return string? why it was not forwarded
function Refunding:refund(intent, dispatch)
  local answer, result = self:claim_and_send(intent, dispatch)
  self.results:add(1, result)
  return answer, dispatch.attempts == 0 and result or nil
end

return Refunding
