-- Carries counts from the workers to Redis, through a shared dict that outlasts a reload. A batch is numbered once and
-- sent unchanged until Redis has taken it, so the daemon knows what comes twice.

local Cells = require("switchback.tally.cells")
local log = require("switchback.log")

local QUEUE, LOCK = "tally queue", "tally lock"
-- "sender serial" of the last count that Redis has taken, then the lines of the batch that is on its way.
local OUTGOING = "tally outgoing"
-- About 4 MB of the dict.
local MAX_QUEUED = 30000
local BATCH = 500
local BATCHES_A_ROUND = 4
-- Far longer than a round, unless its worker has died.
local LOCK_S = 30

---@class TallyHandover
---@field private name string the gateway's
---@field private dict ngx.shared.DICT
---@field private redis RedisClient
---@field private dropped Counter
local Handover = {}
Handover.__index = Handover

---@param deps { settings: { name: string }, dict: ngx.shared.DICT, redis: RedisClient, metrics: Metrics }
---@return TallyHandover
function Handover.new(deps)
  deps.redis:load("tally/add")
  local dropped = deps.metrics:counter(
    "switchback_gateway_counts_dropped_total",
    "Events that reports will lack, because too many counts were waiting for Redis or the daemon.",
    {}
  )
  dropped:add(0)
  return setmetatable(
    { name = deps.settings.name, dict = deps.dict, redis = deps.redis, dropped = dropped },
    Handover
  )
end

---@private
---@param line string
function Handover:drop(line)
  self.dropped:add(assert(tonumber(line:match("(%d+) %d+$"))))
  if log.is_due("counts dropped") then
    log.warn("too many counts are waiting for Redis or the daemon, so reports will lack the newest")
  end
end

---@param lines string[]
function Handover:queue(lines)
  for _, line in ipairs(lines) do
    if (self.dict:llen(QUEUE) or 0) >= MAX_QUEUED or not self.dict:rpush(QUEUE, line) then
      self:drop(line)
    end
  end
end

---Adds up what several workers counted in the same second.
---@private
---@param head string
---@return string? batch nil when nothing waits
function Handover:seal(head)
  local cells = Cells.new()
  for _ = 1, BATCH do
    local line = self.dict:lpop(QUEUE)
    if not line then
      break
    end
    cells:add_line(line --[[@as string]])
  end
  local lines = cells:take()
  local batch = lines[1] and head .. "\n" .. table.concat(lines, "\n")
  if batch and self.dict:set(OUTGOING, batch) then
    return batch
  end
  for _, line in ipairs(lines) do
    self:drop(line)
  end
end

---@private
---@return boolean is_taken
function Handover:send_batch()
  local kept = self.dict:get(OUTGOING) --[[@as string?]]
    or ngx.md5(("%s %.3f %f"):format(self.name, ngx.now(), math.random())):sub(1, 16) .. " 0"
  local batch = kept:find("\n", 1, true) and kept or self:seal(kept)
  if not batch then
    return false
  end
  local sender, serial = batch:match("^(%w+) (%d+)")
  local args = { sender, serial }
  for line in batch:gmatch("\n([^\n]+)") do
    args[#args + 1] = line
  end
  -- A worker that stood still for longer than its lock must not set the serial back.
  if self.redis:run("tally/add", args) ~= 1 or self.dict:get(OUTGOING) ~= batch then
    return false
  end
  self.dict:set(OUTGOING, ("%s %d"):format(sender, serial + #args - 2))
  return true
end

---Calls Redis only if something waits. The routing sync already logs that Redis is away.
function Handover:send()
  if not self.dict:add(LOCK, true, LOCK_S) then
    return
  end
  for _ = 1, BATCHES_A_ROUND do
    if not self:send_batch() then
      break
    end
  end
  self.dict:delete(LOCK)
end

return Handover
