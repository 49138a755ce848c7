-- The record of an order, and in the same form that of a key, of a refund's number, and of an order's refunds. It is a string of words:
--   <id>          an attempt that holds the order, or else the one that speaks for it
--   @<channel>    where an attempt went that is no longer listed
--   ?             a gap: the journal may know attempts that are not listed
--   ?<question>   the same, and nothing has happened to the order since that question was put to the journal
-- Who holds the order is read from the attempts, so the two cannot disagree. No attempt gets a TTL unless the journal
-- has it and its names have their digests. So whatever expires or is evicted leaves a gap, never a free order.

---@class OrderRecord
---@field name string its Redis key
---@field was_on_field "key_was_on"|"order_was_on" where its attempts keep the channels of those before them
---@field attempts PaymentRecord[] oldest first
---@field channels table<string, true> of attempts that are no longer listed
---@field has_gap boolean
---@field lost string[] the ids that it lists and Redis lacks
---@field question? string
---@field is_known? boolean to the journal, once that has been asked

-- Far longer than a gateway waits for the journal.
local QUESTION_TTL_MS = "60000"
-- Makes of a name another, whose digest says that a retry was paid. No key or order has a control character.
local PAID = "\npaid"
local KEYS = { key = true, refund_key = true }
local KIND_AT = #ARGV[1] + #"hc:pay:" + 1

---@param words string
---@return fun(): string, string iterator over each word's sign, which may be empty, and its rest
local function each_word(words)
  return (" " .. words):gmatch(" +([@?]?)(%S*)")
end

