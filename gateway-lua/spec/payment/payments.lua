-- The payment scripts on a fake Redis, called as the gateway and the daemon call them, with a table
-- in place of the SQL journal.

local FakeRedis = require("payment.fake_redis")
local cjson = require("cjson")

local Payments = {
  STREAM = "hc:pay:journal",
  TIMEOUT_MS = 5000,
  LEASE_MS = 7000,
  GRACE_MS = 3000,
  RETENTION_MS = 24 * 3600 * 1000,
}
Payments.__index = Payments

local function with_defaults(defaults, given)
  for name, value in pairs(given or {}) do
    defaults[name] = value or nil
  end
  return defaults
end

--- Begins with a Redis that has been checked.
function Payments.new()
  local clock = { now_ms = 1700000000000 }
  local self =
    setmetatable({ clock = clock, redis = FakeRedis.new(clock), journal = {}, checks = 0 }, Payments)
  self:recover()
  return self
end

function Payments:wait(ms)
  self.clock.now_ms = self.clock.now_ms + ms
end

--- For the scripts that take one JSON object and answer with another.
function Payments:run(script, argument)
  return cjson.decode(self.redis:run("payment/" .. script, cjson.encode(argument)))
end

--- A claim for key k1 and order o1 on alpha, unless `fields` says otherwise; false leaves one out.
function Payments.claim_of(attempt, fields)
  return cjson.encode(with_defaults({
    attempt = attempt,
    key = "k1",
    order = "o1",
    channel = "alpha",
    fingerprint = "body",
    amount = "100",
    currency = "CNY",
    timeout_ms = Payments.TIMEOUT_MS,
  }, fields))
end

---@return string verdict, table? record, string? stored_answer
function Payments:claim(attempt, fields)
  local reply = self.redis:run("payment/claim", Payments.claim_of(attempt, fields))
  local json, answer = reply[2]:match("^([^\n]+)\n?(.*)$")
  return reply[1], json and cjson.decode(json), answer ~= "" and answer or nil
end

function Payments:pin(attempt, channel)
  return self.redis:run("payment/pin", cjson.encode({ attempt = attempt, channel = channel }))[1]
end

function Payments:adopt(record, epoch)
  return self.redis:run("payment/adopt", cjson.encode({ record = cjson.encode(record), epoch = epoch }))
end

function Payments:observe(source, status, fields, answer)
  local observation = { source = source, status = status, grace_ms = Payments.GRACE_MS, age_ms = 0 }
  local argument = cjson.encode(with_defaults(observation, fields))
  return cjson.decode(self.redis:run("payment/observe", argument, answer or ""))
end

--- Claims, and reports the backend's answer unless the state is IN_FLIGHT.
function Payments:pay(attempt, state, fields, answer)
  assert(self:claim(attempt, fields) == "claimed")
  if state ~= "IN_FLIGHT" then
    assert(self:observe("answer", state, { attempt = attempt }, answer).result == "applied")
  end
  self:wait(1)
end

--- As it lies in Redis. Unlike a look-up, this ends no lease and needs no check.
function Payments:record(attempt)
  local value = self.redis:call("GET", "hc:pay:attempt:" .. attempt)
  return value and cjson.decode(value:match("^[^\n]*")) or nil
end

function Payments:ttl_ms(attempt)
  return self.redis:call("PTTL", "hc:pay:attempt:" .. attempt)
end

--- The stream's entries, oldest first.
function Payments:changes()
  local changes = {}
  for i, entry in ipairs(self.redis:call("XRANGE", Payments.STREAM, "-", "+")) do
    local change, fields = { id = entry[1] }, entry[2]
    for at = 1, #fields, 2 do
      change[fields[at]] = fields[at + 1]
    end
    change.record = cjson.decode(change.record)
    changes[i] = change
  end
  return changes
end

--- Moves the stream to the journal, which skips a revision that it has.
function Payments:drain()
  local changes, revisions = self:changes(), {}
  for i, change in ipairs(changes) do
    local record = change.record
    local rev = self.journal[record.attempt] and self.journal[record.attempt].record.rev or 0
    assert(record.rev <= rev + 1, "the stream has a gap")
    if record.rev > rev then
      self.journal[record.attempt] = { record = record, entry_ms = tonumber(change.id:match("^%d+")) }
    end
    revisions[i] = { record.attempt, record.rev }
  end
  if changes[1] then
    local through = changes[#changes].id
    self:run("journalled", { through = through, settled = revisions, retention_ms = Payments.RETENTION_MS })
  end
end

--- Puts an empty server in the place of this one.
function Payments:lose_redis()
  self.redis = FakeRedis.new(self.clock)
end

function Payments:instance()
  return self:run("instance", { nonce = "nonce" .. self.checks })
end

function Payments:restore(ticket, records)
  local texts = {}
  for i, record in ipairs(records) do
    texts[i] = cjson.encode(record)
  end
  return self:run("restore", { ticket = ticket, records = texts, retention_ms = Payments.RETENTION_MS })
end

function Payments:verify(ticket, floor_id)
  self.checks = self.checks + 1
  self.epoch = "epoch" .. self.checks
  return self:run("verify", { ticket = ticket, epoch = self.epoch, floor_id = floor_id }).result
end

--- The daemon's check. A Redis of the journal's epoch lacks only what came after its last entry.
---@param shuffle? fun(records: table[]) SQL returns rows in no particular order
---@return integer restored
function Payments:recover(shuffle)
  self:drain()
  local instance, records = self:instance(), {}
  local since_ms = instance.epoch == self.epoch and tonumber(instance.last_id:match("^%d+")) or 0
  for _, row in pairs(self.journal) do
    records[#records + 1] = row.entry_ms >= since_ms and row.record or nil
  end
  table.sort(records, function(a, b)
    return a.attempt < b.attempt
  end)
  if shuffle then
    shuffle(records)
  end
  local restored = self:restore(instance.ticket, records).restored
  assert(self:verify(instance.ticket) == "ok")
  return restored
end

return Payments
