-- Upkeep of the lists that lead from a key or an order to its attempts.

---@param store table lib/store.lua
---@param transitions table lib/transitions.lua
return function(store, transitions)
  local indexes = {}

  ---Lists a stored record under its key and order, and drops attempts that no longer matter there.
  ---@param record PaymentRecord
  function indexes.add(record)
    for _, index in ipairs(store.indexes_of(record)) do
      local records = {}
      for _, other in ipairs(store.listed(index)) do
        if other.attempt ~= record.attempt then
          records[#records + 1] = other
        end
      end
      records[#records + 1] = record
      local foremost, kept = transitions.foremost(records), {}
      for _, listed in ipairs(records) do
        if listed == foremost or transitions.holds_order(listed) then
          kept[#kept + 1] = listed.attempt
        end
      end
      redis.call("SET", index, table.concat(kept, " "))
    end
  end

  ---@return integer? ttl_ms that of the longest-lived attempt in the list; nil if one never expires
  local function longest_life(attempts, record, ttl_ms)
    if attempts == record.attempt then
      return ttl_ms
    end
    local longest = 0
    for attempt in attempts:gmatch("%S+") do
      local left = redis.call("PTTL", store.attempt_key(attempt))
      if left == -1 then
        return nil
      end
      longest = math.max(longest, left)
    end
    return longest
  end

  ---Gives a finished, journalled record its TTL. A list lives as long as any attempt in it.
  ---@param record PaymentRecord
  ---@param ttl_ms integer|string
  function indexes.retire(record, ttl_ms)
    redis.call("PEXPIRE", store.attempt_key(record.attempt), ttl_ms)
    for _, index in ipairs(store.indexes_of(record)) do
      local life_ms = longest_life(redis.call("GET", index) or "", record, ttl_ms)
      if life_ms then
        redis.call("PEXPIRE", index, life_ms)
      end
    end
  end

  return indexes
end
