-- Simulates healthy channels and prints what the live rules did. Run from gateway-lua, with a rate and hours.
package.path = "lib/?.lua;spec/?.lua;" .. package.path
local simulation = require("live.simulation")

local result = simulation.run({
  rate = tonumber(arg[1]),
  duration_ms = tonumber(arg[2]) * 3600 * 1000,
  poisson = true,
  latency = simulation.SLOW,
  fault = simulation.bursts_of_declines,
})
local ejections, off_points = 0, 0
for channel, percent in pairs({ wechat = 50, alipay = 30, bank = 20 }) do
  ejections = ejections + (result.ejected[channel] and 1 or 0)
  off_points = math.max(off_points, math.abs(100 * result.sent[channel] / result.requests - percent))
end
print(
  ('{"requests":%d,"pauses":%d,"ejections":%d,"off_points":%f}'):format(
    result.requests,
    result.pauses,
    ejections,
    off_points
  )
)
