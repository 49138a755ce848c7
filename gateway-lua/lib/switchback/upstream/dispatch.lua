-- One request's way through the channels: one deadline, and a move to the next channel only after "not sent".
-- `run` sends with the gateway's own client. proxy.lua takes the same steps around proxy_pass.

local Instances = require("switchback.upstream.instances")
local Stickiness = require("switchback.choice.stickiness")
local exchange = require("switchback.upstream.exchange")
local headers = require("switchback.request.headers")
local incoming = require("switchback.request.incoming")
local inflate = require("switchback.request.inflate")
local problem = require("switchback.reply.problem")

-- A larger body takes several writes. When one of them fails, proxy_pass drops an answer that has already come.
local ONE_WRITE_BYTES = 64 * 1024
local MAX_INFLATED_BYTES = 1024 * 1024
local UNCHARGED = { NOT_SENT = true, RELEASED = true, FAILED = true }
local RESULTS = { SUCCEEDED = "approved", FAILED = "declined", PENDING = "open" }
local RETRY_RESULTS = { SUCCEEDED = "retry_approved", FAILED = "retry_declined", PENDING = "retry_open" }
local OUTCOMES = { success = "success", failure = "failure", ignore = "ignored" }

---@class Dispatch
---@field shared Dispatcher
---@field request Request
---@field plan RequestPlan
---@field deadline_ms number Unix time
---@field attempts integer
---@field diverted_from string? the channel whose turn it was, if that is held back
---@field share_ratio integer? of its first channel, where approval has shifted the shares
---@field left string[]? the channels from which it has failed over, in order
---@field is_routed boolean its attempts are evidence about their channels, and it can fail over
---@field channel string? this and all below are of the last attempt
---@field backends Backends
---@field attempt_deadline_ms number
---@field payment PaymentOutcome? nil while it is open
---@field outcome string? for the metrics and the access log
---@field reason string? for the timeline: the backend's status and whatever else decided `payment`, if it answered
---@field is_answered boolean whether the backend's answer is the one to give
---@field late_answer_for any the caller's own; if set, the next `run` leaves a connection open that is silent at the deadline
---@field silent AnswerReader? that connection
---@field private is_refund boolean a guarded one: it has one channel whatever its health, and is evidence about none
---@field private slot string? of its order, where that is remembered
---@field private is_stuck boolean its order may have been charged on its channel, so it cannot move
---@field private lane string
---@field private ticket number? while the attempt is evidence
---@field private instances Instances
---@field private started_s number
---@field private declined table<string, true>? the channels that have declined its order
---@field private tried table<string, boolean>?
local Dispatch = {}
Dispatch.__index = Dispatch

---@param shared Dispatcher
---@return Dispatch
function Dispatch.new(shared)
  return setmetatable({ shared = shared, instances = Instances.new(shared.live, shared.turns) }, Dispatch)
end

---@param request Request
---@param plan RequestPlan
function Dispatch:begin(request, plan)
  local shared, route = self.shared, plan.route
  self.request, self.plan, self.lane = request, plan, shared.live:lane(route, request)
  self.instances:begin(self.lane)
  self.deadline_ms = math.floor(ngx.now() * 1000 + (route.timeout_ms or shared.gateway.timeout_ms))
  self.is_routed = not plan.is_streamed and (plan.kind == "route" or plan.kind == "guard")
  self.is_refund = not plan.is_streamed and plan.kind == "refund"
  self.attempts, self.is_answered, self.is_stuck = 0, false, false
  self.channel, self.payment, self.outcome, self.reason, self.tried, self.slot = nil, nil, nil, nil, nil, nil
  self.diverted_from, self.share_ratio, self.left, self.declined = nil, nil, nil, nil
  self.late_answer_for, self.silent = nil, nil
  local name = self.is_routed and (plan.named or plan.intent)
  if name and name.order then
    self.slot = Stickiness.slot(name)
  end
end

---For a retry of what observe mode passed: it goes out with no channel, and is evidence about none.
function Dispatch:leave_to_service()
  self.is_routed, self.slot = false, nil
end

---@return string? channel
function Dispatch:choose()
  local chooser, route, lane = self.shared.chooser, self.plan.route, self.lane
  if self.plan.kind == "preflight" then
    return chooser:any(route, lane)
  elseif not self.plan.named then
    local channel, diverted_from, share_ratio = chooser:first(route, lane, self.plan.segment)
    self.diverted_from, self.share_ratio = diverted_from, share_ratio
    return channel
  end
  return self:choose_for_order()
end

---For a guarded request, once its claim has shown that its order was declined.
---@param chosen string by `choose`
---@param declined table<string, true>
---@return string channel one that has not declined it, if any serves
function Dispatch:choose_again(chosen, declined)
  local chooser, plan = self.shared.chooser, self.plan
  chooser:give_back_turn(self.lane)
  self.declined, self.share_ratio = declined, nil
  local should_leave = declined[chosen] or self.shared.live:paused(self.lane)[chosen]
  local other = should_leave and chooser:other_than(plan.route, self.lane, plan.segment, declined)
  self.diverted_from = not other and self.diverted_from or nil
  return other or chosen
