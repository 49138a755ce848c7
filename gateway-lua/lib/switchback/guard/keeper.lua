-- Keeps each claim outside Redis until the journal has it, and gives it back when Redis may have lost it. The daemon
-- lets payments in again only after every live gateway has done so.

local cjson = require("cjson")
local log = require("switchback.log")

local ROUND_S = 0.2
-- There are two dozen partitions to call. The leader waits a second for a gateway that it has not heard of.
local PARTITION_ROUND_S = 0.5
local BATCH = 200

---@class KeptPartition
---@field number integer
---@field rebind fun(check: string): boolean gives back the bindings that lie in it

---@class ClaimKeeper
---@field private name string the gateway's
---@field private redis RedisClient
---@field private dict ngx.shared.DICT
---@field private claims ClaimLog
---@field private partition? KeptPartition
---@field private begun string in the shared dict: the check for which this gateway last began to give back its claims
---@field private ended string likewise, the check for which it last gave them all
---@field private unkept Counter
---@field private closed_at? { check: string, last_id: string } where the stream stood after the log was closed
local Keeper = {}
Keeper.__index = Keeper

---@param deps { settings: { name: string }, redis: RedisClient, dict: ngx.shared.DICT, metrics: Metrics }
---@param claims ClaimLog
---@param partition? KeptPartition
---@return ClaimKeeper
function Keeper.new(deps, claims, partition)
  deps.redis:load("payment/give_back")
  local unkept = deps.metrics:counter(
    "switchback_guard_unkept_total",
    "Changes of payments that could not be written to the gateway's claim log.",
    {}
  )
  unkept:add(0)
  return setmetatable({
    name = deps.settings.name,
    redis = deps.redis,
    dict = deps.dict,
    claims = claims,
    partition = partition,
    begun = "give_back" .. (partition and partition.number or ""),
    ended = "given_back" .. (partition and partition.number or ""),
    unkept = unkept,
  }, Keeper)
end

---@param check string
---@return boolean is_current false once the log is being given back for another
function Keeper:is_current(check)
  return (self.dict:get(self.begun) or check) == check
end

---@return string? check the latest for which Redis has had the whole log
function Keeper:last_given()
  return self.dict:get(self.ended) --[[@as string?]]
end

---Redis still has what cannot be written here, so a full disk stops no payment.
---@param records string[]
---@return boolean is_kept
function Keeper:keep(records)
  if not records[1] then
    return true
  end
  local ok, err = self.claims:append(records)
  if not ok then
    self.unkept:add(#records)
    if log.is_due("claim log") then
      log.warn("the claim log cannot be written, so only Redis has the newest payments: " .. tostring(err))
    end
  end
  return ok and true or false
end

---A claim or a pin that an earlier Redis granted is not kept, or the next loss would bring back what was never sent.
---That is asked twice, because the log may be given back just before the records reach it.
---@param records string[]
---@param check string under which Redis granted them
---@return boolean may_send
---@return boolean is_kept
function Keeper:keep_grant(records, check)
  local is_kept = self:is_current(check) and self:keep(records)
  return self:is_current(check), is_kept
end

---@private
---@param fields table
---@param records? string[]
---@return table? reply
function Keeper:call(fields, records)
  fields.gateway, fields.nonce = self.name, ("%x%08x"):format(ngx.now() * 1000, math.random(2 ^ 31 - 1))
  local reply = self.redis:run("payment/give_back", { cjson.encode(fields), unpack(records or {}) })
  return reply and cjson.decode(reply)
end

---For a record that is still at hand, in case the log could not take it.
---@param record string
---@return boolean is_taken
function Keeper:give_back(record)
  return self:call({}, { record }) ~= nil
end

function Keeper:round()
  local has_closed_file, closed_at = self.claims:close(), self.closed_at
  local reply = self:call({ through = closed_at and closed_at.last_id })
  -- After a reload the log is the new worker's.
  if not reply or ngx.worker.exiting() then
    return
  end
  local check = reply.check
  self.dict:set(self.begun, check)
  self.closed_at = nil
  if reply.given ~= check then
    local gave_all = self.claims:each_batch(BATCH, function(records)
      return (self:call({}, records) or {}).check == check
    end)
    if gave_all and (not self.partition or self.partition.rebind(check)) then
      self.dict:set(self.ended, check)
      self:call({ given = check })
    end
  elseif not closed_at or closed_at.check ~= check then
    self.closed_at = has_closed_file and reply or nil
  elseif reply.is_journalled then
    self.claims:drop_closed()
  else
    self.closed_at = closed_at
  end
end

function Keeper:start()
  local is_busy = false
  local function round(is_exiting)
    if is_exiting or is_busy then
      return
    end
    is_busy = true
    local ok, err = pcall(self.round, self)
    is_busy = false
    if not ok and log.is_due("claim log") then
      log.error("the claim log was not given back: " .. tostring(err))
    end
  end
  if ngx.worker.id() == 0 then
    assert(ngx.timer.at(0, round))
    assert(ngx.timer.every(self.partition and PARTITION_ROUND_S or ROUND_S, round))
  end
end

return Keeper