---@param store table lib/store.lua
---@param digests table lib/digests.lua
---@param transitions table guard/transitions.lua
return function(store, digests, transitions)
  local orders = {}

  ---@param name string
  ---@return OrderRecord
  function orders.load(name)
    local order = { name = name, attempts = {}, lost = {}, channels = {}, has_gap = false }
    order.was_on_field = KEYS[name:match("^[%l_]+", KIND_AT)] and "key_was_on" or "order_was_on"
    local words = redis.call("GET", name)
    if not words then
      order.has_gap = digests.has(name)
      return order
    end
    for sign, word in each_word(words) do
      if sign == "@" then
        order.channels[word] = true
      elseif sign == "?" then
        order.has_gap, order.question = true, word ~= "" and word or nil
      else
        local record = store.load(word)
        order.attempts[#order.attempts + 1], order.has_gap = record, order.has_gap or not record
        order.lost[#order.lost + 1] = not record and word or nil
      end
    end
    return order
  end

  ---All that a send must ask. A provider names no identity, so its word on an order never seen locks it for all.
  ---@param payment PaymentName|PaymentRecord
  ---@return OrderRecord[] records the key's if there is one, then any of the order or the refund's number
  function orders.of(payment)
    local records, key, lock = {}, store.locks_of(payment)
    records[1] = key and orders.load(key)
    records[#records + 1] = lock and orders.load(lock)
    if lock and payment.identity and not payment.kind then
      records[#records + 1] = orders.load(store.name("order", nil, payment.order))
    end
    return records
  end

  ---@param order OrderRecord
  ---@param other_than? string an attempt
  ---@return PaymentRecord?
  function orders.holder(order, other_than)
    local holders = {}
    for _, record in ipairs(order.attempts) do
      holders[#holders + 1] = record.attempt ~= other_than and transitions.holds_order(record) and record
        or nil
    end
    return transitions.foremost(holders)
  end

  ---@param order OrderRecord
  ---@param channel? string
  ---@return PaymentRecord? speaker
  ---@return boolean is_sure false if the journal may know a better one
  function orders.speaker(order, channel)
    local record = transitions.foremost(order.attempts, channel)
    local is_live = record ~= nil and transitions.is_live(record) and store.has_all_since(record.updated_ms)
    return record, is_live or not (order.has_gap or store.is_refilling)
  end

  ---@param order OrderRecord
  ---@return table<string, true>? channels wherever any of its attempts was sent
  function orders.channels(order)
    local channels = order.channels
    for _, record in ipairs(order.attempts) do
      transitions.note_channels(channels, record, order.was_on_field)
    end
    return next(channels) and channels or nil
  end

  ---Only before a refill has reached it can Redis's copy be the older one.
  ---@param journalled PaymentRecord
  ---@return PaymentRecord
  local function newest(journalled)
    local present, answer = store.load(journalled.attempt)
    if not present then
      return journalled
    end
    local is_same = present.rev == journalled.rev and present.updated_ms == journalled.updated_ms
    if is_same or store.has_all_since(present.updated_ms) or transitions.supersedes(present, journalled) then
      return present
    end
    -- The refill will come to it, and start its retention.
    store.replace(journalled, cjson.encode(journalled), present, answer)
    return journalled
  end

  ---Fills the gap with what the journal has, for this script only.
  ---@param order OrderRecord
  ---@param journalled PaymentRecord[] of any name
  ---@return boolean is_known to the journal, with its success if it had one
  function orders.recall(order, journalled)
    local listed, is_known = {}, false
    for _, record in ipairs(order.attempts) do
      listed[record.attempt] = record
    end
    for _, record in ipairs(journalled) do
      local names = store.names_of(record)
      if names[1] == order.name or names[2] == order.name or names[3] == order.name then
        is_known = true
        if not listed[record.attempt] then
          table.insert(order.attempts, 1, record)
        end
        listed[record.attempt] = newest(record)
      end
    end
    local was_paid = false
    for i, record in ipairs(order.attempts) do
      record = listed[record.attempt]
      -- Only the end of a conflict undoes a success.
      order.attempts[i], was_paid = record, was_paid or record.state == "SUCCEEDED" or record.conflict ~= nil
    end
    return is_known and (was_paid or not digests.has(order.name .. PAID))
  end

  ---An attempt may have reached the journal after that was read, and have left Redis since. So one that is in neither
  ---ends the question. It is forgotten, because it may also have been evicted before it was ever sent.
  ---@param order OrderRecord one that has been recalled
  function orders.doubt_lost(order)
    local unknown = {}
    for _, attempt in ipairs(order.lost) do
      unknown[attempt] = "?"
    end
    for _, record in ipairs(order.attempts) do
      unknown[record.attempt] = nil
    end
    if next(unknown) then
      local words = redis.call("GET", order.name):gsub("%S+", unknown):gsub("%?%S*", "") .. " ?"
      redis.call("SET", order.name, words, "KEEPTTL")
      order.question = nil
    end
  end

  ---@param order OrderRecord one with a gap
  ---@param question string taken unless one is open already
  ---@return string question
  function orders.ask(order, question)
    if not order.question then
      order.question = question
      if redis.call("APPEND", order.name, " ?" .. question) == #question + 2 then
        redis.call("PEXPIRE", order.name, QUESTION_TTL_MS)
      end
    end
    return order.question
  end

  ---@param order OrderRecord
  ---@param record PaymentRecord
  ---@param question? string one that stays open
  function orders.list(order, record, question)
    local records, words, dropped = {}, {}, order.channels
    for _, other in ipairs(order.attempts) do
      records[#records + 1] = other.attempt ~= record.attempt and other or nil
    end
    records[#records + 1] = record
    local speaker = transitions.foremost(records)
    local holds = order.name:find("^refunds:", KIND_AT) and transitions.holds_money or transitions.holds_order
    for _, other in ipairs(records) do
      if other == speaker or holds(other) then
        words[#words + 1] = other.attempt
      else
        transitions.note_channels(dropped, other, order.was_on_field)
      end
    end
    for channel in pairs(dropped) do
      words[#words + 1] = "@" .. channel
    end
    words[#words + 1] = order.has_gap and "?" .. (question or "") or nil
    redis.call("SET", order.name, table.concat(words, " "))
  end

  ---Lists a stored attempt under its names, which lose their TTL.
  ---@param record PaymentRecord
  function orders.add(record)
    for _, name in ipairs(store.names_of(record)) do
      local words = redis.call("GET", name)
      -- Most attempts are alone under their names, and a refill brings millions.
      if words == record.attempt or words == false and not digests.has(name) then
        redis.call("SET", name, record.attempt)
      else
        orders.list(orders.load(name), record)
      end
    end
  end

  ---@param words string
  ---@return integer? ttl_ms that of the longest-lived attempt; nil if one never expires
  local function longest_life(words)
    local longest = 0
    for sign, word in each_word(words) do
      local left = sign == "" and redis.call("PTTL", store.attempt_key(word)) or 0
      if left == -1 then
        return nil
      end
      longest = math.max(longest, left)
    end
    return longest
  end

  ---A journal from a backup may have an order's decline, and lack the retry that was paid, or a success that came late.
  ---So those get a digest too.
  ---@param record PaymentRecord one that is leaving Redis
  function orders.remember(record)
    local was_unpaid = record.key_was_on or record.order_was_on or record.conflict
    local is_paid_after_all = was_unpaid and transitions.is_paid(record)
    for _, name in ipairs(store.names_of(record)) do
      digests.add(name)
      if is_paid_after_all and not name:find("^refunds:", KIND_AT) then
        digests.add(name .. PAID)
      end
    end
  end

  ---Lets a journalled attempt leave Redis in time. A key's or an order's record lives as long as any attempt in it.
  ---Whoever has read the attempt from the journal before now may have an older revision, and must ask again.
  ---@param record PaymentRecord
  ---@param ttl_ms string
  function orders.retire(record, ttl_ms)
    redis.call("PEXPIRE", store.attempt_key(record.attempt), ttl_ms)
    redis.call("DEL", store.note_key("asked", record.attempt))
    orders.remember(record)
    for _, name in ipairs(store.names_of(record)) do
      local words = redis.call("GET", name)
      local life_ms = words == record.attempt and ttl_ms or words and longest_life(words)
      if life_ms then
        redis.call("PEXPIRE", name, life_ms)
      end
    end
  end

  return orders
end