end

---@return string? channel one that is out, to count the request against when `choose` has none
function Dispatch:absent_channel()
  return self.shared.chooser:absent(self.plan.route, self.lane)
end

---Apart from `choose`, because LuaJIT compiles no path through a function that has a closure.
---@private
---@return string? channel
function Dispatch:choose_for_order()
  local chooser, route, lane = self.shared.chooser, self.plan.route, self.lane
  local slot = self.slot --[[@as string]]
  local segment = self.plan.segment
  return self.shared.stickiness:take(slot, route, function(last, may_have_charged, declined)
    self.is_stuck, self.declined = may_have_charged == true, declined
    local other = declined and not may_have_charged and chooser:other_than(route, lane, segment, declined)
    if other then
      return other
    elseif last and (may_have_charged or chooser:takes_again(route, lane, last)) then
      return last
    end
    local channel, diverted_from = chooser:first(route, lane, segment)
    if last and chooser:keeps_out(route, lane, last) then
      diverted_from = channel ~= last and last or nil
    end
    self.diverted_from = diverted_from
    return channel
  end, self.request.path)
end

---@return boolean whether proxy_pass would get an unguarded request's answer wrong
function Dispatch:needs_own_client()
  return self.shared.outcomes.body_changes_the_reply
    or self.shared.meets_interim_answers
    or self.request.length > ONE_WRITE_BYTES
end

---@return number
function Dispatch:time_left_ms()
  return self.deadline_ms - ngx.now() * 1000
end

---@return boolean
function Dispatch:has_time()
  return self:time_left_ms() >= 1
end

---For an observed request that has just ended.
---@param name string? a channel; nil is gateway.backend
---@return boolean whether an attempt there would have met its deadline first
function Dispatch:would_be_late(name)
  local channel = self.shared.channels[name] or self.shared.default
  return not self:has_time() or (ngx.now() - self.started_s) * 1000 > channel.timeout_ms
end

---Starts an attempt.
---@param name string? the channel; nil is gateway.backend, with no channel header
function Dispatch:open(name)
  local shared, now_s = self.shared, ngx.now()
  -- A payment can outlive its channel's place in the configuration.
  local channel = shared.channels[name] or shared.default
  if self.is_routed and self.channel then
    shared.failovers:add(1, self.channel, name)
    self.left = self.left or {}
    table.insert(self.left, self.channel)
  end
  -- An order that cannot leave its channel would count against it again with each retry.
  local is_evidence = self.is_routed and not (self.is_stuck and shared.stickiness:has_failed(self.slot))
  self.ticket = is_evidence and shared.live:begin(self.lane, name --[[@as string]]) or nil
  if self.slot and self.plan.intent then
    -- The guard has chosen. A write for the order that is not guarded must follow.
    shared.stickiness:note(self.slot, name)
  end
  self.attempts, self.channel, self.backends = self.attempts + 1, name, channel.backends
  self.payment, self.reason, self.is_answered, self.started_s = nil, nil, false, now_s
  self.attempt_deadline_ms = math.min(self.deadline_ms, math.floor(now_s * 1000 + channel.timeout_ms))
end

---@param tls? boolean only one with or without TLS will do
---@return Peer? peer for the attempt; on a later call, in place of one that was not reached
function Dispatch:next_peer(tls)
  if self.backends:count() < 2 then
    return self.backends:next_peer(tls)
  end
  return self.instances:next(self.backends, tls, self.ticket and self.channel)
end

---Ends the attempt.
---@param health Health
---@param payment PaymentOutcome
function Dispatch:close(health, payment)
  local shared, channel = self.shared, self.channel --[[@as string]]
  self.payment, self.outcome = payment, payment == "NOT_SENT" and "not_sent" or OUTCOMES[health]
  if self.ticket then
    shared.live:finish(self.lane, channel, self.ticket, health)
    self.instances:finish(health)
  end
  if self.is_routed then
    shared.requests:add(1, channel, self.outcome)
    shared.latency:observe(ngx.now() - self.started_s, channel)
    local result = (self.declined and RETRY_RESULTS or RESULTS)[payment]
    if result and not (self.plan.intent or self.request:is_read()) then
      shared.unguarded_results:add(1, self.plan.route.name, channel, result)
    end
  end
  if self.slot and payment == "FAILED" then
    shared.stickiness:note_decline(self.slot, channel, self.request.path)
  elseif self.slot and UNCHARGED[payment] then
    shared.stickiness:clear(self.slot, channel)
  elseif self.slot and health == "failure" then
    shared.stickiness:note_failure(self.slot)
  end
end

---@param payment PaymentOutcome?
---@return boolean whether an attempt that ends so is followed by another, or else by 503
function Dispatch:moves_on(payment)
  return (self.is_routed or self.is_refund) and payment == "NOT_SENT" and not self.is_stuck
end

---@param payment PaymentOutcome?
---@return boolean whether the client is told so
function Dispatch:is_unconfirmed(payment)
  return payment == "UNKNOWN" and not self.plan.is_streamed
