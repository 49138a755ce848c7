-- Tells the daemon whether this Redis needs checking against the journal, and how far behind the
-- journal is. The reply is JSON: {verified, ticket?, epoch?, syncing?, last_id, backlog, oldest_ms?, now_ms}.

--#include redis/payment/lib/request.lua
--#include redis/payment/lib/server.lua
--#include redis/payment/lib/store.lua
-- luacheck: read globals request server store

local nonce = request.read({ nonce = "string" }).nonce

local reply = {
  verified = server.verified,
  ticket = not server.verified and server.issue_ticket(nonce) or nil,
  epoch = server.epoch,
  syncing = server.replicas_syncing_since_restart(),
  now_ms = store.now_ms,
  last_id = "0-0",
  backlog = 0,
}
if redis.call("EXISTS", store.JOURNAL) == 1 then
  local listing, stream = redis.call("XINFO", "STREAM", store.JOURNAL), {}
  for i = 1, #listing, 2 do
    stream[listing[i]] = listing[i + 1]
  end
  reply.last_id, reply.backlog = stream["last-generated-id"], stream["length"]
  reply.oldest_ms = stream["first-entry"] and tonumber(stream["first-entry"][1]:match("^%d+")) or nil
end
return cjson.encode(reply)
