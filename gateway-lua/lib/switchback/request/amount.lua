-- Amounts stay decimal text: a Lua number would round the long ones.

local amount = {}

---@param text string
---@return string? whole without leading zeros
---@return string? fraction without trailing zeros
local function split(text)
  local whole, fraction = text:match("^(%d+)%.(%d+)$")
  whole = whole or text:match("^%d+$")
  if not whole or #text > 64 then
    return nil
  end
  return whole:match("^0*(.*)"), (fraction or ""):match("^(.-)0*$")
end

---@param text string
---@return string? key sorts, as text, in the order of the amounts; nil if the text is not an amount
function amount.sort_key(text)
  local whole, fraction = split(text)
  return whole and ("%02d%s%s"):format(#whole, whole, fraction)
end

---@param text string
---@param places integer how many of its decimals make up the minor units
---@return string? digits nil if the text is not a whole number of minor units
---@return boolean? is_too_fine it is a number, with more decimals than that
function amount.minor(text, places)
  local whole, fraction = split(text)
  if not whole then
    return nil
  elseif #fraction > places then
    return nil, true
  end
  return ("0" .. whole .. fraction .. ("0"):rep(places - #fraction)):match("^0*(%d.*)")
end

return amount