end

---@private
---@param answer Answer
---@return Answer
function Dispatch:label(answer)
  answer.headers["X-Payment-Channel"] = self.channel
  if self:is_unconfirmed(self.payment) then
    headers.set(answer.headers, "X-Payment-Status", "UNKNOWN")
  end
  return answer
end

---Ends an attempt that got no answer.
---@param was_sent boolean
---@param is_late boolean
---@return Answer
function Dispatch:fail(was_sent, is_late)
  if not was_sent then
    self.instances:finish("void")
  end
  self:close("failure", was_sent and "UNKNOWN" or "NOT_SENT")
  return self:label(problem.no_answer(was_sent, is_late, self.is_refund))
end

---@private
---@return string? channel
function Dispatch:untried_channel()
  local chooser, plan, tried = self.shared.chooser, self.plan, self.tried --[[@as table<string, true>]]
  return self.declined and chooser:other_than(plan.route, self.lane, plan.segment, self.declined, tried)
    or chooser:next(plan.route, self.lane, tried, plan.segment)
end

---@return string? channel one that has not been tried, while there is time
function Dispatch:next_channel()
  self.tried = self.tried or {}
  self.tried[self.channel] = true
  if not self:has_time() then
    return nil
  elseif not self.plan.named then
    return self:untried_channel()
  end
  -- Another request for the order may have gone out meanwhile.
  return self.shared.stickiness:take(
    self.slot --[[@as string]],
    self.plan.route,
    function(_, may_have_charged)
      return not may_have_charged and self:untried_channel() or nil
    end
  )
end

---@return Answer answer for a request that no channel took
function Dispatch:give_up()
  self.payment, self.is_answered = "RELEASED", false
  return self.is_refund and problem.refund_not_sent() or problem.no_channel()
end

---Some services compress without being asked to.
---@param answer Answer
local function make_readable(answer)
  local encoding = not answer.rest and headers.get(answer.headers, "content-encoding")
  local text = encoding and inflate(encoding, answer.body, MAX_INFLATED_BYTES)
  if text then
    answer.body = text
    headers.set(answer.headers, "Content-Encoding", nil)
  end
end

---@private
---@param channel string?
---@return Answer
function Dispatch:send(channel)
  local shared, request = self.shared, self.request
  local dropped = self.plan.intent and shared.dropped_if_guarded or shared.dropped
  self:open(channel)
  ---@type Message
  local message = {
    method = request.method,
    target = request.target,
    headers = incoming.spelled_headers(),
    dropped = dropped,
    added = ("%sX-Request-Deadline: %d\r\n%s"):format(
      channel and "X-Payment-Channel: " .. channel .. "\r\n" or "",
      self.attempt_deadline_ms,
      shared.gateway.forwarded_for and "X-Forwarded-For: " .. ngx.var.proxy_add_x_forwarded_for .. "\r\n"
        or ""
    ),
    body = request:body(),
    outlasts_deadline = self.late_answer_for ~= nil,
  }
  local answer, was_sent, is_late = exchange.send(self.backends, message, self.attempt_deadline_ms, self)
  if not answer then
    self.silent = message.silent
    return self:fail(was_sent == true, is_late == true)
  end
  self.is_answered = true
  local health, payment, reason = self:classify(answer, dropped)
  self.reason = "the backend answered " .. answer.status .. reason
  self:close(health, payment)
  return self:label(answer)
end

---@private
---@param answer Answer
---@param dropped table<string, boolean>
---@return Health health, PaymentOutcome payment, string reason
function Dispatch:classify(answer, dropped)
  if dropped["accept-encoding"] then
    make_readable(answer)
  end
  return self.shared.outcomes:classify(answer.status, headers.get, answer.headers, answer.body)
end

---Goes on reading from `silent`. The attempt has been counted as a failure, and stays one.
---@param wait_ms number
---@return Answer? answer
function Dispatch:await_late_answer(wait_ms)
  local answer = exchange.receive_late(self.silent --[[@as AnswerReader]], self.request.method, wait_ms)
  if answer then
    local _, payment, reason = self:classify(answer, self.shared.dropped_if_guarded)
    self.payment, self.is_answered = payment == "NOT_SENT" and "RELEASED" or payment, true
    self.reason = "after the deadline, the backend answered " .. answer.status .. reason
    return self:label(answer)
  end
end

---Sends with the gateway's own client. Afterwards `payment` is NOT_SENT only where nothing was claimed and there is no failover.
---@generic T
---@param channel string? the first to try
---@param repin? fun(subject: T, channel: string, reason: string?): any called before each later send, which a false result prevents
---@param subject? T
---@return Answer
function Dispatch:run(channel, repin, subject)
  while self:has_time() or not (self.is_routed or self.is_refund) do
    local answer = self:send(channel)
    if not self:moves_on(self.payment) then
      return answer
    end
    channel = self.is_routed and self:next_channel() or nil
    if not channel or (repin and not repin(subject, channel, self.reason)) then
      break
    end
  end
  return self:give_up()
end

return Dispatch
