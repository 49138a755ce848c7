-- Moves an attempt to another channel after "not sent". The gateway sends only on "pinned".
-- The reply is a list: pinned, record, epoch, replicas to wait for | stale | unverified

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local pin = request.read({ attempt = "string", channel = "string" })

if not server.verified then
  return { "unverified" }
end

local record = store.load(pin.attempt)
if not record or store.end_lease_if_due(record) or record.state ~= "IN_FLIGHT" or record.conflict then
  return { "stale" }
end

local detail = "not sent to " .. record.channel
record.channel = pin.channel
local json = store.commit(record, { event = "pin", source = "gateway", from = "IN_FLIGHT", detail = detail })
return { "pinned", json, server.epoch, server.replicas_to_await() }
