-- Finds an attempt by its id, or the one that speaks for a key or an order.
-- The reply is JSON: {result: found|missing|unverified, record?, in_conflict?}.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
-- luacheck: read globals request server store transitions

local wanted = request.read({ attempt = "string?", key = "string?", order = "string?", identity = "string?" })
if not (wanted.attempt or wanted.key or wanted.order) then
  request.refuse("attempt, key or order", "given")
end

if not server.verified then
  return '{"result":"unverified"}'
end

local records
if wanted.attempt then
  records = { (store.load(wanted.attempt)) }
else
  local kind = wanted.key and "key" or "order"
  records = store.listed(store.index(kind, wanted.identity, wanted[kind]))
end

local record = transitions.foremost(records)
if not record then
  return '{"result":"missing"}'
end
store.end_lease_if_due(record)

local in_conflict
for _, listed in ipairs(records) do
  in_conflict = transitions.in_conflict(listed) or in_conflict
end
return cjson.encode({ result = "found", record = record, in_conflict = in_conflict })
