-- The daemon has committed the stream from `from` to `through`. Only now may entries go, and may the
-- attempts in `leaving`, each as [attempt, rev], start their retention. The journal has at least `batches`.

--#include redis/past_maxmemory.lua
--#include redis/payment/lib/request.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/digests.lua
--#include redis/payment/lib/new_orders.lua
-- luacheck: read globals past_maxmemory request store transitions digests new_orders

local batch = request.read({
  from = "string?",
  through = "string?",
  batches = "number?",
  retention_ms = "number",
  leaving = "table",
})
request.stream_id("from", batch.from)
request.stream_id("through", batch.through)
request.positive("retention_ms", batch.retention_ms)

local leaving = {}
for _, entry in ipairs(batch.leaving) do
  local record = store.load(entry[1])
  -- A later revision is still in the stream, and will be reported in its turn.
  if record and record.rev == entry[2] and transitions.may_leave(record) then
    leaving[#leaving + 1] = record
  end
end

past_maxmemory()
-- A turn voids the refill's page, so a call that lets nothing go takes none.
if batch.through or leaving[1] then
  store.take_turn()
end
if batch.batches then
  store.note_batches(batch.batches)
end
local orders, retention_ms = new_orders(store, digests, transitions), ("%d"):format(batch.retention_ms)
for _, record in ipairs(leaving) do
  orders.retire(record, retention_ms)
end
-- A promoted replica may still have the batch before this one, whose attempts then have no TTL. It is read again.
local oldest = batch.from and redis.call("XRANGE", store.JOURNAL, "-", batch.from, "COUNT", "1")[1]
if oldest and oldest[1] ~= batch.from then
  return '{"result":"ok"}'
end
-- A Redis that lacks the entry is not the one that was read, and its earlier entries may be others.
if batch.through and redis.call("XRANGE", store.JOURNAL, batch.through, batch.through)[1] then
  redis.call("XTRIM", store.JOURNAL, "MINID", batch.through)
  redis.call("XDEL", store.JOURNAL, batch.through)
end
return '{"result":"ok"}'
