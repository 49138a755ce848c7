-- Observe mode: counts what enforcing would have done with a request that is forwarded as it came, and surveys the
-- writes for `switchback observed`.

local RefundRehearsal = require("switchback.observe.refund_rehearsal")
local Rehearsal = require("switchback.observe.rehearsal")
local Stickiness = require("switchback.choice.stickiness")
local Survey = require("switchback.observe.survey")
local log = require("switchback.log")
local spin_lock = require("switchback.spin_lock")
local writes = require("switchback.observe.writes")

local UNCLAIMED = { route = "routed", follow = "followed", pass = "passed", preflight = "passed" }
local CHOOSES = { routed = true, guarded = true, closed_first = true }
-- Always locked in this order, so that two workers never wait for each other.
local LOCKED_PARTS = { "key", "refund", "order" }

---@alias Digest fun(text: string): string keyed, so that a guessed value cannot be tried against it

---@class Prediction
---@field effect string as far as it is known before the answer
---@field channel string? the one that would have been named
---@field is_sent boolean? enforcing would have claimed or routed it
---@field likely PaymentName? what looks like the order of a write whose plan names none
---@field write Write? for the survey

---@class Observer
---@field private payments PaymentSettings
---@field private locks ngx.shared.DICT
---@field private digest Digest
---@field private chooser Chooser
---@field private live switchback.live.Live
---@field private guard Guard
---@field private rehearsal Rehearsal
---@field private refunds RefundRehearsal
---@field private observes_refunds boolean
---@field private stickiness Stickiness
---@field private survey Survey
---@field private effects Counter
---@field private writes Counter
local Observer = {}
Observer.__index = Observer

---@param deps { settings: table, routes: Routes, dict: table, locks: ngx.shared.DICT, survey_facts: Facts, metrics: Metrics, chooser: Chooser, live: switchback.live.Live, guard: Guard }
---@return Observer
function Observer.new(deps)
  local function digest(text)
    return ngx.sha1_bin(deps.settings.admin.token_sha256 .. text)
  end
  local rehearsal, observes_refunds = Rehearsal.new(deps.dict, digest), false
  for _, route in ipairs(deps.routes.all) do
    observes_refunds = observes_refunds or route.action == "refund" and route.mode == "observe"
  end
  return setmetatable({
    payments = deps.settings.payments,
    locks = deps.locks,
    digest = digest,
    chooser = deps.chooser,
    live = deps.live,
    guard = deps.guard,
    rehearsal = rehearsal,
    refunds = RefundRehearsal.new(deps.dict, digest, rehearsal),
    observes_refunds = observes_refunds,
    stickiness = Stickiness.new(deps.dict, deps.locks),
    survey = Survey.new(deps.dict, digest, deps.survey_facts),
    effects = deps.metrics:counter(
      "switchback_observed_total",
      "Observed requests, by what enforcing would have done.",
      { "route", "effect", "channel" }
    ),
    writes = deps.metrics:counter(
      "switchback_observed_writes_total",
      "Observed writes, by whether they had a key, only an order, or nothing.",
      { "route", "named_by" }
    ),
  }, Observer)
end

---A fault in looking must not cost the request.
---@generic T
---@param step fun(...): T
---@return T?
local function safely(step, ...)
  local ok, result = pcall(step, ...)
  if not ok and log.is_due("survey") then
    log.error("a write was left out of the survey: " .. tostring(result))
  end
  return ok and result or nil
end

