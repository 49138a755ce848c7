-- A channel's max_rate, exact over any period and across workers. The rate's requests are tickets in a circle;
-- each is a dict entry that lives for one period after it is taken.

local RACES = 3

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
    { dict = dict, cursor = "rate " .. channel .. " ", requests = rate.requests, period_s = rate.period_s },
    RateLimit
  )
end

---@private
---@return string
function RateLimit:oldest_ticket()
  return self.cursor .. (self.dict:get(self.cursor) or 0) % self.requests
end

---@return boolean
function RateLimit:has_room()
  return not self.dict:get(self:oldest_ticket())
end

---@return boolean taken
function RateLimit:take()
  local ticket = self:oldest_ticket()
  for _ = 1, RACES do
    if self.dict:add(ticket, true, self.period_s) then
      self.dict:incr(self.cursor, 1, 0)
      return true
    end
    -- Another worker may just have taken this ticket, and the next be free.
    local next_ticket = self:oldest_ticket()
    if next_ticket == ticket then
      break
    end
    ticket = next_ticket
  end
  return false
end

return RateLimit
