-- A node's heartbeat. The answer holds the state when the node is behind within this epoch; from
-- another epoch it calls put_back.
-- ARGV: prefix, "gateways" or "daemons", JSON {name, epoch, version, config_id?, journal_problem?, carried?},
-- metrics or "", survey or "".

--#include redis/routing/carried.lua
--#include redis/routing/store.lua
-- luacheck: read globals carried store

local FORGET_AFTER_MS = 600000

local nodes_key, beat, metrics = store.key(ARGV[2]), cjson.decode(ARGV[3]), ARGV[4]
local metrics_key = store.key(ARGV[2] .. ":metrics")
local surveys_key, survey = store.key(ARGV[2] .. ":surveys"), ARGV[5] or ""

local nodes = store.read_hash(nodes_key)
local last = nodes[beat.name] or {}
beat.totals = last.totals
if beat.epoch ~= store.epoch or beat.version ~= store.version then
  beat.behind_since_ms = last.version == beat.version and last.behind_since_ms or store.now_ms
end
if beat.carried then
  local totals = { at_ms = store.now_ms, counts = beat.carried }
  carried.add(store.key("routing:carried"), carried.growth(beat.totals, totals), store.now_ms)
  beat.totals, beat.carried = totals, nil
end
beat.seen_ms, nodes[beat.name] = store.now_ms, beat
redis.call("HSET", nodes_key, beat.name, cjson.encode(beat))
if metrics ~= "" then
  redis.call("HSET", metrics_key, beat.name, metrics)
end
if survey ~= "" then
  redis.call("HSET", surveys_key, beat.name, survey)
end
for name, node in pairs(nodes) do
  if store.now_ms - node.seen_ms > FORGET_AFTER_MS then
    redis.call("HDEL", nodes_key, name)
    redis.call("HDEL", metrics_key, name)
    redis.call("HDEL", surveys_key, name)
  end
end

return cjson.encode({
  epoch = store.epoch,
  table_age_ms = store.table_at_ms and store.now_ms - store.table_at_ms,
  state = beat.epoch == store.epoch and beat.version ~= store.version and cjson.encode(store.load()) or nil,
})
