-- A chooser for one route, whose routing view and pauses never change.

local Chooser = require("switchback.choice")
local Metrics = require("switchback.admin.metrics")
local Turns = require("switchback.choice.turns")
local shared_dict = require("shared_dict")

---`live` may have `paused` and `takes_trials`.
return function(route, channels, view, live)
  local dict, paused = shared_dict(), live.paused or {}
  local chooser = Chooser.new({
    settings = { channels = channels },
    routes = { all = { route } },
    routing = {
      view = function()
        return view
      end,
    },
    live = {
      paused = function()
        return paused
      end,
      is_shuffled = function() end,
      take_trial = function()
        return live.takes_trials
      end,
    },
    turns = Turns.new(dict),
    dict = dict,
    metrics = Metrics.new(shared_dict()),
  })
  return chooser, dict
end
