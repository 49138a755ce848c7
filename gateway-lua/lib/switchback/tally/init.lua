-- Counts what leaves no row in the journal, by channel and second. A request only adds to its worker's table, and a
-- timer passes on the seconds that are over.

local Cells = require("switchback.tally.cells")
local Handover = require("switchback.tally.handover")
local log = require("switchback.log")
local rules = require("switchback.tally.rules")

local ROUND_S = 0.5
-- A client chooses the currency, and each gets rows of its own.
local MAX_CURRENCIES = 32
-- A Lua number holds the sum of 9,000 such amounts exactly.
local MAX_AMOUNT_DIGITS = 12
local NO_NAMED_CURRENCY = "XXX"

---@class Tallies
---@field private cells TallyCells
---@field private handover TallyHandover
---@field private stickiness Stickiness
---@field private currencies table<string, true>
---@field private currency_count integer
local Tallies = {}
Tallies.__index = Tallies

---@param deps { settings: { name: string }, dict: ngx.shared.DICT, redis: RedisClient, metrics: Metrics, stickiness: Stickiness }
---@return Tallies
function Tallies.new(deps)
  return setmetatable({
    cells = Cells.new(),
    handover = Handover.new(deps),
    stickiness = deps.stickiness,
    currencies = {},
    currency_count = 0,
  }, Tallies)
end

---@param intent PaymentIntent a payment or a refund that was not claimed
---@param verdict string
---@param met any the verdict's subject
function Tallies:note_stopped(intent, verdict, met)
  local counted = rules.of_repeat(intent, verdict, met)
  if counted then
    self.cells:add(ngx.now(), met.channel, counted)
  end
end

---@private
---@param intent PaymentIntent
---@return string? currency nil when its amount cannot be added up
function Tallies:currency_of(intent)
  local currency = (intent.currency or NO_NAMED_CURRENCY):upper()
  if not intent.amount or #intent.amount > MAX_AMOUNT_DIGITS or not currency:find("^%w%w?%w?%w?$") then
    return nil
  elseif not self.currencies[currency] and self.currency_count < MAX_CURRENCIES then
    self.currencies[currency], self.currency_count = true, self.currency_count + 1
  end
  return self.currencies[currency] and currency
end

---@param dispatch Dispatch of a request for which its route had no channel
function Tallies:note_turned_away(dispatch)
  local intent = dispatch.plan.intent
  if intent then
    local channel = self.stickiness:is_newly_turned_away(intent) and dispatch:absent_channel()
    if channel then
      local currency = self:currency_of(intent)
      self.cells:add(
        ngx.now(),
        channel,
        "payment_turned_away",
        currency,
        currency and tonumber(intent.amount)
      )
    end
  elseif not dispatch.request:is_read() then
    local channel = dispatch:absent_channel()
    if channel then
      self.cells:add(ngx.now(), channel, "write_turned_away")
    end
  end
end

---@param dispatch Dispatch of a request that has ended
---@param started_s number it counts at its start, as an attempt does in the journal
function Tallies:note_ended(dispatch, started_s)
  if rules.is_eventful_write(dispatch) then
    for channel, counted in pairs(rules.of_write(dispatch)) do
      self.cells:add(started_s, channel, counted)
    end
  end
end

---For a worker that ends. After a reload its successor hands the counts over.
function Tallies:flush()
  self.handover:queue(self.cells:take())
end

---@param is_last boolean the worker is about to end, perhaps with the whole gateway
function Tallies:round(is_last)
  self.handover:queue(self.cells:take(not is_last and ngx.now() or nil))
  if is_last or ngx.worker.id() == 0 then
    self.handover:send()
  end
end

function Tallies:start()
  assert(ngx.timer.every(ROUND_S, function(is_last)
    local ok, err = pcall(self.round, self, is_last)
    if not ok and log.is_due("tallies") then
      log.error("the counts for reports were not handed over: " .. tostring(err))
    end
  end))
end

return Tallies
