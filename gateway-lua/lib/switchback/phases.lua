-- What nginx calls: a function for each phase.

local Front = require("switchback.front")
local log = require("switchback.log")
local wire = require("switchback.wiring")

local phases = {}

---@type Parts, Front
local parts, front

---@param err any
---@return any
local function report(err)
  log.error(debug.traceback(tostring(err), 2))
  return err
end

---The gateway's locations mute nginx's error log, so a Lua error is logged here before nginx meets it.
---@param step fun(front: Front): any
---@return any
local function run(step)
  local ok, result = xpcall(step, report, front)
  if not ok then
    error(result, 0)
  end
  return result
end

---LuaJIT drops a trace that starts inside a protected call, as after a loop, and then returns from it. A call that it
---cannot compile ends the trace just before that. Only the phases that open and close an attempt gain by it.
---@param step fun(front: Front): any
---@return fun(front: Front): any
local function ending_its_trace(step)
  return function(self)
    local result = step(self)
    collectgarbage("count")
    return result
  end
end

local access, body_filter = ending_its_trace(Front.access), ending_its_trace(Front.body_filter)

---Runs in the master, which alone may read the settings.
---@param folder string where the files were rendered
function phases.init(folder)
  -- A request's path is long and straight. At LuaJIT's default limits part of it stays interpreted.
  jit.opt.start("maxirconst=4000", "maxrecord=16000", "maxsnap=2000")
  parts = wire(folder)
  front = parts.front
end

function phases.init_worker()
  math.randomseed(ngx.now() * 1000 + ngx.worker.pid())
  log.start()
  parts.metrics:start()
  parts.names:start()
  parts.routing:start()
  parts.live:start()
  parts.guard:start()
  parts.tallies:start()
  parts.drain:start()
end

function phases.exit_worker()
  parts.tallies:flush()
  parts.metrics:flush()
  parts.drain:clear()
  log.flush()
end

function phases.access()
  run(access)
end

function phases.body_read()
  run(Front.body_read)
end

function phases.resume()
  run(Front.resume)
end

function phases.balance()
  run(Front.balance)
end

function phases.header_filter()
  run(Front.header_filter)
end

---@return ngx.ERROR? error which cuts the answer off
function phases.body_filter()
  return run(body_filter)
end

function phases.log()
  run(Front.log)
end

function phases.endpoint()
  run(Front.endpoint)
end

function phases.nginx_error()
  run(Front.nginx_error)
end

return phases
