-- Counts and amounts that are being added up. Each leaves as a line: "second channel counted currency times amount".

---@class TallyCells
---@field private by_name table<string, { second: integer, times: integer, amount: integer }>
local Cells = {}
Cells.__index = Cells

---@return TallyCells
function Cells.new()
  return setmetatable({ by_name = {} }, Cells)
end

---@param time_s number
---@param channel string
---@param counted string
---@param currency? string with an amount
---@param amount? integer in minor units
---@param times? integer one by default
function Cells:add(time_s, channel, counted, currency, amount, times)
  local second = math.floor(time_s)
  local name = ("%d %s %s %s"):format(second, channel, counted, currency or "")
  local cell = self.by_name[name] or { second = second, times = 0, amount = 0 }
  self.by_name[name], cell.times, cell.amount = cell, cell.times + (times or 1), cell.amount + (amount or 0)
end

---@param line string as `take` gave it
function Cells:add_line(line)
  local second, channel, counted, currency, times, amount = line:match("^(%d+) (.+) (%S+) (%w*) (%d+) (%d+)$")
  self:add(assert(tonumber(second)), channel, counted, currency, tonumber(amount), tonumber(times))
end

---@param now_s? number its second stays, since more may come
---@return string[] lines
function Cells:take(now_s)
  local lines, open = {}, now_s and math.floor(now_s)
  for name, cell in pairs(self.by_name) do
    if cell.second ~= open then
      lines[#lines + 1], self.by_name[name] = ("%s %.0f %.0f"):format(name, cell.times, cell.amount), nil
    end
  end
  return lines
end

return Cells
