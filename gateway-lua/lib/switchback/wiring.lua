-- Builds the gateway's parts from the rendered settings.

local Chooser = require("switchback.choice")
local Cors = require("switchback.reply.cors")
local Decider = require("switchback.request.decide")
local Dispatcher = require("switchback.upstream.dispatcher")
local Drain = require("switchback.admin.drain")
local Endpoints = require("switchback.admin.endpoints")
local Explainer = require("switchback.admin.explain")
local Facts = require("switchback.observe.facts")
local Front = require("switchback.front")
local Guard = require("switchback.guard")
local Live = require("switchback.live")
local Metrics = require("switchback.admin.metrics")
local Names = require("switchback.upstream.names")
local Observer = require("switchback.observe")
local Redis = require("switchback.redis.client")
local Routes = require("switchback.request.routes")
local Routing = require("switchback.routing")
local Stickiness = require("switchback.choice.stickiness")
local Tallies = require("switchback.tally")
local Turns = require("switchback.choice.turns")
local cjson = require("cjson")
local daemon = require("switchback.upstream.daemon")
local held_folder = require("switchback.routing.held_folder")
local lookup = require("switchback.upstream.lookup")
local read_file = require("switchback.read_file")

---@class Parts
---@field metrics Metrics
---@field names Names
---@field routing Routing
---@field live switchback.live.Live
---@field guard Guard
---@field tallies Tallies
---@field drain Drain
---@field front Front

---@param folder string where the files were rendered
---@return Parts
return function(folder)
  local settings, shared = cjson.decode((assert(read_file(folder .. "/settings.json")))), ngx.shared
  settings.state_dir = held_folder.open(settings.state_dir)
  local metrics = Metrics.new(shared.switchback_metrics)
  metrics:gauge("switchback_gateway_timers", "Timers of the worker that reports.", {}, function(emit)
    emit(ngx.timer.pending_count() + ngx.timer.running_count())
  end)

  -- Each part takes what it needs from those made before it.
  local parts = { settings = settings, metrics = metrics }
  local function with_dict(dict)
    return setmetatable({ dict = dict }, { __index = parts })
  end
  parts.names = Names.new(lookup.new(settings.gateway.resolvers))
  daemon.configure(settings.admin, parts.names)
  local group = settings.redis.sentinel or settings.redis.cluster
  for _, node in ipairs(group and group.nodes or { settings.redis }) do
    parts.names:watch(node.host)
  end
  parts.redis = Redis.new(parts)
  parts.routes = Routes.new(settings)
  parts.decider = Decider.new(settings, parts.routes)
  parts.survey_facts = Facts.new(shared.switchback_survey)
  parts.routing = Routing.new(with_dict(shared.switchback_routing))
  parts.live = Live.new(with_dict(shared.switchback_live))
  parts.turns = Turns.new(shared.switchback_traffic)
  parts.chooser = Chooser.new(with_dict(shared.switchback_traffic))
  parts.locks = shared.switchback_locks
  parts.stickiness = Stickiness.new(shared.switchback_orders, parts.locks)
  parts.tallies = Tallies.new(with_dict(shared.switchback_traffic))
  parts.guard = Guard.new(with_dict(shared.switchback_guard))
  parts.dispatcher = Dispatcher.new(parts)
  parts.observer = Observer.new(with_dict(shared.switchback_observe))
  parts.explainer = Explainer.new(parts)
  parts.cors = Cors.new(settings.gateway.allowed_origins)
  parts.endpoints = Endpoints.new(parts)
  parts.drain = Drain.new(settings.state_dir)
  parts.front = Front.new(parts)
  return parts
end
