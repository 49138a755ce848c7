-- Sorts requests into a few kinds, so that creates that hang are noticed while queries still answer.
-- Few, because each lane needs its own handful of failures before it can tell.
local lanes = {}

local MAX_PATHS = 6

lanes.READS = "reads"
lanes.OTHER_WRITES = "writes"

--- The first few paths that routes name each get a lane for their writes.
---@param routes { path: string? }[]
---@return table<string, string> by_path
---@return string[] names of all lanes
function lanes.of_routes(routes)
  local by_path, names = {}, {}
  for _, route in ipairs(routes) do
    if route.path and not by_path[route.path] and #names < MAX_PATHS then
      by_path[route.path] = "writes to " .. route.path
      names[#names + 1] = by_path[route.path]
    end
  end
  names[#names + 1] = lanes.READS
  names[#names + 1] = lanes.OTHER_WRITES
  return by_path, names
end

--- What each lane must avoid: its own pauses, and those of other lanes that are the channel's own fault.
---@param names string[]
---@param pauses switchback.live.Pause[]
---@return table<string, table<string, switchback.live.Pause>> by lane, then by channel
function lanes.spread(names, pauses)
  local by_lane = {}
  for _, name in ipairs(names) do
    local paused = {}
    for _, pause in ipairs(pauses) do
      if pause.every_lane or (pause.lane == name and not paused[pause.channel]) then
        paused[pause.channel] = pause
      end
    end
    by_lane[name] = paused
  end
  return by_lane
end

return lanes
