-- Carries out a request's plan. The gateway answers by itself, or sends with its own client and answers, or lets the
-- request fall through to proxy_pass and follows it from nginx's later phases.

local Contexts = require("switchback.request.context")
local Proxy = require("switchback.upstream.proxy")
local access_log = require("switchback.admin.access_log")
local incoming = require("switchback.request.incoming")
local log = require("switchback.log")
local own_answer = require("switchback.reply.own_answer")
local problem = require("switchback.reply.problem")
local reply = require("switchback.reply")

---@class Front
---@field private max_body_bytes integer
---@field private own_answer table?
---@field private stickiness Stickiness
---@field private decider Decider
---@field private dispatcher Dispatcher
---@field private guard Guard
---@field private tallies Tallies
---@field private observer Observer
---@field private endpoints AdminEndpoints
---@field private cors Cors
---@field private drain Drain
---@field private contexts Contexts
---@field private errors Counter
local Front = {}
Front.__index = Front

---@param deps { settings: table, metrics: Metrics, decider: Decider, dispatcher: Dispatcher, guard: Guard, stickiness: Stickiness, tallies: Tallies, observer: Observer, endpoints: AdminEndpoints, cors: Cors, drain: Drain }
---@return Front
function Front.new(deps)
  return setmetatable({
    max_body_bytes = deps.settings.gateway.max_body_bytes,
    own_answer = deps.settings.gateway.own_answer,
    stickiness = deps.stickiness,
    decider = deps.decider,
    dispatcher = deps.dispatcher,
    guard = deps.guard,
    tallies = deps.tallies,
    observer = deps.observer,
    endpoints = deps.endpoints,
    cors = deps.cors,
    drain = deps.drain,
    contexts = Contexts.new(function()
      local dispatch = deps.dispatcher:new_dispatch()
      return {
        request = incoming.new_request(deps.settings.gateway.max_body_bytes),
        spare_plan = {},
        dispatch = dispatch,
        proxy = Proxy.new(dispatch),
        started_s = 0,
        is_proxied = false,
        is_for_service = false,
        is_awaited = false,
      }
    end),
    errors = deps.metrics:counter(
      "switchback_gateway_errors_total",
      "Errors that the gateway itself answered with.",
      { "code" }
    ),
  }, Front)
end

---@private
---@param ctx Context
---@param answer Answer
---@param is_backends? boolean whether the backend has just given this answer
function Front:write_head(ctx, answer, is_backends)
  ctx.is_proxied, ctx.code = false, answer.code
  ctx.channel = answer.headers["X-Payment-Channel"] --[[@as string?]]
  if answer.code then
    self.errors:add(1, answer.code)
    if self.own_answer and ctx.is_for_service then
      own_answer.apply(self.own_answer, answer)
    end
  end
  incoming.drop_preconditions(ctx.request)
  reply.head(answer)
  self.cors:allow(not is_backends)
end

---Ends the request.
---@private
---@param ctx Context
---@param answer Answer
---@param is_backends? boolean
function Front:answer(ctx, answer, is_backends)
  self:write_head(ctx, answer, is_backends)
  reply.body(answer)
  return ngx.exit(ngx.HTTP_OK)
end

---The client is answered at the deadline, and the backend is heard out.
---@private
---@param ctx Context
---@param answer Answer
function Front:answer_and_listen(ctx, answer)
  self:write_head(ctx, answer)
  reply.body_and_part(answer)
  self.drain:set(ctx, false)
  self.guard:record_late_answer(ctx.dispatch)
  return ngx.exit(ngx.HTTP_OK)
end

---@private
---@param ctx Context
---@param channel string?
---@param location string? where proxy_pass is, if not in the present location
function Front:proxy(ctx, channel, location)
  ctx.is_proxied = true
  local answer = ctx.proxy:start(channel)
  if answer then
    return self:answer(ctx, answer)
  elseif location then
    return ngx.exec(location)
  end
end

---@private
---@param ctx Context
---@param plan RequestPlan one that is neither refused nor streamed
---@param location string?
function Front:enforce(ctx, plan, location)
  local request, dispatch = ctx.request, ctx.dispatch
  local answer, channel
  if plan.intent then
    answer, ctx.outcome = self.guard:send(request, plan.intent, dispatch)
    self.observer:note_enforced(dispatch)
    if dispatch.silent then
      return self:answer_and_listen(ctx, answer)
    end
    return self:answer(ctx, answer, not ctx.outcome and dispatch.is_answered)
  elseif plan.kind == "follow" then
    channel, answer = self.guard:channel_of(plan.followed)
  elseif plan.named and self.stickiness:was_observed(plan.named, request.path) then
    dispatch:leave_to_service()
  else
    self.guard:note_unguarded(request, plan)
    channel = dispatch:choose()
    if not channel then
      answer = problem.no_channel()
      self.tallies:note_turned_away(dispatch)
    end
  end
  if answer then
    return self:answer(ctx, answer)
  elseif dispatch:needs_own_client() then
    return self:answer(ctx, dispatch:run(channel), dispatch.is_answered)
  end
  return self:proxy(ctx, channel, location)
