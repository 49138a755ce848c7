-- Records what a change did to each channel, by comparing with how it last stood.

--#include lib/switchback/routing/maintenance.lua
--#include lib/switchback/routing/serving.lua
--#include redis/routing/store.lua
-- luacheck: read globals maintenance serving store

local STREAM_LENGTH = 1000

---@class Cause
---@field channel string
---@field action string
---@field by string
---@field reason string

local history = { store = store, serving = serving }

---@param channels RoutedChannel[]
---@param state RoutingState
---@param table_at_ms? integer
---@return ChannelStatus[]
function history.resolve(channels, state, table_at_ms)
  local moment = { now_ms = store.now_ms, table_at_ms = table_at_ms, in_window = maintenance.active }
  return serving.resolve(channels, state, moment)
end

---@param statuses ChannelStatus[]
---@param except string
---@return string
local function busiest(statuses, except)
  local name, share = "none", 0
  for _, status in ipairs(statuses) do
    if status.name ~= except and status.share > share then
      name, share = status.name, status.share
    end
  end
  return name
end

---@param status ChannelStatus
---@return boolean
local function in_rotation(status)
  return status.alive and status.serving
end

--- Traffic spreads over all peers; the switch is named after the one with the largest share.
---@param before ChannelStatus[]
---@param after ChannelStatus[]
---@param index integer
---@return string? from, string? to
local function switch(before, after, index)
  local was, now = before[index], after[index]
  if in_rotation(was) and not in_rotation(now) and was.share > 0 then
    return now.name, busiest(after, now.name)
  elseif in_rotation(now) and not in_rotation(was) and now.share > 0 then
    return busiest(before, now.name), now.name
  end
  return nil, nil
end

---@param stream string
---@param ... string|integer
local function append(stream, ...)
  redis.call("XADD", store.key(stream), "MAXLEN", "~", STREAM_LENGTH, "*", ...)
end

--- The key is public, and expires when no leader renews it.
---@param status ChannelStatus
local function update_channel_key(status)
  local key = store.key("channel:" .. status.name)
  local text = redis.call("GET", key)
  if text then
    local channel = cjson.decode(text)
    channel.alive, channel.state = status.alive, status.state
    redis.call("SET", key, cjson.encode(channel), "KEEPTTL")
  end
end

---@param channels RoutedChannel[]
---@param state RoutingState
---@param cause? Cause recorded even when it changed no state
---@return ChannelStatus[]
function history.record(channels, state, cause)
  local key = store.key("routing:recorded")
  local recorded = store.read_hash(key)
  local before = history.resolve(channels, serving.blank())
  -- A table that grows old is no event, so it is taken as fresh.
  local after = history.resolve(channels, state, store.now_ms)
  for index, channel in ipairs(channels) do
    before[index] = recorded[channel.name] or before[index]
  end
  for index, now in ipairs(after) do
    local was, own = before[index], cause and cause.channel == now.name and cause or {}
    local changed = was.state ~= now.state or in_rotation(was) ~= in_rotation(now)
    if changed or own.action then
      local from, to = switch(before, after, index)
      local event = {
        at_ms = store.now_ms,
        channel = now.name,
        was = was.state,
        state = now.state,
        from = from,
        to = to,
        action = own.action,
        by = own.by,
        reason = own.reason or now.reason,
      }
      append("routing:events", "event", cjson.encode(event))
      if from then
        append("switch_events", "from", from, "to", to, "ts", store.now_ms, "reason", event.reason)
        redis.call("HINCRBY", store.key("routing:switches"), from .. " " .. to, 1)
      end
      update_channel_key(now)
    end
    if changed or math.abs(was.share - now.share) > 1e-9 or not recorded[now.name] then
      redis.call("HSET", key, now.name, cjson.encode(now))
    end
  end
  return after
end

return history
