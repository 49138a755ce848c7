-- Customers, gateways, channels and the daemon around the real payment scripts, on a simulated
-- clock. Each is a coroutine. A seed decides every delay and fault, so it replays a run exactly.
--
-- The world keeps to what the scripts rely on:
--   * a request reaches its channel within the deadline and the grace, or never;
--   * bad news names its attempt or its key; only the service's reports name just the order;
--   * Redis loses a claim or a pin only after the journal has it, and nothing outlives retention.

local Payments = require("payment.payments")

local CHANNELS = { "alpha", "beta" }
local CUSTOMERS = 12
local FAULTS_MS = 60 * 1000
local GIVE_UP_MS = 3600 * 1000
local QR_LIFE_MS = 15000
local OPEN = { IN_FLIGHT = true, UNKNOWN = true, PENDING = true }

local Simulation = {}
Simulation.__index = Simulation

local sleep = coroutine.yield

--- From 1 to n. Its own generator, so that no other spec and no version of LuaJIT changes a run.
function Simulation:random(n)
  self.state = self.state * 48271 % 2147483647
  return self.state % n + 1
end

function Simulation:chance(percent)
  return self:random(100) <= percent
end

function Simulation:now_ms()
  return self.payments.clock.now_ms
end

function Simulation:fault(percent)
  return self:now_ms() < self.calm_from_ms and self:chance(percent)
end

function Simulation:count(event)
  self.seen[event] = (self.seen[event] or 0) + 1
end

--- The queue has the next to wake at its end.
function Simulation:schedule(thread, delay_ms)
  local queue, at_ms = self.queue, self:now_ms() + delay_ms
  local place = #queue + 1
  while place > 1 and queue[place - 1].at_ms <= at_ms do
    place = place - 1
  end
  table.insert(queue, place, { thread = thread, at_ms = at_ms })
end

function Simulation:spawn(delay_ms, method, ...)
  local arguments = { ... }
  local thread = coroutine.create(function()
    method(self, unpack(arguments))
  end)
  self:schedule(thread, delay_ms)
end

--- Repeats until Redis takes it.
function Simulation:observe(source, status, fields, asked_ms)
  while true do
    fields.age_ms = asked_ms and self:now_ms() - asked_ms
    local reply = self.payments:observe(source, status, fields)
    if reply.result ~= "unverified" then
      self:count(("%s %s %s"):format(source, status, reply.result))
      return reply.record
    end
    sleep(200)
  end
end

-- The channels. Their books have an entry for each request that reached them.

--- News comes at once or late, and once, twice or never.
function Simulation:notify(source, status, fields)
  for _ = 1, self:random(3) - 1 do
    self:spawn(self:random(self:chance(50) and 50 or 20000), self.observe, source, status, fields)
  end
end

function Simulation:settle(request, status)
  local customer, channel = request.customer, request.channel
  self.books[request.attempt] = status
  if status == "SUCCEEDED" then
    assert(not customer.paid_by, customer.name .. " was charged twice")
    customer.paid_by = request
    local key = not customer.order and request.key or nil
    self:notify(
      "callback",
      status,
      { order = customer.order, key = key, channel = channel, amount = 100, unseen = true }
    )
  else
    self:notify("callback", status, { key = request.key, channel = channel })
    if customer.order then
      self:notify("report", status, { order = customer.order, channel = channel })
    end
  end
end

function Simulation:charge(request)
  local dice = self:random(100)
  if dice <= 25 then
    self.books[request.attempt] = "PENDING"
  else
    self:settle(request, dice <= 65 and "FAILED" or "SUCCEEDED")
  end
end

function Simulation:scan(request)
  if self.books[request.attempt] == "PENDING" then
    self:settle(request, "SUCCEEDED")
  end
end

--- A channel finds a success by its order, and does not find a QR code that nobody has scanned.
function Simulation:query(record)
  local paid = self.requests[record.attempt].customer.paid_by
  if paid and paid.channel == record.channel and (record.order or paid.key == record.key) then
    return "SUCCEEDED"
  end
  local status = self.books[record.attempt]
  return status ~= "PENDING" and status or "NOT_FOUND"
end

