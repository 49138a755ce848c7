-- Which Redis this is, and whether the daemon has checked it against the journal. A restart or a
-- failover can lose the last claims yet keep any marker, so the marker names the replication id,
-- which both of them change.

local MARKER = ARGV[1] .. "hc:pay:verified"
local CHECK = ARGV[1] .. "hc:pay:checking"

local replication = redis.call("INFO", "replication")
local is_master = replication:find("role:master", 1, true) ~= nil
local id = replication:match("master_replid:(%x+)")
local marker = redis.call("HMGET", MARKER, "instance", "epoch")

local server = {
  verified = is_master and marker[1] == id,
  ---@type string? the daemon's name for its last check
  epoch = marker[2] or nil,
}

---A replica reports once a second, so one with a greater lag has stalled.
---@return integer replicas how many a write should wait for; at least 1 while any is online
function server.replicas_to_await()
  local online, prompt = 0, 0
  for lag in replication:gmatch("state=online,offset=%d+,lag=(%d+)") do
    online, prompt = 1, prompt + (tonumber(lag) <= 1 and 1 or 0)
  end
  return math.max(online, prompt)
end

---After a restart, unlike a promotion, replication offsets start again from 0.
---@return integer? syncing how many replicas are connected but not yet online; nil after a promotion
function server.replicas_syncing_since_restart()
  if replication:find("master_replid2:0+%s") then
    local _, online = replication:gsub("state=online", "")
    return tonumber(replication:match("connected_slaves:(%d+)")) - online
  end
end

---Names this instance and its data, so that a restart or a flush voids a check that is under way.
---@param nonce string
---@return string
function server.issue_ticket(nonce)
  redis.call("SET", CHECK, nonce, "NX")
  return id .. ":" .. redis.call("GET", CHECK)
end

---@param ticket string
---@return boolean
function server.honours(ticket)
  local nonce = redis.call("GET", CHECK)
  return is_master and nonce ~= false and ticket == id .. ":" .. nonce
end

---@param epoch string
function server.mark_verified(epoch)
  redis.call("HSET", MARKER, "instance", id, "epoch", epoch)
  redis.call("DEL", CHECK)
end

return server
