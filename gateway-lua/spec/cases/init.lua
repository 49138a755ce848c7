-- Tables of cases for rules that stand in both Lua and Java. The daemon's unit tests read the same files.

local cjson = require("cjson")
local read_file = require("switchback.read_file")

return function(name)
  local cases = cjson.decode((assert(read_file("spec/cases/" .. name .. ".json"))))
  assert(#cases > 0, name .. " has no cases")
  return cases
end
