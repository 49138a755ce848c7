-- What all of a worker's dispatches share: each channel's backends, the outcome rules and the counters.

local Backends = require("switchback.upstream.backends")
local Dispatch = require("switchback.upstream.dispatch")
local OutcomeRules = require("switchback.upstream.outcomes")

local LATENCY_BOUNDS_S = { 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30 }

---@class Dispatcher
---@field gateway table its settings
---@field outcomes OutcomeRules
---@field default { backends: Backends, timeout_ms: number } for a request with no channel
---@field channels table<string, { backends: Backends, timeout_ms: number }>
---@field dropped table<string, boolean> the client's headers that the own client leaves behind
---@field dropped_if_guarded table<string, boolean>
---@field meets_interim_answers? boolean proxy_pass has shown that it cannot skip a backend's 100 or 103
---@field chooser Chooser
---@field stickiness Stickiness
---@field live switchback.live.Live
---@field turns Turns
---@field requests Counter
---@field unguarded_results Counter
---@field failovers Counter
---@field latency Histogram
local Dispatcher = {}
Dispatcher.__index = Dispatcher

---@param deps { settings: table, names: Names, chooser: Chooser, stickiness: Stickiness, live: switchback.live.Live, turns: Turns, metrics: Metrics }
---@return Dispatcher
function Dispatcher.new(deps)
  local metrics, gateway, outcomes =
    deps.metrics, deps.settings.gateway, OutcomeRules.new(deps.settings.outcomes)
  local default = Backends.new(gateway.backends, gateway.upstream, gateway, deps.names)
  local self = setmetatable({
    gateway = gateway,
    outcomes = outcomes,
    default = { backends = default, timeout_ms = math.huge },
    channels = {},
    dropped = {
      host = gateway.host_header == "backend",
      ["x-forwarded-for"] = gateway.forwarded_for,
      -- A compressed answer would hide its fields from the outcome rules.
      ["accept-encoding"] = outcomes.reads_bodies,
    },
    chooser = deps.chooser,
    stickiness = deps.stickiness,
    live = deps.live,
    turns = deps.turns,
    requests = metrics:counter("switchback_requests_total", "Attempts by outcome.", { "channel", "outcome" }),
    unguarded_results = metrics:counter(
      "switchback_unguarded_results_total",
      "What the service answered to writes that the journal never hears of.",
      { "route", "channel", "result" }
    ),
    failovers = metrics:counter(
      "switchback_failovers_total",
      "Requests that moved on after a channel was not reached.",
      { "from_ch", "to_ch" }
    ),
    latency = metrics:histogram(
      "switchback_request_duration_seconds",
      "How long an attempt took.",
      "channel",
      LATENCY_BOUNDS_S
    ),
  }, Dispatcher)
  -- The answer may be replayed to a client that takes other encodings.
  self.dropped_if_guarded = setmetatable({ ["accept-encoding"] = true }, { __index = self.dropped })
  for _, channel in ipairs(deps.settings.channels) do
    self.channels[channel.name] = {
      backends = channel.backends and Backends.new(channel.backends, channel.upstream, gateway, deps.names)
        or default,
      timeout_ms = channel.timeout_ms or math.huge,
    }
    for _, outcome in ipairs({ "success", "failure", "ignored", "not_sent" }) do
      self.requests:add(0, channel.name, outcome)
    end
  end
  return self
end

---@return Dispatch dispatch for one request after another
function Dispatcher:new_dispatch()
  return Dispatch.new(self)
end

return Dispatcher
