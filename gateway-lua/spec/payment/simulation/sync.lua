-- How the leader keeps Redis and the journal in step: JournalSync, Drain, GatewayWait and Refill.

local Journal = require("payment.simulation.journal")

local Sync = {}
Sync.__index = Sync

---@param gateways string[] their names
function Sync.new(world, journal, gateways)
  return setmetatable({
    world = world,
    journal = journal,
    gateways = gateways,
    serial = 0,
    page_size = world:pick({ 2, 8, 40 }),
  }, Sync)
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
  local most = world:fault(50) and 3 or 1000
  local entries = world.redis:call("XRANGE", "hc:pay:journal", "-", "+", "COUNT", most)
  if not entries[1] then
    return
  end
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

local function is_before(row, other)
  return row.entry_ms < other.entry_ms or row.entry_ms == other.entry_ms and row.attempt < other.attempt
end

--- The next rows, newest first.
function Sync:page(since_ms, reached)
  local rows = {}
  for _, row in ipairs(self.journal.in_order) do
    local place = { entry_ms = row.entry_ms, attempt = row.record.attempt }
    if row.entry_ms >= since_ms and (not reached or is_before(place, reached)) then
      rows[#rows + 1] = { place = place, entry = { row.json, self:leaves(row.record) } }
    end
  end
  table.sort(rows, function(a, b)
    return is_before(b.place, a.place)
  end)
  return { unpack(rows, 1, math.min(#rows, self.page_size)) }
end

---@return integer? turn nil if Redis has changed
function Sync:refill(redis, since_ms, reached)
  local world, rows, records = self.world, self:page(since_ms, reached), {}
  for i, row in ipairs(rows) do
    records[i] = row.entry
  end
  world:lag(50, 1500)
  local reply = world:run("payment/restore", {
    check = redis.check.name,
    turn = redis.check.turn,
    records = records,
    reached = #rows == self.page_size and rows[#rows].place or nil,
    retention_ms = world.retention_ms,
  })
  world:count(reply.restored > 0 and "restored" or "compared")
  world:count("page " .. reply.result)
  return reply.turn
end

--- A Redis of the journal's epoch lacks only what came after its last entry.
function Sync:check(redis)
  local world, is_prefix = self.world, self.epoch and redis.epoch == self.epoch
  local since_ms = is_prefix and redis.check.since_ms or 0
  local turn = (redis.epoch or not redis.check.has_older_entries) and self:refill(redis, since_ms)
  if not turn then
    return
  end
  self.epoch = self:nonce()
  world:lag(40, 3000)
  local reply = world:run("payment/verify", {
    check = redis.check.name,
    turn = turn,
    epoch = self.epoch,
    since_ms = since_ms,
    floor_ms = self.journal.newest_ms,
  })
  world:count("check " .. reply.result)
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
  self.at_rest_since_loss = redis.check.passed_ms
    and not redis.check.refilled
    and redis.backlog == 0
    and world.losses
  if redis.check.passed_ms and redis.check.refilled then
    self:refill(redis, redis.check.since_ms, redis.check.refilled)
  elseif not redis.check.passed_ms and self:has_all_claims(redis) then
    self:check(redis)
  end
  self:drain()
end

function Sync:end_leases()
  if self.world:run("payment/expire", { limit = 100 }).expired > 0 then
    self.world:count("lease ended")
  end
end

return Sync
