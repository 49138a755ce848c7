-- The kind of payment that a request is, by the fields that its route is segmented by. It never refuses a request.

local identifiers = require("switchback.request.identifiers")

local MAX_BYTES = 64
local ABSENT = "-"
-- A segment is stored and shown, so a card's number must not become one.
local LONG_NUMBER = ("%d[ -]?"):rep(12)

---@param request Request
---@param paths string[]
---@return string? segment such as "visa" or "visa/US"; nil if it has none of the fields, or they cannot be a name
return function(request, paths)
  local segment, has_any = "", false
  for index = 1, #paths do
    local value = request:optional_field(paths[index])
    local is_given = value ~= nil and value ~= ""
    has_any = has_any or is_given
    segment = (index > 1 and segment .. "/" or "") .. (is_given and value or ABSENT)
  end
  if not has_any or #segment > MAX_BYTES or identifiers.fault(segment) then
    return nil
  end
  return not (#segment >= 12 and segment:find(LONG_NUMBER)) and segment or nil
end
