-- The gateway's calls to the payment scripts. The scripts decide; this sees that they are told.

local Batches = require("switchback.guard.batches")
local Deferred = require("switchback.guard.deferred")
local cjson = require("cjson")
local log = require("switchback.log")
local new_table = require("table.new")

local UNVERIFIED = "the daemon has not yet checked this Redis against the journal"

---A claim that this worker owns.
---@class Attempt
---@field id string
---@field record string
---@field check? string under which Redis granted it; nil once it has been given back
---@field is_unkept? true the claim log lacks it
---@field was_given? boolean Redis has taken it back from this worker, and may lose it again
---@field partition? integer
---@field shared? PaymentIntent in a cluster, its claim, if another partition knows its key or number
---@field holder? PaymentRecord another attempt that a pin found to have locked the order since the claim

---@class Ending: Receipt
---@field status PaymentState
---@field channel? string
---@field health Health
---@field detail string
---@field source? string
---@field attempt? string

---@alias Looked { record: PaymentRecord?, records: PaymentRecord[]?, in_conflict: boolean?, is_unsure: boolean? }

---@class Attempts
---@field private redis RedisClient
---@field private keeper ClaimKeeper
---@field private claims Batches
---@field private observations Batches
---@field private deferred DeferredWrites
---@field private worker_tag? string
---@field private serial integer
local Attempts = {}
Attempts.__index = Attempts

