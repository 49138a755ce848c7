-- How the leader keeps Redis and the journal in step: JournalSync, Drain, GatewayWait and Restoration.

local Journal = require("payment.simulation.journal")

local RESTORE_BATCH = 40

local Sync = {}
Sync.__index = Sync

---@param gateways string[] their names
function Sync.new(world, journal, gateways)
  return setmetatable({ world = world, journal = journal, gateways = gateways, serial = 0 }, Sync)
end

function Sync:nonce()
  self.serial = self.serial + 1
  return "daemon" .. self.serial
end

function Sync:leaves(record)
  return not (self.world.can_ask and Journal.is_unfinished(record))
end

function Sync:drain()
  local world, leaving = self.world, {}
  local entries = world.redis:call("XRANGE", "hc:pay:journal", "-", "+")
  world:lag(5, 6000)
  for _, entry in ipairs(entries) do
    local record = self.journal:append(entry)
    leaving[#leaving + 1] = self:leaves(record) and { record.attempt, record.rev } or nil
  end
  world:lag(5, 2000)
  world:run("payment/journalled", {
    from = entries[1][1],
    through = entries[#entries][1],
    leaving = leaving,
    retention_ms = world.retention_ms,
  })
end

--- A Redis of the journal's epoch lacks only what came after its last entry. SQL gives rows in no particular order.
function Sync:to_restore(redis)
  local is_prefix = self.epoch and redis.epoch == self.epoch
  local since_ms, records = is_prefix and tonumber(redis.since:match("^%d+")) or 0, {}
  for _, row in ipairs(self.journal.in_order) do
    if row.entry_ms >= since_ms then
      table.insert(records, self.world:random(#records + 1), { row.json, self:leaves(row.record) })
    end
  end
  return records
end

function Sync:check(redis)
  local world, records = self.world, self:to_restore(redis)
  for from = 1, #records, RESTORE_BATCH do
    local batch = { unpack(records, from, math.min(#records, from + RESTORE_BATCH - 1)) }
    world:lag(10, 1000)
    local reply = world:run(
      "payment/restore",
      { check = redis.check, records = batch, retention_ms = world.retention_ms }
    )
    if reply.result == "stale" then
      return
    end
    world:count(reply.restored > 0 and "restored" or "compared")
  end
  self.epoch = self:nonce()
  local floor_id = ("%d-0"):format(self.journal.newest_ms + 1)
  local done = { check = redis.check, last_id = redis.last_id, epoch = self.epoch, floor_id = floor_id }
  world:lag(10, 1000)
  world:count("check " .. world:run("payment/verify", done).result)
end

function Sync:has_all_claims(redis)
  for _, name in ipairs(self.gateways) do
    if not (redis.gateways[name] and redis.gateways[name].has_given_back) then
      return false
    end
  end
  return true
end

function Sync:step()
  local world = self.world
  local redis = world:run("payment/instance", { nonce = self:nonce(), leads = true })
  self.at_rest_since_loss = redis.verified and redis.backlog == 0 and world.losses
  if redis.backlog > 0 then
    self:drain()
  end
  if not redis.verified and self:has_all_claims(redis) then
    self:check(redis)
  end
end

function Sync:end_leases()
  if self.world:run("payment/expire", { limit = 100 }).expired > 0 then
    self.world:count("lease ended")
  end
end

return Sync
