-- Plays nginx's workers, which may overtake each other before any call to a shared dict. math.randomseed picks how.

local shared_dict = require("shared_dict")

local workers = {}

function workers.shared_dict()
  local dict = shared_dict()
  return setmetatable({}, {
    __index = function(_, method)
      return function(_, ...)
        if coroutine.running() then
          coroutine.yield()
        end
        return dict[method](dict, ...)
      end
    end,
  })
end

function workers.at_once(...)
  local running = {}
  for index, work in ipairs({ ... }) do
    running[index] = coroutine.create(work)
  end
  while running[1] do
    local index = math.random(#running)
    assert(coroutine.resume(running[index]))
    if coroutine.status(running[index]) == "dead" then
      table.remove(running, index)
    end
  end
end

return workers
