-- The daemon has committed the stream up to `through`. Only now may entries go, and may finished
-- attempts, listed in `settled` as [attempt, rev], start their retention.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/new_indexes.lua
-- luacheck: read globals request store transitions new_indexes

local batch = request.read({ through = "string", retention_ms = "number", settled = "table?" })
if not batch.through:find("^%d+%-%d+$") then
  request.refuse("through", "a stream id")
elseif batch.retention_ms < 1 or batch.retention_ms % 1 ~= 0 then
  request.refuse("retention_ms", "a positive integer")
end

local finished = {}
for _, entry in ipairs(batch.settled or {}) do
  local record = store.load(entry[1])
  -- A later revision is still in the stream, and will be reported in its turn.
  if record and record.rev == entry[2] and transitions.is_finished(record) then
    finished[#finished + 1] = record
  end
end

local retention_ms = ("%d"):format(batch.retention_ms)
local indexes = new_indexes(store, transitions)
for _, record in ipairs(finished) do
  indexes.retire(record, retention_ms)
end
redis.call("XTRIM", store.JOURNAL, "MINID", batch.through)
redis.call("XDEL", store.JOURNAL, batch.through)
return '{"result":"ok"}'
