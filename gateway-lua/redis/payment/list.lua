-- Lists some of the attempts that Redis holds, from the cursor `from`. The last page's `next` is "0".
-- The reply is JSON: {from, next, revisions}, with each revision by its attempt.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request store

-- Most keys on a cluster's shard are other partitions'. A page for every scan would take many times as many turns.
local ENOUGH, MOST_SCANS = 500, 16

local from, prefix = request.read({ from = "string" }).from, store.attempt_key("")

local cursor, found, revisions = from, 0, {}
for _ = 1, MOST_SCANS do
  local page = redis.call("SCAN", cursor, "MATCH", prefix:gsub("%p", "\\%0") .. "*", "COUNT", "1000")
  for _, key in ipairs(page[2]) do
    local attempt = key:sub(#prefix + 1)
    revisions[attempt] = (store.load(attempt) or {}).rev
  end
  cursor, found = page[1], found + #page[2]
  if cursor == "0" or found >= ENOUGH then
    break
  end
end
return cjson.encode({ from = from, next = cursor, revisions = revisions })
