-- Tells a request from the internet from one of the merchant's own servers, also behind a proxy that names its client.

local PRIVATE = {
  "^127%.",
  "^10%.",
  "^192%.168%.",
  "^172%.1[6-9]%.",
  "^172%.2%d%.",
  "^172%.3[01]%.",
  -- 100.64.0.0/10, which clouds use for their load balancers and pods.
  "^100%.6[4-9]%.",
  "^100%.[7-9]%d%.",
  "^100%.1[01]%d%.",
  "^100%.12[0-7]%.",
  "^::1$",
  "^::1%]",
  "^f[cd]%x%x:",
  "^unix:",
}

local outsiders = {}

---@param address string perhaps with quotes, brackets and a port
---@return boolean
local function is_private(address)
  local bare = address:lower():gsub('^["%[]+', ""):gsub("^::ffff:", "")
  for _, pattern in ipairs(PRIVATE) do
    if bare:find(pattern) then
      return true
    end
  end
  return false
end

---@param value string|string[]|nil
---@return string
local function joined(value)
  return type(value) == "table" and table.concat(value, ",") or value --[[@as string?]] or ""
end

---A client can add addresses to these headers, but cannot take away the one that the proxy adds.
---@param peer string the connection's address
---@param headers Headers by lower-case name
---@return boolean
function outsiders.sent(peer, headers)
  local addresses = { peer, joined(headers["x-forwarded-for"]), joined(headers["x-real-ip"]) }
  for address in joined(headers["forwarded"]):lower():gmatch("for=([^;,]*)") do
    addresses[#addresses + 1] = address
  end
  for address in table.concat(addresses, ","):gmatch("[^,%s]+") do
    if not is_private(address) then
      return true
    end
  end
  return false
end

return outsiders
