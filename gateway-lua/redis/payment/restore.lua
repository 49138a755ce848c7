-- Writes back records from the journal that this Redis lacks, or has in an older revision.
-- The reply is JSON: {result: ok|stale, restored}; after "stale" the check starts again.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/new_indexes.lua
-- luacheck: read globals request server store transitions new_indexes

local batch = request.read({ ticket = "string", retention_ms = "number", records = "table" })
if batch.retention_ms < 1 or batch.retention_ms % 1 ~= 0 then
  request.refuse("retention_ms", "a positive integer")
end
local records = {}
for i, json in ipairs(batch.records) do
  records[i] = request.record(json)
end

if not server.honours(batch.ticket) then
  return '{"result":"stale","restored":0}'
end

local indexes, restored = new_indexes(store, transitions), 0
for _, record in ipairs(records) do
  local present = store.load(record.attempt)
  if not present or present.rev < record.rev then
    store.put(record, cjson.encode(record))
    indexes.add(record)
    if record.state == "IN_FLIGHT" then
      store.lease(record)
    else
      redis.call("ZREM", store.LEASES, record.attempt)
    end
    if transitions.is_finished(record) then
      indexes.retire(record, math.max(1, record.updated_ms + batch.retention_ms - store.now_ms))
    end
    restored = restored + 1
  end
end
return cjson.encode({ result = "ok", restored = restored })
