-- Follows the primary that a group of Sentinels names. They are asked every second, since a
-- subscription to their announcements can die silently.

local connection = require("switchback.redis.connection")

local ASK_EVERY_S = 1
local TIMEOUT_MS = 500

---@class SentinelSettings: RedisLogin
---@field master string
---@field nodes RedisAddress[]

---@class Primary: RedisAddress
---@field config_epoch integer

---@class Sentinels
---@field private settings SentinelSettings
---@field private names table
---@field private known? Primary
---@field private following? boolean
local Sentinels = {}
Sentinels.__index = Sentinels

---@param settings SentinelSettings
---@param names table resolves host names
---@return Sentinels
function Sentinels.new(settings, names)
  return setmetatable({ settings = settings, names = names }, Sentinels)
end

---@private
---@param node RedisAddress
---@return Primary? primary, string? err
function Sentinels:ask(node)
  local link, unreachable = connection.open(self.names, node, self.settings, TIMEOUT_MS)
  if not link then
    return nil, unreachable
  end
  local reply, err = link:sentinel("master", self.settings.master)
  connection.release(link, reply)
  if not reply then
    return nil, err
  end
  local fields = link:array_to_hash(reply)
  return { host = fields.ip, port = tonumber(fields.port), config_epoch = tonumber(fields["config-epoch"]) }
end

--- A Sentinel that was cut off still names the old primary, so the latest failover wins.
---@private
---@return Primary? primary, string? err
function Sentinels:ask_all()
  local latest, last_err
  for _, node in ipairs(self.settings.nodes) do
    local primary, err = self:ask(node)
    if primary and (not latest or primary.config_epoch > latest.config_epoch) then
      latest = primary
    end
    last_err = err or last_err
  end
  if not latest then
    return nil, "no Sentinel names the primary: " .. tostring(last_err)
  end
  self.known = latest
  return latest
end

---@private
function Sentinels:follow()
  self.following = ngx.timer.at(ASK_EVERY_S, function(exiting)
    if not exiting then
      self:ask_all()
      self:follow()
    end
  end) and true
end

--- While no Sentinel answers, the last primary stays in use.
---@return RedisAddress? primary, string? err
function Sentinels:primary()
  if not self.following then
    self:follow()
  end
  if self.known then
    return self.known
  end
  return self:ask_all()
end

return Sentinels
