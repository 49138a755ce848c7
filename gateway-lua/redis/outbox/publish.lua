-- Appends events to the stream that merchants read. ARGV[2] is its greatest length; then come id,
-- type and body for each event. Room is made only by dropping what every consumer group has
-- acknowledged. The reply is how many were appended and, if not all, the group in the way.

local STREAM = ARGV[1] .. "hc:payment_events"
local FIRST_EVENT, FIELDS = 3, 3
-- More than one, so that the stream shrinks to a limit that was lowered.
local DROPS_PER_EVENT = 2

local max_length = tonumber(ARGV[2])

---@param id string
---@return string key that sorts as the id does
local function sortable(id)
  local ms, sequence = id:match("(%d+)%-(%d+)")
  return ("0"):rep(20 - #ms) .. ms .. ("0"):rep(20 - #sequence) .. sequence
end

local groups = {}
for i, listing in ipairs(redis.call("EXISTS", STREAM) == 1 and redis.call("XINFO", "GROUPS", STREAM) or {}) do
  local info = {}
  for field = 1, #listing, 2 do
    info[listing[field]] = listing[field + 1]
  end
  groups[i] = {
    name = info.name,
    delivered = sortable(info["last-delivered-id"]),
    oldest_pending = info.pending > 0 and sortable(redis.call("XPENDING", STREAM, info.name)[2]),
  }
end

---@return string? group one that still needs the oldest entry, which then stays
local function drop_oldest()
  local oldest = sortable(redis.call("XRANGE", STREAM, "-", "+", "COUNT", 1)[1][1])
  for _, group in ipairs(groups) do
    if oldest > group.delivered or (group.oldest_pending and oldest >= group.oldest_pending) then
      return group.name
    end
  end
  redis.call("XTRIM", STREAM, "MAXLEN", redis.call("XLEN", STREAM) - 1)
  return nil
end

local appended = 0
for i = FIRST_EVENT, #ARGV, FIELDS do
  for _ = 1, DROPS_PER_EVENT do
    local in_the_way = redis.call("XLEN", STREAM) >= max_length and drop_oldest()
    if in_the_way then
      return { appended, in_the_way }
    end
  end
  redis.call("XADD", STREAM, "*", "id", ARGV[i], "type", ARGV[i + 1], "body", ARGV[i + 2])
  appended = appended + 1
end
return { appended }