function Simulation:close(record)
  if self.books[record.attempt] == "PENDING" then
    self.books[record.attempt] = "CANCELLED"
  end
  return self:query(record)
end

-- A gateway.

--- A claim or a pin is acted on only once the replica has it.
function Simulation:replicate()
  self.replica = self.replica and self.payments.redis:copy()
end

function Simulation:claim(request)
  local fields = { key = request.key, order = request.customer.order or false, channel = request.channel }
  local verdict, record = self.payments:claim(request.attempt, fields)
  self:count("claim " .. verdict)
  if verdict == "claimed" then
    self:replicate()
  end
  return verdict, record
end

--- Returns what the gateway makes of the backend's answer.
function Simulation:send(request)
  local deadline_ms = self:now_ms() + Payments.TIMEOUT_MS
  if self:fault(20) then
    sleep(self:random(500))
    local other = request.channel == CHANNELS[1] and CHANNELS[2] or CHANNELS[1]
    if self:chance(30) or self.payments:pin(request.attempt, other) ~= "pinned" then
      return "RELEASED"
    end
    self:count("pinned")
    self:replicate()
    request.channel = other
  end
  if self:fault(40) then
    if self:chance(70) then
      self:spawn(self:random(deadline_ms + Payments.GRACE_MS - self:now_ms() - 1), self.charge, request)
    end
    sleep(self:random(deadline_ms - self:now_ms()))
    return "UNKNOWN"
  end
  sleep(self:random(1500))
  self:charge(request)
  local answer = self.books[request.attempt]
  sleep(self:random(300))
  return answer
end

--- Returns the state that the customer is told for this key, if any.
function Simulation:serve(customer, key)
  self.serial = self.serial + 1
  local attempt = ("a%04d"):format(self.serial)
  local request = { attempt = attempt, customer = customer, key = key, channel = CHANNELS[self:random(2)] }
  self.requests[attempt] = request
  if self:fault(10) then
    -- The claim timed out. It and its abort reach Redis in either order.
    self:spawn(self:random(400), self.claim, request)
    self:spawn(self:random(400), self.observe, "abort", "RELEASED", { attempt = attempt })
    return nil
  end
  local verdict, record = self:claim(request)
  if verdict ~= "claimed" then
    return verdict == "repeat" and record.state or nil
  end
  local status = self:send(request)
  if self:fault(15) then
    self:count("gateway died")
    return nil
  elseif self:fault(10) then
    sleep(self:random(3 * Payments.LEASE_MS))
  end
  record = self:observe("answer", status, { attempt = attempt, channel = request.channel })
  if status == "PENDING" and self:chance(70) then
    self:spawn(self:random(2 * QR_LIFE_MS), self.scan, request)
  end
  return record.state
end

-- A customer, who tries until told that it is paid.

function Simulation:click(customer)
  local key = customer.name .. "-key" .. customer.keys
  local state = self:serve(customer, key)
  if state == "SUCCEEDED" then
    assert(customer.paid_by, customer.name .. " was told of a payment that no channel has")
    customer.is_done = true
  elseif (state == "FAILED" or state == "CANCELLED") and key == customer.name .. "-key" .. customer.keys then
    customer.keys = customer.keys + 1
  end
end

function Simulation:shop(customer)
  while not customer.is_done do
    self:spawn(0, self.click, customer)
    if customer.order and self:fault(25) then
      -- Another tab, with a key of its own.
      self:spawn(self:random(3000), self.serve, customer, customer.name .. "-tab" .. self:random(3))
    end
    sleep(self:random(self:chance(30) and 100 or 4000))
    if self:now_ms() > self.calm_from_ms and self:is_shown_paid(customer) then
      return
    end
  end
end

--- The status page is the only way to learn that another tab has paid.
function Simulation:is_shown_paid(customer)
  local record = customer.order and self.payments:run("lookup", { order = customer.order }).record
  return record and record.state == "SUCCEEDED"
end

-- The daemon.

function Simulation:inquire(record)
  local asked_ms, source, status = self:now_ms(), "query", self:query(record)
  local may_close = record.state == "UNKNOWN" or asked_ms > record.created_ms + QR_LIFE_MS
  if status == "NOT_FOUND" and may_close then
    source, status = "close", self:close(record)
  end
  sleep(self:random(self:fault(30) and 15000 or 100))
  self:observe(source, status, { attempt = record.attempt, channel = record.channel }, asked_ms)
