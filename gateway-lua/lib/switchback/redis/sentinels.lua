-- Follows the primary that a group of Sentinels names. They are asked every second, since a
-- subscription to their announcements can die silently.

local connection = require("switchback.redis.connection")

local ASK_EVERY_S = 1
local TIMEOUT_MS = 500
-- The states of a failover after its replica has been promoted.
local PROMOTED = { reconf_slaves = true, update_config = true }

---@class SentinelSettings: RedisLogin
---@field master string
---@field nodes RedisAddress[]

---@class Primary: RedisAddress
---@field config_epoch integer
---@field replicas integer all that the Sentinels know, those that are down included
---@field failing_over boolean
---@field demoted boolean its Sentinel has promoted another, but does not name that one yet

---@class Sentinels
---@field private settings SentinelSettings
---@field private names Names
---@field private known? Primary
---@field private silent table<RedisAddress, true?> the Sentinels that did not answer last time
---@field private following? boolean
local Sentinels = {}
Sentinels.__index = Sentinels

---@param settings SentinelSettings
---@param names Names
---@return Sentinels
function Sentinels.new(settings, names)
  return setmetatable({ settings = settings, names = names, silent = {} }, Sentinels)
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
  return {
    host = fields.ip,
    port = tonumber(fields.port),
    config_epoch = tonumber(fields["config-epoch"]),
    replicas = tonumber(fields["num-slaves"]),
    failing_over = (fields.flags:find("failover_in_progress") or fields.flags:find("o_down")) ~= nil,
    demoted = PROMOTED[fields["failover-state"]] or false,
  }
end

--- A Sentinel that was cut off still names the old primary, so the latest failover wins. The one
--- that runs a failover names the old primary with the new epoch from the promotion until it has
--- finished. The daemon follows the same rule: see spec/cases/sentinels.json.
---@param view Primary
---@param other Primary
---@return boolean
local function supersedes(view, other)
  return view.config_epoch > other.config_epoch
    or view.config_epoch == other.config_epoch and other.demoted and not view.demoted
end

---@private
---@param skipped table<RedisAddress, true?>
---@return Primary[] views, string? last_err
function Sentinels:ask_all(skipped)
  local views, latest, replicas, last_err = {}, nil, 0, nil
  for _, node in ipairs(self.settings.nodes) do
    if not skipped[node] then
      local view, err = self:ask(node)
      self.silent[node], last_err = not view or nil, err or last_err
      if view then
        views[#views + 1], replicas = view, math.max(replicas, view.replicas)
        latest = (not latest or supersedes(view, latest)) and view or latest
      end
    end
  end
  if latest then
    latest.replicas, self.known = replicas, latest
  end
  return views, last_err
end

--- A failover needs more than half of the Sentinels, so half of them include one that took part.
--- The silent ones are left to the next round, or each would delay every payment.
---@param primary Primary
---@return string? doubt nil if they say, now, that it is the primary and is not being replaced
---@return boolean? replaced a failover has begun
function Sentinels:doubt(primary)
  local agreeing = 0
  for _, view in ipairs((self:ask_all(self.silent))) do
    local same = view.host == primary.host and view.port == primary.port
    if supersedes(view, primary) or same and (view.failing_over or primary.failing_over) then
      return "the primary is being replaced", true
    end
    agreeing = agreeing + ((same or view.config_epoch == primary.config_epoch) and 1 or 0)
  end
  if 2 * agreeing < #self.settings.nodes then
    return "a replica is missing, and too few Sentinels confirm the primary"
  end
end

---@private
function Sentinels:follow()
  self.following = ngx.timer.at(ASK_EVERY_S, function(exiting)
    if not exiting then
      self:ask_all({})
      self:follow()
    end
  end) and true
end

--- While no Sentinel answers, the last primary stays in use.
---@return Primary? primary, string? err
function Sentinels:primary()
  if not self.following then
    self:follow()
  end
  if self.known then
    return self.known
  end
  local _, err = self:ask_all({})
  return self.known, not self.known and "no Sentinel names the primary: " .. tostring(err) or nil
end

return Sentinels
