-- Tables of cases for rules that stand in both Lua and Java. The daemon's unit tests read the same files.

local cjson = require("cjson")

return function(name)
  local file = assert(io.open("spec/cases/" .. name .. ".json", "rb"))
  local cases = cjson.decode(file:read("*a"))
  file:close()
  assert(#cases > 0, name .. " has no cases")
  return cases
end