end

function Simulation:shuffle(list)
  for i = #list, 2, -1 do
    local other = self:random(i)
    list[i], list[other] = list[other], list[i]
  end
end

function Simulation:open_records()
  local records = {}
  for _, row in pairs(self.payments.journal) do
    records[#records + 1] = OPEN[row.record.state] and row.record or nil
  end
  table.sort(records, function(a, b)
    return a.attempt < b.attempt
  end)
  return records
end

function Simulation:run_daemon()
  local payments = self.payments
  repeat
    sleep(self:random(1500))
    if not payments:instance().verified then
      local restored = payments:recover(function(records)
        self:shuffle(records)
      end)
      self:count(restored > 0 and "restored" or "checked")
      self:replicate()
    end
    if payments:run("expire", { limit = 100 }).expired > 0 then
      self:count("lease ended")
    end
    payments:drain()
    local open = self:open_records()
    for _, record in ipairs(open) do
      if record.state ~= "IN_FLIGHT" and self:chance(40) then
        self:spawn(0, self.inquire, record)
      end
    end
  until not open[1] and not self.queue[1]
end

function Simulation:break_redis()
  while self:now_ms() < self.calm_from_ms do
    sleep(self:random(20000))
    if self:chance(50) then
      self:count("Redis lost")
      self.payments:drain()
      self.payments:lose_redis()
    else
      self:count("Redis failed over")
      self.replica = self.payments.redis:copy()
      sleep(self:random(1500))
      self.payments.redis, self.replica = self.replica, nil
    end
  end
end

--- The journal must agree with the books on every attempt, and Redis must empty itself.
function Simulation:audit(customers)
  local payments = self.payments
  for _, customer in ipairs(customers) do
    assert(customer.paid_by, customer.name .. " never paid")
    assert(
      payments.journal[customer.paid_by.attempt],
      customer.name .. " paid, and the journal does not know"
    )
  end
  for attempt, row in pairs(payments.journal) do
    local record, booked = row.record, self.books[attempt]
    assert(not record.conflict, attempt .. " is in conflict, although no channel erred")
    assert(
      (record.state == "SUCCEEDED") == (booked == "SUCCEEDED") and booked ~= "PENDING",
      ("%s is %s in the journal and %s in the books"):format(attempt, record.state, booked)
    )
    assert(
      not booked or record.channel == self.requests[attempt].channel,
      attempt .. " is on another channel"
    )
  end
  assert(not payments:changes()[1], "the stream is not empty")
  payments:wait(Payments.RETENTION_MS + 1)
  for _, key in ipairs(payments.redis:keys()) do
    assert(
      key == Payments.STREAM or key == "hc:pay:check" or key:find("^hc:pay:known:"),
      key .. " stays in Redis for ever"
    )
  end
end

--- Throws at the first breach. Returns how often each kind of event happened.
return function(seed)
  local self = setmetatable({
    state = seed * 7919 + 104729,
    payments = Payments.new(),
    queue = {},
    requests = {},
    books = {},
    seen = {},
    serial = 0,
  }, Simulation)
  self.calm_from_ms = self:now_ms() + FAULTS_MS
  local customers = {}
  for i = 1, CUSTOMERS do
    customers[i] = { name = "customer" .. i, order = i % 4 ~= 0 and "order" .. i or nil, keys = 1 }
    self:spawn(self:random(FAULTS_MS / 2), self.shop, customers[i])
  end
  self:spawn(0, self.run_daemon)
  self:spawn(0, self.break_redis)

  while self.queue[1] do
    local due = table.remove(self.queue)
    assert(due.at_ms < self.calm_from_ms + GIVE_UP_MS, "payments are still open an hour after the last fault")
    self.payments.clock.now_ms = due.at_ms
    local ok, delay_ms = coroutine.resume(due.thread)
    if not ok then
      error(debug.traceback(due.thread, delay_ms), 0)
    elseif coroutine.status(due.thread) == "suspended" then
      self:schedule(due.thread, delay_ms)
    end
  end
  self:audit(customers)
  return self.seen
end
