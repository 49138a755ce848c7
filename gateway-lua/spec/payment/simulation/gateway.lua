-- A gateway, step for step as guard/init.lua, refunding.lua and attempts.lua, with time passing between the steps.

local Books = require("payment.simulation.books")
local Channels = require("payment.simulation.channels")
local World = require("payment.simulation.world")
local cjson = require("cjson")
local new_keeper = require("payment.simulation.keeper")
local transitions = require("switchback.guard.transitions")

-- Without the modules that it requires, which need nginx. `report` uses none of them.
local Attempts =
  setfenv(assert(loadfile("lib/switchback/guard/attempts.lua")), { require = function() end })()

local MAX_RECALLS = 3

local Gateway = {}
Gateway.__index = Gateway

---@param deps { name: string, world: table, books: table, journal: table, channels: table, resolver: table }
function Gateway.new(deps)
  deps.keeper = new_keeper(deps.world, deps.name)
  return setmetatable(deps, Gateway)
end

--- The reply may come from a Redis that has been lost since.
---@param records string[] the granted one last
---@return boolean may_send
function Gateway:keep_grant(request, records, check)
  self.books:check_grant(request)
  self.world:lag(5, 3000)
  request.record, request.check = records[#records], check
  local may_send = self.keeper:keep_grant(records, check)
  self.world:count(may_send and "granted" or "granted too late")
  return may_send
end

---@return table? reply nil when it must be submitted again
function Gateway:observe(observation)
  local line = self.world.redis:run("payment/observe", cjson.encode(observation), "")
  local reply = cjson.decode(line)
  self.world:count(observation.source .. " " .. observation.status .. " " .. reply.result)
  self.world:lag(5, 3000)
  self.keeper:keep({ line:match(',"record":(.*)}$') })
  return reply.result ~= "unverified" and reply or nil
end

--- As a deferred write.
function Gateway:insist(write, ...)
  while not write(self, ...) do
    World.sleep(self.world:random(3000))
  end
end

function Gateway:abort(request)
  local observation = { source = "abort", status = "RELEASED", attempt = request.attempt }
  self.world:spawn(self.world:random(400), self.insist, self, self.observe, observation)
end

--- Redis names a refund's channel, and its amount if it had none.
function Gateway:take_refund(request, record)
  request.channel, request.amount = record.channel, record.amount
  Books.check_channel(request)
  local payment = record.payment and self.journal.rows[record.payment]
  if record.channel == "" then
    self.world:count("refund of an order never seen")
  elseif payment and transitions.in_conflict(payment.record) then
    self.world:count("refund of a conflict")
  elseif not request.source.paid_by then
    self.world:count("refund of an open order")
  elseif request.takes_rest then
    self.world:count("refund of all that is left")
  end
end

function Gateway:run_claim(request, recalled)
  local reply = self.world.redis:run(
    "payment/claim",
    cjson.encode({
      attempt = request.attempt,
      key = request.key,
      order = request.order,
      channel = request.channel,
      amount = request.amount,
      kind = request.kind,
      refund = request.refund,
      takes_rest = request.takes_rest,
      may_be_open = request.may_be_open,
      fingerprint = "body",
      timeout_ms = World.TIMEOUT_MS,
      recalled = recalled,
    })
  )
  local event = (request.kind or "claim") .. " " .. reply[1]
  self.world:count((recalled and "recalled " or "") .. event)
  if self.world.redis:call("HGET", "hc:pay:check", "refilled_ms") then
    self.world:count(event .. " during a refill")
  end
  if request.kind and reply[1] == "claimed" then
    self:take_refund(request, cjson.decode(reply[2]))
  elseif reply[1] == "exceeds" then
    Books.check_refundable(request.source, tonumber(cjson.decode(reply[2]).refundable))
  end
  return reply
end

---@return string verdict, string? subject, table? request
function Gateway:claim(intent)
  local world, recalled = self.world, nil
  for _ = 0, MAX_RECALLS do
    local request = self.books:new_request(intent)
    if world:fault(4) then
      -- The claim timed out. It and its abort reach Redis in either order.
      world:spawn(world:random(400), self.run_claim, self, request, recalled)
      self:abort(request)
      break
    end
    request.deadline_ms = world.now_ms + World.TIMEOUT_MS
    local reply = self:run_claim(request, recalled)
    local verdict, subject, records = reply[1], reply[2], { unpack(reply, 3, #reply - 2) }
    records[#records + 1] = subject
    if verdict == "claimed" and not self:keep_grant(request, records, reply[#reply - 1]) then
      self:abort(request)
      break
    elseif verdict ~= "recall" then
      return verdict, subject, request
    end
    world:lag(10, 2000)
    recalled =
      { question = subject, retention_ms = world.retention_ms, records = self.journal:recall(intent) }
    world:lag(25, 10000)
  end
  return "unavailable"
end

function Gateway:pin(request, channel)
  local reply =
    self.world.redis:run("payment/pin", cjson.encode({ attempt = request.attempt, channel = channel }))
  self.world:count("pin " .. reply[1])
  return reply[1] == "pinned" and self:keep_grant(request, { reply[2] }, reply[3])
end

--- It tries each channel once.
function Gateway:dispatch(request)
  local world = self.world
  local status = self.channels:send(request, request.deadline_ms)
  local other = request.channel == Channels.NAMES[1] and Channels.NAMES[2] or Channels.NAMES[1]
  if status == "NOT_SENT" then
    -- A connection takes its time to fail, and news may come meanwhile.
    World.sleep(world:random(World.TIMEOUT_MS / 2))
  end
  if
    status == "NOT_SENT"
    and not request.kind
    and world:chance(80)
    and self:pin(request, other)
    and world.now_ms < request.deadline_ms
  then
    request.channel = other
    status = self.channels:send(request, request.deadline_ms)
  end
  return status == "NOT_SENT" and "RELEASED" or status
end

Gateway.report = Attempts.report

function Gateway:forward(request)
  local world = self.world
  local status = self:dispatch(request)
  if world:fault(8) then
    world:count("worker died")
    return nil
  end
  local observation =
    { source = "answer", status = status, attempt = request.attempt, channel = request.channel }
  world:lag(8, 20000)
  local reply = self:report(request, observation)
  if not reply then
    world:spawn(100, self.insist, self, self.report, request, observation)
  end
  local record = reply and reply.record
  return record and transitions.KIND[status] == "unpaid" and transitions.holds_order(record) and record.state
    or status
end

--- The gateway may stop waiting before the daemon has its answer.
---@param source "close"|"query"
function Gateway:inquire(record, source)
  self.world:spawn(0, self.resolver.inquire, self.resolver, record, self.books:bill_of(record), source)
  World.sleep(self.world:random(World.TIMEOUT_MS / 2))
end

---@return string? state what the client is told of this key, or "SUCCEEDED" if the bill is paid
function Gateway:answer(verdict, subject, request)
  local attempt, state
  if verdict == "claimed" then
    attempt, state = request.attempt, self:forward(request)
  elseif verdict == "repeat" or verdict == "order_locked" then
    local record = cjson.decode(subject)
    attempt, state =
      record.attempt, (verdict == "repeat" or record.state == "SUCCEEDED") and record.state or nil
  end
  if state then
    self.books:check_told(attempt, state)
  end
  return state
end

function Gateway:pay(intent)
  local verdict, subject, request = self:claim(intent)
  local holder = verdict == "order_locked" and not intent.key and cjson.decode(subject)
  if holder and holder.state == "PENDING" and holder.channel ~= intent.channel and self.world.can_ask then
    self:inquire(holder, "close")
    verdict, subject, request = self:claim(intent)
    self.world:count("change of wallet " .. verdict)
  end
  return self:answer(verdict, subject, request)
end

---@return string? state, string verdict, integer? refundable
function Gateway:refund(intent)
  intent.may_be_open = not self.world.can_ask or nil
  local verdict, subject, request = self:claim(intent)
  if verdict == "order_open" then
    self:inquire(cjson.decode(subject), "query")
    intent.may_be_open = self.world:chance(50) or nil
    verdict, subject, request = self:claim(intent)
  end
  local refundable = verdict == "exceeds" and tonumber(cjson.decode(subject).refundable) or nil
  return self:answer(verdict, subject, request), verdict, refundable
end

return Gateway
