-- Keeps an order that is not guarded on the channel where it went. The memory is this gateway's own, and its oldest
-- entries give way when it is full. An entry lists channels, the latest last, each with the number of the order's
-- attempts there that may have charged: "bank=0 wechat=1". The word "!=1" is added once one of those has failed.
-- "!bank=1" says that bank has declined the order, on the path whose checksum is in the word "/1234=1".

local spin_lock = require("switchback.spin_lock")

local LIFE_S = 24 * 3600
local TURNED_AWAY_S = 600
local FAILURES = "!"

---@class Stickiness
---@field private dict ngx.shared.DICT
---@field private locks ngx.shared.DICT
local Stickiness = {}
Stickiness.__index = Stickiness

---@param dict ngx.shared.DICT
---@param locks ngx.shared.DICT apart from the entries, since a small dict is much quicker to search
---@return Stickiness
function Stickiness.new(dict, locks)
  return setmetatable({ dict = dict, locks = locks }, Stickiness)
end

---@param name PaymentName
---@param path? string
---@return string slot
function Stickiness.slot(name, path)
  return ngx.sha1_bin(("%s\n%s\n%s"):format(name.identity or "", name.order, path or "")):sub(1, 12)
end

---Two workers must not choose for one order at once.
---@private
---@param slot string
---@return string entry
function Stickiness:lock(slot)
  spin_lock.take(self.locks, slot)
  return self.dict:get(slot) --[[@as string?]] or ""
end

---@param entry string
---@param channel string
---@return string others the words of the other channels, each followed by a space
---@return integer count
local function split_off(entry, channel)
  local others, count = "", 0
  if entry ~= "" then
    for name, digits in entry:gmatch("(%S+)=(%d+)") do
      if name == channel then
        count = tonumber(digits) --[[@as integer]]
      else
        others = others .. name .. "=" .. digits .. " "
      end
    end
  end
  return others, count
end

---@private
---@param slot string
---@param entry string
---@param channel string? nil changes nothing
---@param change integer to its count
function Stickiness:unlock(slot, entry, channel, change)
  if channel then
    local others, count = split_off(entry, channel)
    self.dict:set(slot, ("%s%s=%d"):format(others, channel, math.max(0, count + change)), LIFE_S)
  end
  spin_lock.release(self.locks, slot)
end

---A channel that the route lacks does not count: a customer who changes wallet cannot be sent back.
---@param entry string
---@param route Route
---@return string? channel
---@return boolean? may_have_charged
local function last_of(entry, route)
  local last, may_have_charged
  for name, digits in entry:gmatch("(%S+)=(%d+)") do
    if route.has_channel[name] and (digits ~= "0" or not may_have_charged) then
      last, may_have_charged = name, digits ~= "0"
    end
  end
  return last, may_have_charged
end

---@param path string
---@return string word
local function word_for(path)
  return ("/%d=1"):format(ngx.crc32_short(path))
end

---A write to another path may be a query or a close, which only the order's own channel can answer.
---@param entry string
---@param path string
---@return table<string, true>? channels that have declined the order on that path
local function declines_in(entry, path)
  if not (entry:find("/", 1, true) and entry:find(word_for(path), 1, true)) then
    return nil
  end
  local channels = {}
  for name in entry:gmatch("!(%S+)=") do
    channels[name] = true
  end
  return channels
end

---Chooses the channel of an attempt, which may have charged until it is cleared.
---@param slot string
---@param route Route
---@param choose fun(last: string?, may_have_charged: boolean?, declined: table<string, true>?): string? is told where the order went; must not yield
---@param path? string the request's
---@return string? channel
function Stickiness:take(slot, route, choose, path)
  local entry = self:lock(slot)
  local last, may_have_charged = last_of(entry, route)
  local channel = choose(last, may_have_charged, path and declines_in(entry, path))
  self:unlock(slot, entry, channel, 1)
  return channel
end

---As `take`, for an attempt whose channel is already chosen.
---@param slot string
---@param channel string?
function Stickiness:note(slot, channel)
  self:unlock(slot, self:lock(slot), channel, 1)
end

---An attempt is proven not to have charged.
---@param slot string
---@param channel string
function Stickiness:clear(slot, channel)
  self:unlock(slot, self:lock(slot), channel, -1)
end

---As `clear`, for an attempt that its channel has declined. Only the path of the first decline counts: FAILED on
---another may be a query's answer.
---@param slot string
---@param channel string
---@param path string
function Stickiness:note_decline(slot, channel, path)
  local entry = self:lock(slot)
  if not entry:find("/%d+=1") then
    entry = entry .. " " .. word_for(path)
  end
  if declines_in(entry, path) then
    entry = split_off(entry, "!" .. channel) .. "!" .. channel .. "=1"
  end
  self:unlock(slot, entry, channel, -1)
end

---An attempt has failed, and may have charged.
---@param slot string
function Stickiness:note_failure(slot)
  self:unlock(slot, self:lock(slot), FAILURES, 1)
end

---@param slot string
---@return boolean
function Stickiness:has_failed(slot)
  return select(2, split_off(self.dict:get(slot) --[[@as string?]] or "", FAILURES)) > 0
end

---A customer who keeps trying while the route has no channel is one payment.
---@param name PaymentName
---@return boolean
function Stickiness:is_newly_turned_away(name)
  local named = { identity = name.identity, order = name.order or name.key }
  local slot = Stickiness.slot(named, name.order and "(order turned away)" or "(key turned away)")
  return self.dict:add(slot, true, TURNED_AWAY_S) == true
end

---Observe mode has let the service choose.
---@param name PaymentName
---@param path string
function Stickiness:note_observed(name, path)
  self.dict:set(Stickiness.slot(name, path), true, LIFE_S)
end

---@param name PaymentName
---@param path string
---@return boolean
function Stickiness:was_observed(name, path)
  return self.dict:get(Stickiness.slot(name, path)) ~= nil
end

return Stickiness