---The guard judges and records in one step of Redis. Here, other workers wait for the same key or order.
---@private
---@generic T
---@param intent PaymentIntent?
---@param step fun(...): T must not yield
---@return T
function Observer:exclusively(intent, step, ...)
  if not intent then
    return step(...)
  end
  local names = {}
  for _, part in ipairs(LOCKED_PARTS) do
    if intent[part] then
      names[#names + 1] = self.digest(part .. "\n" .. intent[part])
      spin_lock.take(self.locks, names[#names])
    end
  end
  local result = step(...)
  for _, name in ipairs(names) do
    spin_lock.release(self.locks, name)
  end
  return result
end

---@private
---@param intent PaymentIntent one that enforcing would have sent
---@param channel string? only a refund may have none
---@param state PaymentState
function Observer:record(intent, channel, state)
  if intent.kind then
    return self.refunds:record(intent --[[@as RefundIntent]], channel, state)
  end
  ---@cast channel string
  self.rehearsal:record(intent, channel, state)
  if self.observes_refunds and intent.order then
    self.refunds:note_payment(intent, channel, state)
  end
end

---Refunds may still be observed where payments are guarded already.
---@param dispatch Dispatch a guarded one that has ended
function Observer:note_enforced(dispatch)
  local intent, channel, payment = dispatch.plan.intent, dispatch.channel, dispatch.payment
  if self.observes_refunds and channel and payment and intent and intent.order and not intent.kind then
    local state = payment == "NOT_SENT" and "RELEASED" or payment
    self:exclusively(intent, self.refunds.note_payment, self.refunds, intent, channel, state)
  end
end

---@private
---@param plan RequestPlan
---@return Prediction
function Observer:predict_refund(plan)
  if plan.refusal then
    return { effect = plan.refusal.code }
  end
  local intent = plan.intent --[[@as RefundIntent]]
  local effect, is_sent, channel = self.refunds:judge(intent, plan)
  if is_sent then
    self:record(intent, channel, "IN_FLIGHT")
  end
  return { effect = effect, channel = channel, is_sent = is_sent }
end

---@private
---@param request Request
---@param plan RequestPlan
---@return Prediction
function Observer:predict(request, plan)
  if plan.kind == "refund" then
    return self:predict_refund(plan)
  end
  local route, intent = plan.route, plan.intent
  if intent then
    self.guard:note_payment_path(request.path)
  end
  local effect = plan.refusal and plan.refusal.code
    or intent and self.rehearsal:judge(intent, route)
    or UNCLAIMED[plan.kind]
  if not CHOOSES[effect] then
    return { effect = effect }
  end
  self.guard:note_unguarded(request, plan)
  local function choose(last)
    effect = last and "kept" or effect
    return last or self.chooser:rehearse(route, self.live:lane(route, request))
  end
  local channel
  if plan.named then
    channel = self.stickiness:take(Stickiness.slot(plan.named), route, choose)
  else
    channel = choose(nil)
  end
  if channel and intent then
    self:record(intent, channel, "IN_FLIGHT")
  end
  return { effect = channel and effect or "no_channel", channel = channel, is_sent = channel ~= nil }
end

---@private
---@param request Request
---@param plan RequestPlan
---@param prediction Prediction
---@return Write
function Observer:look_at(request, plan, prediction)
  local payments, name = self.payments, plan.intent or plan.named or plan.followed or {}
  local fields, order_field =
    writes.fields(request), plan.route.own_fields.order_field or payments.order_field
  local order = writes.order(request.path, fields or {}, name.order, order_field)
  -- A plan that passes or refuses a request does not say what the request had.
  local in_header = request:header(payments.key_header)
  local in_field = fields and payments.key_field and request:field(payments.key_field)
  local has_key = name.key or in_header or in_field
  local has_order = name.order or order and order.name == order_field
  return {
    method = request.method,
    path = request.path,
    fields = fields,
    order = order,
    identity = payments.identity_header and (request:header(payments.identity_header)),
    named_by = has_key and "key" or has_order and "order" or "nothing",
    is_named = name.order ~= nil,
    is_refund = plan.kind == "refund",
    has_own_key = (in_header or in_field and in_field ~= (order and order.value)) and true or false,
    is_routed = plan.kind ~= "pass",
    effect = prediction.effect,
    channel = prediction.channel,
  }
end

---@param request Request
---@param plan RequestPlan
---@return Prediction
function Observer:rehearse(request, plan)
  local prediction = self:exclusively(plan.intent, self.predict, self, request, plan)
  if not request:is_read() and request.method ~= "OPTIONS" then
    local write = safely(self.look_at, self, request, plan, prediction)
    prediction.write = write
    if write and write.order and not (write.is_named or write.is_refund) then
      prediction.likely = { order = write.order.value, identity = write.identity }
    end
  end
  return prediction
end

---@param prediction Prediction
---@param dispatch Dispatch one that has ended
function Observer:count(prediction, dispatch)
  local plan, payment = dispatch.plan, dispatch.payment or "UNKNOWN"
  local effect, channel, write = prediction.effect, prediction.channel, prediction.write
  local is_sent = prediction.is_sent
  if is_sent and dispatch:would_be_late(channel) then
    effect, payment = "timed_out", "UNKNOWN"
  elseif is_sent and payment == "NOT_SENT" then
    effect = plan.kind == "refund" and "refund_not_sent" or effect == "kept" and effect or "failed_over"
    payment = "RELEASED"
  elseif is_sent and payment == "UNKNOWN" then
    effect = "unconfirmed"
  end
  if is_sent and plan.intent then
    self:exclusively(plan.intent, self.record, self, plan.intent, channel, payment)
  end
  self.effects:add(1, plan.route.name, effect, channel)
  if write then
    write.answer = dispatch.seen_answer
    self.writes:add(1, plan.route.name, write.named_by)
    safely(self.survey.count, self.survey, write)
  end
  dispatch.seen_answer = nil
end

return Observer
