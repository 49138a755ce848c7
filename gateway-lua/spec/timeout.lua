-- Ends the run with "Alarm clock" when a spec hangs; `busted -o TAP` then shows the last that passed.
-- A debug hook could name the spec, but neither compiled loops nor blocked calls reach one.

local busted = require("busted")
local ffi = require("ffi")

local LIMIT_S = 60

ffi.cdef("unsigned alarm(unsigned seconds);")

local function restart_alarm()
  ffi.C.alarm(LIMIT_S)
  return nil, true
end

busted.subscribe({ "file", "start" }, restart_alarm)
busted.subscribe({ "test", "start" }, restart_alarm)
