-- Takes back a claim that Redis lost before the journal had it, from the gateway that still holds
-- it. The reply is adopted, known or unverified.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
--#include lib/switchback/guard/transitions.lua
--#include redis/payment/lib/new_indexes.lua
-- luacheck: read globals request server store transitions new_indexes

local claim = request.read({ record = "string", epoch = "string" })
local record = request.record(claim.record)

if not server.verified then
  return "unverified"
end
-- Within one epoch nothing is lost: an attempt that is gone has finished and passed its retention.
if claim.epoch == server.epoch or store.load(record.attempt) then
  return "known"
end

store.commit(record, { event = "claim", source = "gateway", detail = "given back after Redis lost it" })
new_indexes(store, transitions).add(record)
return "adopted"
