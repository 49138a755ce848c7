-- The double-charge guard. A payment is claimed in Redis before it is sent, and its result is
-- recorded before the client hears it, so a retry meets the right state however soon it comes.

local Endpoints = require("switchback.guard.endpoints")
local Finder = require("switchback.guard.finder")
local Inquirer = require("switchback.guard.inquirer")
local Observed = require("switchback.guard.observed")
local Reader = require("switchback.request.payment")
local Refunding = require("switchback.guard.refunding")
local Sender = require("switchback.guard.sender")
local answers = require("switchback.guard.answers")
local daemon = require("switchback.upstream.daemon")
local layout = require("switchback.guard.layout")
local problem = require("switchback.reply.problem")
local transitions = require("switchback.guard.transitions")

local KIND = transitions.KIND
local MAX_PAYMENT_PATHS = 256

-- A payment in flight may since have been pinned elsewhere, and a closed one paid again.
local PINNED_FOR_GOOD = { unconfirmed = true, payable = true, paid = true }

---@class Guard
---@field private refunding Refunding
---@field private sender Sender
---@field private deps table
---@field private attempts Attempts
---@field private finder PaymentFinder
---@field private inquirer Inquirer
---@field private observed ObservedPayments
---@field private tallies Tallies
---@field private endpoints GuardEndpoints
---@field private payment_paths table<string, true> where this worker has seen guarded payments
---@field private payment_path_count integer
---@field private results table
---@field private unguarded table
local Guard = {}
Guard.__index = Guard

---@param deps { settings: table, dict: table, metrics: table, redis: RedisClient, tallies: Tallies }
---@return Guard
function Guard.new(deps)
  local reader, finder = Reader.new(deps.settings.payments), nil
  local attempts = layout.attempts(deps, function(name)
    return assert(finder):recall(name)
  end)
  finder = Finder.new({ settings = deps.settings, attempts = attempts, daemon = daemon })
  local inquirer = Inquirer.new({ settings = deps.settings, daemon = daemon })
  ---@type table
  local parts = setmetatable(
    { reader = reader, attempts = attempts, finder = finder, inquirer = inquirer, daemon = daemon },
    { __index = deps }
  )
  parts.sender = Sender.new(parts)
  return setmetatable({
    refunding = Refunding.new(parts),
    sender = parts.sender,
    deps = deps,
    attempts = attempts,
    finder = finder,
    inquirer = inquirer,
    observed = Observed.new(deps.redis),
    tallies = deps.tallies,
    endpoints = Endpoints.new(parts),
    payment_paths = {},
    payment_path_count = 0,
    results = deps.metrics:counter(
      "switchback_guard_requests_total",
      "Guarded requests, by what the guard did with them.",
      { "result" }
    ),
    unguarded = deps.metrics:counter(
      "switchback_guard_unguarded_total",
      "Requests without a key on a path that also takes guarded payments.",
      { "route" }
    ),
  }, Guard)
end

function Guard:start()
  if ngx.worker.id() == 0 then
    layout.take_over_logs(self.deps)
  end
  self.attempts:start()
end

---@param request Request one that is routed without the guard
---@param plan RequestPlan
function Guard:note_unguarded(request, plan)
  if self.payment_paths[request.path] and plan.kind == "route" and not request:is_read() then
    self.unguarded:add(1, plan.route.name)
  end
end

---@param plan RequestPlan one that is refused
function Guard:note_refusal(plan)
  if plan.kind == "guard" then
    self.results:add(1, "bad_request")
  elseif plan.kind == "refund" then
    self.refunding:note_refusal()
  end
end

---@param path string
function Guard:note_payment_path(path)
  if not self.payment_paths[path] and self.payment_path_count < MAX_PAYMENT_PATHS then
    self.payment_paths[path], self.payment_path_count = true, self.payment_path_count + 1
  end
end

---The customer has left one wallet's code for a route that cannot use that channel.
---@private
---@param holder PaymentRecord
---@param route Route
---@return boolean
function Guard:is_change_of_wallet(holder, route)
  return not route.has_channel[holder.channel]
    and KIND[holder.state] == "payable"
    and not transitions.in_conflict(holder)
    and self.inquirer:can_close(holder)
end

---@private
---@param intent PaymentIntent
---@param dispatch Dispatch
---@return Answer answer, string result
function Guard:claim_and_send(intent, dispatch)
  local sender, channel, route = self.sender, dispatch:choose(), dispatch.plan.route
  intent.asks_declines = intent.order and route.channels[2] and true
  local verdict, subject, stored = sender:claim(intent, channel, dispatch)
  -- Without a channel to go to, the customer keeps the code that can still be paid.
  if
    verdict == "order_locked"
    and channel
    and not intent.key
    and self:is_change_of_wallet(subject, route)
  then
    -- Half the time is kept for the new attempt. Whatever the close says, Redis judges whether it may follow.
    self.inquirer:close(subject, dispatch:time_left_ms() / 2)
    intent.recalled = nil
    verdict, subject, stored = sender:claim(intent, channel, dispatch)
  end
  if verdict == "declined" then
    channel = dispatch:choose_again(channel --[[@as string]], subject --[[@as table<string, true>]])
    intent.asks_declines = nil
    verdict, subject, stored = sender:claim(intent, channel, dispatch)
  end
  if verdict == "claimed" then
    return sender:forward(subject --[[@as Attempt]], channel, dispatch), "forwarded"
  elseif verdict == "observed" then
    dispatch:leave_to_service()
    return dispatch:run(nil), "observed_before"
  end
  ---@cast subject PaymentRecord
  self.tallies:note_stopped(intent, verdict, subject)
  if verdict == "order_locked" then
    return answers.order_locked(subject, not intent.key), verdict
  elseif verdict == "no_channel" then
    self.tallies:note_turned_away(dispatch)
    return problem.no_channel(), verdict
  end
  return sender:refuse(intent, verdict, subject, stored)
end

---@param request Request
---@param intent PaymentIntent
---@param dispatch Dispatch
---@return Answer answer
---@return string? why it was not forwarded
function Guard:send(request, intent, dispatch)
  if intent.kind then
    return self.refunding:refund(intent --[[@as RefundIntent]], dispatch)
  end
  self:note_payment_path(request.path)
  local answer, result = self:claim_and_send(intent, dispatch)
  self.results:add(1, result)
  return answer, dispatch.attempts == 0 and result ~= "forwarded" and result or nil
end

---@param dispatch Dispatch one that is `silent`, and whose client has been answered
function Guard:record_late_answer(dispatch)
  self.sender:record_late_answer(dispatch)
end

---For observe mode. It does not wait for Redis.
---@param name PaymentName
---@param path? string the only one on which it counts
function Guard:note_observed(name, path)
  self.observed:note(name, path)
end

---For `follow`.
---@param wanted PaymentName?
---@return string? channel nil when no channel holds the payment
---@return Answer? refusal
function Guard:channel_of(wanted)
  local found = wanted and self.finder:find(wanted, PINNED_FOR_GOOD) or {}
  if found.silent == "redis" then
    return nil,
      answers.unavailable("the order's channel cannot be looked up now; this request was not forwarded")
  end
  local record = found.record
  return record and (record.state ~= "RELEASED" or found.in_conflict) and record.channel or nil
end

---@param request Request
---@return Answer?
function Guard:endpoint(request)
  return self.endpoints:serve(request)
end

return Guard