-- A pin that a failover could lose must not be acted on.
local REPLICATED = {
  replicas = function(reply)
    return tonumber(reply[#reply])
  end,
}

---@param redis RedisClient
---@param keeper ClaimKeeper
---@param calls string[]
---@return string[]? reply, string? err, boolean? sent
local function claim_all(redis, keeper, calls)
  local reply, err, sent = redis:run("payment/claim", calls, REPLICATED)
  if not reply then
    return nil, err, sent
  end
  -- First the ends of earlier attempts, on which the claims rest.
  local claimed = { unpack(reply, 2 * #calls + 1, #reply - 2) }
  for i = 1, #calls do
    claimed[#claimed + 1] = reply[2 * i - 1] == "claimed" and reply[2 * i] or nil
  end
  if claimed[1] then
    local may_send, is_kept = keeper:keep_grant(claimed, reply[#reply - 1])
    if not may_send then
      return nil, UNVERIFIED, true
    end
    reply.is_unkept = not is_kept or nil
  end
  return reply
end

---@param redis RedisClient
---@param keeper ClaimKeeper
---@param calls string[][] each an observation and its stored answer
---@return table[]? replies with a `record` still in JSON and nothing else, or as the script gave them
---@return string? err
local function observe_all(redis, keeper, calls)
  local args = new_table(2 * #calls, 0)
  for i, call in ipairs(calls) do
    args[2 * i - 1], args[2 * i] = call[1], call[2]
  end
  local lines, err = redis:run("payment/observe", args)
  if not lines then
    return nil, err
  end
  local replies, records, from = new_table(#calls, 0), new_table(#calls, 0), 1
  for i = 1, #calls do
    local newline = lines:find("\n", from, true) or #lines + 1
    local _, last = lines:find(',"record":', from, true)
    if last and last < newline then
      replies[i] = { record = lines:sub(last + 1, newline - 2) }
      records[#records + 1] = replies[i].record
    else
      replies[i] = cjson.decode(lines:sub(from, newline - 1))
    end
    from = newline + 1
  end
  keeper:keep(records)
  return replies
end

---@param deps { redis: RedisClient, metrics: table }
---@param keeper ClaimKeeper
---@return Attempts
function Attempts.new(deps, keeper)
  deps.redis:load("payment/claim", "payment/pin", "payment/observe", "payment/lookup")
  local counter = deps.metrics:counter(
    "switchback_guard_deferred_writes_total",
    "Answers and aborts that Redis could not take at once.",
    { "result" }
  )
  local deferred = Deferred.new(function(result)
    counter:add(1, result)
  end)
  return setmetatable({
    redis = deps.redis,
    keeper = keeper,
    claims = Batches.new(function(calls)
      return claim_all(deps.redis, keeper, calls)
    end),
    observations = Batches.new(function(calls)
      return observe_all(deps.redis, keeper, calls)
    end),
    deferred = deferred,
    serial = 0,
  }, Attempts)
end

---Ids start with the time, which keeps the journal's index compact.
---@private
---@return string
function Attempts:next_id()
  self.worker_tag = self.worker_tag or ngx.var.request_id:sub(1, 12)
  self.serial = (self.serial + 1) % 0x10000
  return ("%011x%s%04x"):format(ngx.now() * 1000, self.worker_tag, self.serial)
end

---@param err? string
local function warn(err)
  if log.is_due("guard") then
    log.warn("the payment guard cannot use Redis: " .. tostring(err))
  end
end

---@private
---@param observation string
---@param stored? string
---@return table? reply nil when it must be submitted again
function Attempts:observe(observation, stored)
  local batch, place = self.observations:submit({ observation, stored or "" })
  local reply = batch.reply and batch.reply[place]
  if reply and reply.result ~= "unverified" then
    return reply
  end
  warn(batch.err or UNVERIFIED)
end

---@param id string
---@return string observation
local function abort_of(id)
  return cjson.encode({ source = "abort", status = "RELEASED", attempt = id, detail = "never sent" })
end

---This and `report_later` stand apart, because LuaJIT compiles no path through a function that has a closure.
---@private
---@param id string of an attempt that Redis may have granted, and that is never sent
function Attempts:abort_later(id)
  local abort = abort_of(id)
  self.deferred:add(function()
    return self:observe(abort) ~= nil
  end)
end

---Frees the order of a claim that was granted, and may not be sent after all.
---@param attempt Attempt
function Attempts:abort(attempt)
  local abort = abort_of(attempt.id)
  if not self:report(attempt, abort) then
    self:report_later(attempt, abort)
  end
end

function Attempts:start()
  self.keeper:start()
end

---@param intent PaymentIntent
---@param channel? string without one, a payment only asks whether it is a repeat
---@param timeout_ms number
---@return string verdict as the script gives it, or "unavailable"
---@return Attempt|PaymentRecord|string|nil subject the new attempt, the record in the way, or a question
---@return string? stored the answer to replay
function Attempts:claim(intent, channel, timeout_ms)
  local id = self:next_id()
  intent.attempt, intent.channel, intent.timeout_ms = id, channel, timeout_ms
  local batch, place = self.claims:submit(cjson.encode(intent))
  local reply = batch.reply
  if not reply then
    warn(batch.err)
    if batch.sent and (channel or intent.kind) and not intent.is_probe then
      self:abort_later(id)
    end
    return "unavailable"
  end
  local verdict, subject = reply[2 * place - 1], reply[2 * place]
  if verdict == "claimed" then
    return verdict, { id = id, record = subject, check = reply[#reply - 1], is_unkept = reply.is_unkept }
  elseif verdict == "recall" then
    return verdict, subject
  elseif verdict == "unverified" then
    warn(UNVERIFIED)
  end
  local newline = subject:find("\n", 1, true)
  if newline then
    return verdict, cjson.decode(subject:sub(1, newline - 1)), subject:sub(newline + 1)
  end
  return verdict, subject ~= "" and cjson.decode(subject) or nil
end

---@param attempt Attempt
---@param channel string
---@param reason? string why the last channel counts as not reached
---@return boolean may_send
function Attempts:pin(attempt, channel, reason)
  local argument = cjson.encode({ attempt = attempt.id, channel = channel, reason = reason })
  local reply, err = self.redis:run("payment/pin", { argument }, REPLICATED)
  if not reply then
    warn(err)
  elseif reply[1] == "pinned" then
    attempt.record, attempt.check = reply[2], reply[3]
    local may_send, is_kept = self.keeper:keep_grant({ attempt.record }, reply[3])
    attempt.is_unkept = not is_kept or nil
    return may_send
  elseif reply[1] == "order_locked" then
    attempt.holder = cjson.decode(reply[2])
  end
  return false
end

---@private
---@param attempt Attempt
---@param observation string
---@param stored? string
---@return table? reply nil when it must be submitted again
function Attempts:report(attempt, observation, stored)
  local given = not attempt.is_unkept and self.keeper:last_given()
  local reply = self:observe(observation, stored)
  -- While Redis is checked or refilled, it cannot say that an attempt is missing.
  if not reply and attempt.is_unkept and not attempt.was_given then
    attempt.was_given = self.keeper:give_back(attempt.record)
  end
  -- Under one check nothing is lost: an attempt that is gone has left for the journal.
  if not reply or reply.result ~= "missing" or reply.check == (attempt.check or reply.check) then
    return reply
  elseif reply.check == given then
    -- The same goes once the log has been given back. To give it again would stop all payments for another check.
    return reply
  elseif self.keeper:give_back(attempt.record) then
    attempt.check = nil
  end
end

---@private
---@param attempt Attempt
---@param observation string
---@param stored? string
function Attempts:report_later(attempt, observation, stored)
  self.deferred:add(function()
    return self:report(attempt, observation, stored) ~= nil
  end)
end

---Reports how the attempt ended: now, or in the background if Redis cannot take it.
---@param attempt Attempt
---@param ending Ending
---@param stored? string the answer to replay
---@return string? record as it now stands, if Redis said. It stays JSON, since few callers look into it.
function Attempts:finish(attempt, ending, stored)
  ending.source, ending.attempt = "answer", attempt.id
  local observation = cjson.encode(ending)
  local reply = self:report(attempt, observation, stored)
  if reply then
    return reply.record
  end
  self:report_later(attempt, observation, stored)
end

---@param wanted PaymentName
---@return Looked? found nil when Redis cannot say
function Attempts:lookup(wanted)
  local reply, err = self.redis:run("payment/lookup", { cjson.encode(wanted) })
  local found = reply and cjson.decode(reply)
  if found and found.result ~= "unverified" then
    return found
  end
  warn(err or UNVERIFIED)
end

return Attempts
