-- The gateway's own ClaimKeeper, on the world's clock and with its claim log in memory.

local MemoryLog = {}
MemoryLog.__index = MemoryLog

function MemoryLog:append(records)
  self.open = self.open or {}
  for _, record in ipairs(records) do
    self.open[#self.open + 1] = record
  end
  return true
end

function MemoryLog:close()
  if not self.closed then
    self.closed, self.open = self.open, nil
  end
  return self.closed ~= nil
end

function MemoryLog:drop_closed()
  self.world:count("claim log dropped")
  self.closed = nil
end

function MemoryLog:each_batch(size, take)
  for _, name in ipairs({ "closed", "open" }) do
    local file, from = self[name] or {}, 1
    while file[from] do
      local records = { unpack(file, from, math.min(#file, from + size - 1)) }
      from = from + #records
      self.world:count("claims given back")
      if not take(records) then
        return false
      end
    end
  end
  return true
end

local function nothing() end

-- The keeper reads the time and the dice from globals, which follow the newest world.
local world_now
local ngx_of_world = {
  now = function()
    return world_now.now_ms / 1000
  end,
  worker = { exiting = nothing },
}
local dice_of_world = {
  random = function(n)
    return world_now:random(n)
  end,
}
local globals = setmetatable({ ngx = ngx_of_world, math = dice_of_world }, { __index = _G })
local Keeper = setfenv(assert(loadfile("lib/switchback/guard/keeper.lua")), globals)()

return function(world, name)
  world_now = world
  return Keeper.new({
    settings = { name = name },
    metrics = {
      counter = function()
        return { add = nothing }
      end,
    },
    dict = { get = rawget, set = rawset },
    redis = {
      load = nothing,
      run = function(_, script, arguments)
        world:lag(3, 1000)
        local reply = world.redis:run(script, unpack(arguments))
        world:lag(3, 1000)
        return reply
      end,
    },
  }, setmetatable({ world = world }, MemoryLog))
end
