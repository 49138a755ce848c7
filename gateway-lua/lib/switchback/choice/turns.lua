-- Cursors that all workers share, so that turns are exact however many workers there are.

local LOTS = 2 ^ 20

---@class Turns
---@field private dict ngx.shared.DICT
---@field private keys table<string, table<string, string>>
local Turns = {}
Turns.__index = Turns

---@param dict ngx.shared.DICT
---@return Turns
function Turns.new(dict)
  return setmetatable({ dict = dict, keys = {} }, Turns)
end

---@private
---@param group string
---@param name string
---@return string
function Turns:key(group, name)
  local keys = self.keys[group] or {}
  local key = keys[name] or group .. " " .. name
  self.keys[group], keys[name] = keys, key
  return key
end

---@param group string
---@param name string
---@param by_lot boolean
---@return integer
function Turns:take(group, name, by_lot)
  return not by_lot and self.dict:incr(self:key(group, name), 1, 0) or math.random(LOTS)
end

---Undoes a `take`, so that the next request gets the turn.
---@param group string
---@param name string
function Turns:give_back(group, name)
  self.dict:incr(self:key(group, name), -1)
end

---@param group string
---@param name string
---@return integer the turn that `take` would give
function Turns:peek(group, name)
  return (self.dict:get(self:key(group, name)) or 0) + 1
end

return Turns
