-- The one decision about a request: its route, whether it is guarded, and whether it is refused. Enforcing, observe
-- mode and `explain` all start from it. It changes nothing, and reads nothing but the request.

local PaymentReader = require("switchback.request.payment")
local RefundReader = require("switchback.request.refund")
local problem = require("switchback.reply.problem")
local segment_of = require("switchback.request.segment")

---@alias PlanKind
---| "route" # to a chosen channel, and to the next after "not sent"
---| "guard" # the same, once it is claimed
---| "refund" # to the channel that took the money, once it is claimed
---| "follow" # to the channel that holds its order
---| "preflight" # an OPTIONS: to a channel's backend, and no evidence about that channel
---| "pass" # to gateway.backend, with no channel

---@class RequestPlan
---@field route Route
---@field kind PlanKind
---@field reader PaymentReader the route's
---@field is_streamed boolean it is passed on or observed, so nothing is held back either way
---@field is_lookalike boolean the route is not the one that the path matches as it stands
---@field refusal? Answer what enforcing answers at once
---@field intent? PaymentIntent of a guarded request that is not refused
---@field followed? PaymentName what a `follow` request names, if anything
---@field named? PaymentName the order of a write that is routed without the guard, if it can be read
---@field segment? string of a request whose route has `segment_by`

---@class Decider
---@field private routes Routes
---@field private readers table<Route, PaymentReader>
---@field private pays_and_refunds boolean it has routes for both
---@field private max_body_bytes integer
local Decider = {}
Decider.__index = Decider

---@param settings table
---@param routes Routes
---@return Decider
function Decider.new(settings, routes)
  local readers, actions = {}, {}
  for _, route in ipairs(routes.all) do
    actions[route.action] = true
    if route.action == "refund" then
      readers[route] = RefundReader.new(settings, route)
    else
      local own = setmetatable(route.own_fields, { __index = settings.payments })
      readers[route] = PaymentReader.new(own --[[@as PaymentSettings]], route.order_path)
    end
  end
  return setmetatable({
    routes = routes,
    readers = readers,
    pays_and_refunds = actions.pay and actions.refund or false,
    max_body_bytes = settings.gateway.max_body_bytes,
  }, Decider)
end

---@private
---@param route Route
---@param request Request
---@return boolean
function Decider:guards(route, request)
  if request.method == "OPTIONS" then
    return false
  elseif route.moves_money then
    -- A read moves money only where the route asks for its method by name.
    return not request:is_read() or route.methods ~= nil
  elseif route.action ~= "route" or request:is_read() then
    return false
  end
  if route.reads_uploads then
    request:read_uploads()
  end
  -- A bad key counts as a key, so that it is refused.
  local key, refusal = self.readers[route]:key(request)
  return (key or refusal) ~= nil
end

---@param route { mode: string, moves_money: boolean } one that guards the request
---@return integer
local function strictness(route)
  return (route.mode == "enforce" and 2 or 0) + (route.moves_money and 2 or 1)
end

local STRICTEST = strictness({ mode = "enforce", moves_money = true })

---Neither guard can stand in for the other: a payment would pass as the refund of an order never seen, and a refund
---would pass its cap as a payment.
---@private
---@param request Request
---@param first Route the one that the path matches as it stands
---@param chosen Route one that guards it
---@return boolean
function Decider:may_pay_or_refund(request, first, chosen)
  if not (self.pays_and_refunds and chosen.moves_money) then
    return false
  elseif first == chosen and (request.plain_path or request.target:match("^[^?]*")) == first.path then
    return false
  end
  local lookalikes = self.routes:lookalikes(request, first)
  for index = 1, #lookalikes do
    local route = lookalikes[index].route
    local is_rival = route.action ~= chosen.action and route.moves_money and route.mode == chosen.mode
    if is_rival and self:guards(route, request) then
      return true
    end
  end
  return false
end

---Of all the routes that the backend could take the request for, the one that guards it best.
---@private
---@param request Request
---@return Match match
---@return boolean is_guarded
---@return boolean is_lookalike
function Decider:strictest_match(request)
  local first = self.routes:match(request)
  local match, best = first, self:guards(first.route, request) and strictness(first.route) or 0
  if best < STRICTEST then
    local lookalikes = self.routes:lookalikes(request, first.route)
    for index = 1, #lookalikes do
      local route = lookalikes[index].route
      if strictness(route) > best and self:guards(route, request) then
        match, best = lookalikes[index], strictness(route)
      end
    end
  end
  local is_lookalike = match ~= first
  if best > 0 and self:may_pay_or_refund(request, first.route, match.route) then
    match =
      { route = match.route, unreadable = "whether this is a payment or a refund", why = "unclear_path" }
  end
  return match, best > 0, is_lookalike
end

---@param route Route
---@param request Request
---@return PlanKind
local function unguarded_kind(route, request)
  local follows = route.action == "follow" or route.action == "refund"
  if route.action == "pass" then
    return "pass"
  elseif request.method == "OPTIONS" then
    return follows and "pass" or "preflight"
  end
  return follows and "follow" or "route"
end

---@param request Request
---@param plan? table to be filled in, in place of a new one
---@return RequestPlan
function Decider:decide(request, plan)
  local match, is_guarded, is_lookalike = self:strictest_match(request)
  local route, reader, _ = match.route, self.readers[match.route], nil
  local kind = is_guarded and (route.action == "refund" and "refund" or "guard")
    or unguarded_kind(route, request)
  plan = plan or {}
  plan.route, plan.kind, plan.reader, plan.is_lookalike = route, kind, reader, is_lookalike
  plan.is_streamed = kind == "pass" or route.mode == "observe"
  plan.refusal, plan.intent, plan.followed, plan.named = nil, nil, nil, nil
  if route.reads_uploads then
    request:read_uploads()
  end
  if request.is_too_large and (kind ~= "pass" or match.why == "too_large") then
    plan.refusal = problem.too_large(self.max_body_bytes)
  elseif match.unreadable then
    plan.refusal = problem.unreadable(match.unreadable, match.why, self.max_body_bytes)
  elseif is_guarded then
    plan.intent, plan.refusal = reader:intent(request, route.action == "pay")
  elseif kind == "follow" and route.action == "refund" then
    plan.followed = reader:named_order(request)
  elseif kind == "follow" then
    plan.followed, plan.refusal = reader:followed(request)
  elseif kind == "route" and route.action == "pay" then
    _, plan.refusal = reader:required_key(request)
    -- Without a key, a read that names its order goes where that order went.
    plan.followed = plan.refusal and plan.refusal.code == "missing_key" and reader:named_order(request) or nil
    if plan.followed then
      plan.kind, plan.refusal = "follow", nil
    end
  elseif kind == "route" and not request:is_read() then
    plan.named = reader:named_order(request)
  end
  plan.segment = route.segment_by and not plan.refusal and segment_of(request, route.segment_by) or nil
  return plan
end

return Decider