end

---Remembers what is passed with no channel, so that a retry under `enforce` is left to the service too.
---@private
---@param ctx Context
---@param plan RequestPlan
function Front:observe(ctx, plan)
  local path, prediction = ctx.request.path, self.observer:rehearse(ctx.request, plan)
  ctx.outcome, ctx.prediction = "observed", prediction
  if plan.intent and plan.kind == "guard" then
    self.guard:note_observed(plan.intent, plan.route.action ~= "pay" and plan.intent.order and path or nil)
  end
  local name = plan.named or prediction.likely
  if name then
    self.guard:note_observed(name, path)
    self.stickiness:note_observed(name, path)
  end
end

---@private
---@param is_body_read boolean
function Front:admit(is_body_read)
  local ctx = self.contexts:open()
  local request = ctx.request
  incoming.read(request, is_body_read)
  -- Finding the route may take the body, which may be too large.
  ctx.is_for_service = true
  local plan = self.decider:decide(request, ctx.spare_plan)
  local refusal = plan.route.mode == "enforce" and plan.refusal
  ctx.is_for_service = plan.route.action ~= "pass"
  if not incoming.drop_disguised_headers(request) then
    return ngx.exit(ngx.HTTP_BAD_REQUEST)
  end
  if not plan.is_streamed then
    -- An attempt may have to be made again, and a slow sender must not use up the deadline.
    request:load()
  end
  ctx.plan = plan
  self.drain:set(ctx, true)
  ctx.dispatch:begin(request, plan)
  if refusal then
    self.guard:note_refusal(plan)
    -- nginx knows how to turn away a body that it will not read.
    return refusal.status == 413 and request.is_too_large and ngx.exit(413) or self:answer(ctx, refusal)
  elseif not plan.is_streamed then
    return self:enforce(ctx, plan, is_body_read and "@switchback_proxy" or nil)
  elseif plan.route.mode == "observe" then
    self:observe(ctx, plan)
  end
  return self:proxy(ctx, nil, "@switchback_stream")
end

function Front:access()
  return self:admit(false)
end

---Starts over, now that nginx has read a body of unknown length.
function Front:body_read()
  if ngx.var.uri:find("^/_switchback/") then
    return self:endpoint(true)
  end
  return self:admit(true)
end

---After a jump to another of the locations with proxy_pass.
function Front:resume()
  local ctx = self.contexts:get()
  if not (ctx and ctx.is_proxied) then
    return ngx.exit(ngx.HTTP_INTERNAL_SERVER_ERROR)
  end
  local answer = ctx.proxy:resume()
  if answer then
    return self:answer(ctx, answer)
  end
end

function Front:balance()
  assert(self.contexts:get()).proxy:balance()
end

function Front:header_filter()
  local ctx = self.contexts:get()
  if not (ctx and ctx.is_proxied) then
    return
  end
  local exit, replacement = ctx.proxy:take_head()
  if exit then
    return ngx.exit(exit)
  elseif replacement then
    reply.clear_head()
    self:write_head(ctx, replacement)
    ctx.replacement = replacement.body
    return
  end
  ctx.channel = ctx.dispatch.channel
  if not ctx.plan.is_streamed then
    self.cors:allow(false)
  elseif Proxy.is_endless() then
    self.drain:set(ctx, false)
  end
end

---@return ngx.ERROR? error
function Front:body_filter()
  local ctx = self.contexts:get()
  if ctx and ctx.is_proxied and not ctx.proxy:take_piece() then
    return ngx.ERROR
  elseif ctx and ctx.replacement then
    ngx.arg[1], ngx.arg[2] = ctx.replacement, true
  end
end

function Front:log()
  local ctx = self.contexts:get()
  if not ctx then
    return access_log.write(nil)
  elseif ctx.is_proxied then
    ctx.proxy:finish()
  end
  if ctx.prediction then
    self.observer:count(ctx.prediction, ctx.dispatch)
  elseif ctx.plan then
    self.tallies:note_ended(ctx.dispatch, ctx.started_s)
  end
  access_log.write(ctx)
  self.drain:set(ctx, false)
  self.contexts:close(ctx)
end

---Everything under /_switchback/.
---@param is_body_read? boolean
function Front:endpoint(is_body_read)
  local ctx = self.contexts:open()
  incoming.read(ctx.request, is_body_read)
  if ctx.request.is_too_large then
    return ngx.exit(413)
  end
  ctx.request:load()
  self.drain:set(ctx, true)
  return self:answer(ctx, self.endpoints:serve(ctx.request))
end

---Replaces nginx's HTML error pages.
function Front:nginx_error()
  local status, ctx = ngx.status, self.contexts:get() or self.contexts:open()
  if ctx.is_proxied then
    ctx.proxy:finish()
  end
  if status == 500 and log.is_due("500") then
    log.error(
      "a request failed with 500; if no Lua error is logged, see that nginx can write its temporary files"
    )
  end
  return self:answer(ctx, problem.of_nginx(status, self.max_body_bytes))
end

return Front
