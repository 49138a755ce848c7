-- ISO 4217's minor units. The daemon reads the same table, of the currencies that do not have two decimals.

local cjson = require("cjson")
local read_file = require("switchback.read_file")

local USUAL_EXPONENT = 2

---@type table<string, integer>
local exponents = {}

-- Read while nginx's master loads the module: a worker may not be allowed into this folder.
local path = debug.getinfo(1, "S").source:match("^@(.*)%.lua$") .. ".json"
for _, listed in ipairs(cjson.decode((assert(read_file(path))))) do
  exponents[listed.code] = listed.exponent
  exponents[listed.number] = listed.exponent
  -- As a JSON number, 048 is 48.
  exponents[listed.number:match("^0*(.*)")] = listed.exponent
end

local currencies = {}

---@param code? string alphabetic, in any case, or numeric
---@return integer decimals of a major amount; two without a code, or for one that ISO 4217 lacks
function currencies.exponent(code)
  return code and exponents[code:upper()] or USUAL_EXPONENT
end

return currencies
