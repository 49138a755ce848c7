-- A channel's max_rate, exact over any period and across workers. The rate's requests are tickets in a circle;
-- each is a dict entry that holds its serial number, and lives for one period after it is taken.

---@class RateLimit
---@field private dict ngx.shared.DICT
---@field private cursor string
---@field private requests integer
---@field private period_s number
local RateLimit = {}
RateLimit.__index = RateLimit

---@param dict ngx.shared.DICT
---@param channel string
---@param rate { requests: integer, period_s: number }
---@return RateLimit
function RateLimit.new(dict, channel, rate)
  return setmetatable(
    { dict = dict, cursor = "tickets " .. channel .. " ", requests = rate.requests, period_s = rate.period_s },
    RateLimit
  )
end

---@private
---@param number integer
---@return string
function RateLimit:ticket(number)
  return self.cursor .. number % self.requests
end

---The cursor lags while another worker is taking a ticket. Only a ticket of the round before means that none is free.
---@private
---@return integer? number
function RateLimit:next_free()
  local number = self.dict:get(self.cursor) --[[@as integer?]] or 0
  while true do
    local taken = self.dict:get(self:ticket(number)) --[[@as integer?]]
    if not taken then
      return number
    elseif taken < number then
      return nil
    end
    number = taken + 1
  end
end

---@return boolean
function RateLimit:has_room()
  return self:next_free() ~= nil
end

---@return boolean taken
function RateLimit:take()
  local number = self:next_free()
  while number do
    if select(2, self.dict:add(self:ticket(number), number, self.period_s)) ~= "exists" then
      self.dict:set(self.cursor, number + 1)
      return true
    end
    number = self:next_free()
  end
  return false
end

return RateLimit
