-- Answers `switchback explain` with the decision and the chooser that serve real requests. Changes nothing.

local Request = require("switchback.request")
local cjson = require("cjson.safe")
local paths = require("switchback.request.paths")
local problem = require("switchback.reply.problem")

local MAX_FIELDS = 50

---@class Explainer
---@field private max_body_bytes integer
---@field private decider Decider
---@field private routes Routes
---@field private routing Routing
---@field private chooser Chooser
---@field private live switchback.live.Live
local Explainer = {}
Explainer.__index = Explainer

---@param deps { settings: table, routes: Routes, routing: Routing, chooser: Chooser, live: switchback.live.Live, decider: Decider }
---@return Explainer
function Explainer.new(deps)
  return setmetatable({
    max_body_bytes = deps.settings.gateway.max_body_bytes,
    decider = deps.decider,
    routes = deps.routes,
    routing = deps.routing,
    chooser = deps.chooser,
    live = deps.live,
  }, Explainer)
end

---@param status ChannelStatus
---@param plan TrafficPlan
---@param pause switchback.live.Pause?
---@param behind string[]?
---@return string
local function why(status, plan, pause, behind)
  local ratio = plan.share_ratios[status.name] or 1000
  if plan.is_last_resort and plan.shares[status.name] then
    return "last resort, as the route has no channel in rotation; " .. status.reason
  elseif behind and ratio > 1000 then
    return "approves less than " .. table.concat(behind, " and ")
  elseif ratio < 1000 then
    return "takes more than its weight, because it approves more"
  elseif plan.shares[status.name] then
    return "takes traffic"
  elseif plan.is_last_resort and pause then
    return status.reason .. "; " .. pause.reason
  elseif not status.alive then
    return status.reason
  elseif not status.serving then
    return "its weight is 0"
  end
  return pause and "paused by live traffic: " .. pause.reason
    or "standby: another channel has a better priority or fee"
end

---@private
---@param route Route
---@param lane string
---@param segment string?
---@return table[]
function Explainer:channels(route, lane, segment)
  local plan, cache = self.chooser:plan(route, lane, segment)
  local statuses, channels = self.routing:view().by_name, {}
  for index, name in ipairs(route.channels) do
    local learned = cache.rates and cache.rates[name] or {}
    channels[index] = {
      name = name,
      state = statuses[name].state,
      share = plan.shares[name] or 0,
      approval = route.prefer == "approval" and { rate = learned.rate, samples = learned.samples or 0 }
        or nil,
      why = self.chooser:is_full(name) and "at its max_rate"
        or why(statuses[name], plan, self.live:paused(lane)[name], learned.behind),
    }
  end
  return channels
end

---@private
---@param request Request
---@return table
function Explainer:explain(request)
  local plan, skipped = self.decider:decide(request), self.routes:skipped(request)
  local route, refusal = plan.route, plan.refusal
  local document = {
    route = route.name,
    action = route.action,
    mode = route.mode,
    guarded = plan.kind == "guard" or plan.kind == "refund",
    kind = plan.kind,
    lookalike = plan.is_lookalike or nil,
    skipped = skipped[1] and skipped,
    found = plan.intent or plan.followed or plan.named,
    fields = request:leaves(MAX_FIELDS),
  }
  if route.action == "route" or route.action == "pay" then
    local lane = self.live:lane(route, request)
    document.channels = self:channels(route, lane, plan.segment)
    document.prefer, document.segment_by, document.segment = route.prefer, route.segment_by, plan.segment
    local of_route, cache = self.chooser:plan(route, lane)
    document.is_segment_apart = plan.segment and cache.segments[plan.segment] ~= nil
    document.last_resort = of_route.is_last_resort or nil
    if plan.kind == "preflight" then
      document.channel = self.chooser:any(route, lane)
    elseif not refusal then
      document.channel = self.chooser:peek(route, lane, plan.segment)
      refusal = not document.channel and problem.no_channel() or nil
    end
  end
  document.refusal = refusal and cjson.decode(refusal.body)
  return document
end

---@param text string
---@param max_body_bytes integer
---@return Request?
---@return string? fault
local function described_request(text, max_body_bytes)
  local asked = cjson.decode(text)
  if type(asked) ~= "table" or type(asked.headers) ~= "table" then
    return nil
  end
  for _, member in ipairs({ "method", "target", "body_base64" }) do
    if type(asked[member]) ~= "string" then
      return nil
    end
  end
  for _, header in ipairs(asked.headers) do
    if type(header) ~= "table" or type(header.name) ~= "string" or type(header.value) ~= "string" then
      return nil
    end
  end
  local path = paths.normalise(asked.target)
  if not path then
    return nil, "nginx would refuse this path: it has a bad % escape, or climbs above /"
  elseif path:find("^/_switchback/") then
    return nil, "the gateway answers /_switchback/ itself; no route applies"
  end
  asked.path, asked.body = path, ngx.decode_base64(asked.body_base64)
  return asked.body and Request.of(asked, max_body_bytes), nil
end

---@param request Request whose body describes another
---@return Answer
function Explainer:serve(request)
  local described, fault = described_request(request:body(), self.max_body_bytes)
  if not described then
    return problem.answer(
      400,
      "malformed_body",
      fault or "expected method, target, headers and body_base64 as JSON"
    )
  end
  return {
    status = 200,
    headers = { ["Content-Type"] = "application/json" },
    body = cjson.encode(self:explain(described)),
  }
end

return Explainer
