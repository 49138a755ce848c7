-- Says whose turn a request was while channels are held back. It has turns and rates of its own, so that the real ones
-- go on as they would without it.

local RateLimit = require("switchback.choice.rate_limit")

local ABSENT = "(absent)"

---@class Diversions
---@field private turns Turns
---@field private names table<string, string> of each channel's turns
---@field private limits table<string, RateLimit>
local Diversions = {}
Diversions.__index = Diversions

---@param deps { settings: table, turns: Turns, dict: ngx.shared.DICT }
---@return Diversions
function Diversions.new(deps)
  local names, limits = {}, {}
  for _, channel in ipairs(deps.settings.channels) do
    local name = "(diverted) " .. channel.name
    names[channel.name] = name
    limits[channel.name] = channel.max_rate and RateLimit.new(deps.dict, name, channel.max_rate)
  end
  return setmetatable({ turns = deps.turns, names = names, limits = limits }, Diversions)
end

---@private
---@param slots (string|false)[]?
---@param lane string
---@param name string
---@return string?
function Diversions:next_in(slots, lane, name)
  return slots and #slots > 0 and slots[self.turns:take(lane, name, false) % #slots + 1] or nil
end

---@param shortfall Shortfall
---@param lane string
---@param due string whose turn it is in the real ring
---@param taker string that channel, or another if it is full
---@return string? channel whose turn it would have been
function Diversions:take(shortfall, lane, due, taker)
  local from = self:next_in(shortfall.stand_ins[due], lane, self.names[due])
  if not from or from == taker then
    return nil
  end
  -- What is beyond its max_rate would have gone elsewhere in any case.
  local limit = self.limits[from]
  return (not limit or limit:take()) and from or nil
end

---@param shortfall Shortfall
---@param lane string
---@return string? channel one that is out, for a request that no channel takes
function Diversions:take_absent(shortfall, lane)
  return self:next_in(shortfall.absent, lane, ABSENT)
end

return Diversions
