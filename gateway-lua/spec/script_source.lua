-- A Redis script's text, with its includes expanded as the daemon's Script class does.

local read_file = require("switchback.read_file")

---@param path string
---@param shared? table<string, boolean> includes that are run once, and then kept in the global `loaded`
---@return string
local function script_source(path, shared)
  return (
    assert(read_file(path)):gsub("%f[^\n][ \t]*%-%-#include (%S-([%w_]+)%.lua)", function(included, name)
      local form = shared
          and shared[name]
          and "local NAME = loaded.NAME or (function() %s\nend)() loaded.NAME = NAME"
        or "local NAME = (function() %s\nend)()"
      return form:gsub("NAME", name):format(script_source(included, shared))
    end)
  )
end

return script_source
