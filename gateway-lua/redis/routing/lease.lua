-- The fence around a leader's writes. A script that writes for the leader checks it first.

local lease = {}

--- A term ends when another daemon takes the lease, not when it lapses: until then there is no
--- second writer.
---@param prefix string
---@param term string|integer
---@return boolean
function lease.held(prefix, term)
  local current = tonumber(redis.call("HGET", prefix .. "hc:leader", "term"))
  return current ~= nil and current == tonumber(term)
end

return lease
