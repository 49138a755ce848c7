-- The routing state as the scripts see it: for each kind of entry, a hash from channel to JSON.
--
-- Every entry carries the epoch and version of its write. Versions count up within an epoch, and
-- an epoch lasts as long as one Redis process, because the next may have lost writes. Entries are
-- marked as lifted and never deleted, so any two copies merge by keeping the later of each.

--#include redis/past_maxmemory.lua
-- luacheck: read globals past_maxmemory

-- Routing goes on in a full Redis, and only a daemon that can take the lease empties it.
past_maxmemory()

local KINDS = { "verdicts", "force_offs", "weights", "ejections", "restores", "learned" }

local store = { KINDS = KINDS }

---@param name string
---@return string
function store.key(name)
  return ARGV[1] .. "hc:" .. name
end

---@param key string
---@return table<string, any>
function store.read_hash(key)
  local flat, entries = redis.call("HGETALL", key), {}
  for index = 1, #flat, 2 do
    entries[flat[index]] = cjson.decode(flat[index + 1])
  end
  return entries
end

local time = redis.call("TIME")
store.now_ms = time[1] * 1000 + math.floor(time[2] / 1000)

local head_key = store.key("routing")
local head = redis.call("HMGET", head_key, "run_id", "epoch", "version", "table_at_ms", "recorded_at_ms")
local run_id = redis.call("INFO", "server"):match("run_id:(%x+)")
store.epoch, store.version = tonumber(head[2]) or 0, tonumber(head[3]) or 0
store.table_at_ms, store.recorded_at_ms = tonumber(head[4]), tonumber(head[5])

local function next_version()
  store.version = store.version + 1
  redis.call("HSET", head_key, "run_id", run_id, "epoch", store.epoch, "version", store.version)
  local position = store.epoch .. "-" .. store.version
  redis.call("XADD", store.key("routing:changes"), "MAXLEN", 1, position, "at_ms", store.now_ms)
end

--- The clock only seeds an epoch, so that an emptied Redis starts above the ones that it forgot.
---@param after integer
function store.begin_epoch(after)
  store.epoch, store.version = math.max(after + 1, store.now_ms), 0
  next_version()
end

---@return RoutingState
function store.load()
  local state = {}
  for _, kind in ipairs(KINDS) do
    state[kind] = store.read_hash(store.key("routing:" .. kind))
  end
  state.epoch, state.version = store.epoch, store.version
  return state
end

local versioned = false

--- Writes an entry with the epoch and version that it has. All writes of a script are one version.
---@param state RoutingState
---@param kind string
---@param name string
---@param entry RoutingEntry
function store.copy(state, kind, name, entry)
  if not versioned then
    versioned = true
    next_version()
  end
  entry.epoch, entry.version = entry.epoch or store.epoch, entry.version or store.version
  state[kind][name], state.epoch, state.version = entry, store.epoch, store.version
  redis.call("HSET", store.key("routing:" .. kind), name, cjson.encode(entry))
end

---@param state RoutingState
---@param kind string
---@param name string
---@param entry RoutingEntry
function store.put(state, kind, name, entry)
  entry.epoch, entry.version = nil, nil
  store.copy(state, kind, name, entry)
end

function store.confirm_table()
  store.table_at_ms = store.now_ms
  redis.call("HSET", head_key, "table_at_ms", store.now_ms)
end

function store.mark_recorded()
  redis.call("HSET", head_key, "recorded_at_ms", store.now_ms)
end

if head[1] ~= run_id then
  store.begin_epoch(store.epoch)
end

return store
