-- The rules of the payment state machine. Pure: a record and an observation in, a decision out.
-- The Redis scripts include this file, and the gateway reads the states from it.

---@alias PaymentState "IN_FLIGHT"|"UNKNOWN"|"PENDING"|"SUCCEEDED"|"FAILED"|"CANCELLED"|"RELEASED"

---One attempt to pay. Times are on Redis's clock.
---@class PaymentRecord
---@field attempt string
---@field rev integer rises by one with every journal entry
---@field state PaymentState
---@field channel string
---@field identity? string
---@field key? string
---@field order? string
---@field fingerprint? string
---@field amount? string minor units
---@field currency? string
---@field created_ms integer
---@field updated_ms integer
---@field deadline_ms? integer
---@field failed_on? table<string, true> channels where an earlier attempt for its order failed
---@field conflict? "late_success"|"amount_mismatch"|"never_seen"
---@field conflict_closed_ms? integer

---@class PaymentObservation
---@field source string
---@field status PaymentState|"NOT_FOUND"
---@field key? string
---@field order? string
---@field channel? string
---@field amount? string
---@field currency? string
---@field grace_ms? integer
---@field age_ms? integer how long ago the query was sent

---@class PaymentDecision
---@field result "applied"|"unchanged"|"ignored"|"conflict"
---@field state? PaymentState the state to move to
---@field conflict? string the conflict to open
---@field closes_conflict? boolean
---@field reason? string

local transitions = {}

---@alias StateKind
---| "sending" a gateway holds its lease
---| "unconfirmed" it may have been charged; the resolver asks, and a repeat gets 409
---| "payable" the customer can still pay; the resolver asks, and a repeat gets its status
---| "paid" it holds its order for good
---| "unpaid" it can no longer be paid, so its order is free

-- All other code asks for a state's kind. A test holds the daemon's PaymentState against this table.
---@type table<PaymentState, StateKind>
local KIND = {
  IN_FLIGHT = "sending",
  UNKNOWN = "unconfirmed",
  PENDING = "payable",
  SUCCEEDED = "paid",
  FAILED = "unpaid",
  CANCELLED = "unpaid",
  RELEASED = "unpaid",
}
transitions.KIND = KIND

---@param state string
---@return boolean
local function is_open(state)
  local kind = KIND[state]
  return kind == "sending" or kind == "unconfirmed" or kind == "payable"
end

local PAID = { SUCCEEDED = "SUCCEEDED" }
local FINAL = { SUCCEEDED = "SUCCEEDED", FAILED = "FAILED", CANCELLED = "CANCELLED" }

local function final_or(others)
  return setmetatable(others, { __index = FINAL })
end

local KNOWN = final_or({ PENDING = "PENDING" })

-- MOVES[state][source][status] is the next state. Settled states have no row: they never move.
local MOVES = {
  IN_FLIGHT = {
    answer = final_or({ PENDING = "PENDING", UNKNOWN = "UNKNOWN", RELEASED = "RELEASED" }),
    abort = { RELEASED = "RELEASED" },
    callback = KNOWN,
    -- While the backend may still charge, these may confirm a payment but never free its order.
    report = PAID,
    statement = PAID,
    operator = PAID,
  },
  UNKNOWN = {
    answer = KNOWN,
    abort = { RELEASED = "RELEASED" },
    callback = KNOWN,
    report = KNOWN,
    statement = KNOWN,
    query = final_or({ PENDING = "PENDING", NOT_FOUND = "RELEASED" }),
    close = final_or({ PENDING = "PENDING", NOT_FOUND = "RELEASED", CANCELLED = "RELEASED" }),
    operator = final_or({ PENDING = "PENDING", RELEASED = "RELEASED" }),
  },
  -- Never NOT_FOUND: a QR code that nobody has scanned is "not found" and can still be paid.
  PENDING = {
    callback = FINAL,
    report = FINAL,
    statement = FINAL,
    query = FINAL,
    close = FINAL,
    operator = FINAL,
  },
}

---@param status string
---@return boolean
function transitions.can_be_observed(status)
  return status == "NOT_FOUND" or (KIND[status] ~= nil and KIND[status] ~= "sending")
end

---@param record PaymentRecord
---@return boolean
local function in_conflict(record)
  return record.conflict ~= nil and record.conflict_closed_ms == nil
end
transitions.in_conflict = in_conflict

---Whether nothing more is expected of the attempt, so that Redis may forget it in time.
---@param record PaymentRecord
---@return boolean
function transitions.is_finished(record)
  return not is_open(record.state) and not in_conflict(record)
end

---Whether money has moved or still may, so that no other attempt may start.
---@param record PaymentRecord
---@return boolean
function transitions.holds_order(record)
  return KIND[record.state] == "paid" or not transitions.is_finished(record)
end

---@param record PaymentRecord
---@return integer
local function rank(record)
  if KIND[record.state] == "paid" and record.conflict ~= "never_seen" then
    return 5
  elseif is_open(record.state) then
    return 4
  elseif transitions.holds_order(record) then
    return 3
  end
  return record.state == "RELEASED" and 1 or 2
end

---Of the attempts that share a key or an order, the one that speaks for it.
---@param records PaymentRecord[] oldest claim first
---@param channel? string consider only attempts on this channel
---@return PaymentRecord?
function transitions.foremost(records, channel)
  local best
  for _, record in ipairs(records) do
    if not channel or record.channel == channel then
      local lead = best and rank(record) - rank(best) or 1
      if lead > 0 or (lead == 0 and record.created_ms >= best.created_ms) then
        best = record
      end
    end
  end
  return best
end

---@param earlier PaymentRecord[] an order's attempts, none of which holds it
---@return table<string, true>? channels
function transitions.channels_failed_on(earlier)
  local channels
  for _, record in ipairs(earlier) do
    channels = channels or record.failed_on
    if record.state ~= "RELEASED" then
      channels = channels or {}
      channels[record.channel] = true
    end
  end
  return channels
end

---A report that names only the order may be a late copy of the news that an earlier attempt failed.
---@param record PaymentRecord
---@param observation PaymentObservation
---@return boolean
local function may_be_old_news(record, observation)
  local names_only_order = observation.source == "report" and observation.order and not observation.key
  return names_only_order and record.failed_on and record.failed_on[record.channel] or false
end

local function ignored(reason)
  return { result = "ignored", reason = reason }
end

---@param record PaymentRecord
---@param observation PaymentObservation
---@param now_ms integer
---@return PaymentDecision
local function by_table(record, observation, now_ms)
  local state, source, status = record.state, observation.source, observation.status
  local row = MOVES[state] and MOVES[state][source]
  local target = row and row[status]
  if not target then
    if status == state then
      return { result = "unchanged" }
    end
    return ignored(("the payment is %s, which %s (%s) does not change"):format(state, status, source))
  end
  -- A query sent within the grace may have overtaken the charge, however late its answer comes.
  if status == "NOT_FOUND" and now_ms - observation.age_ms < record.deadline_ms + observation.grace_ms then
    return ignored("NOT_FOUND proves nothing until the grace has passed")
  end
  if (target == "FAILED" or target == "CANCELLED") and may_be_old_news(record, observation) then
    return ignored("an earlier payment of this order failed on that channel too; name the key")
  end
  return { result = "applied", state = target }
end

---@param record PaymentRecord
---@param observation PaymentObservation
---@return string? reason
local function amount_difference(record, observation)
  local paid, expected = observation.amount, record.amount
  if paid and expected and paid ~= expected then
    return ("paid %s, expected %s"):format(paid, expected)
  end
  paid, expected = observation.currency, record.currency
  if paid and expected and paid:upper() ~= expected:upper() then
    return ("paid in %s, expected %s"):format(paid, expected)
  end
end

---An attempt has one conflict at most, so a repeated callback never pages twice.
---@return PaymentDecision
local function open_conflict(record, kind, reason)
  if record.conflict then
    return { result = "unchanged", reason = reason }
  end
  return { result = "conflict", conflict = kind, reason = reason }
end

---@return PaymentDecision
local function close_conflict(record, observation, now_ms)
  local decision = { result = "applied" }
  if is_open(record.state) then
    decision = by_table(record, observation, now_ms)
  elseif observation.status == "SUCCEEDED" then
    decision.state = "SUCCEEDED"
  elseif is_open(observation.status) then
    return ignored("a conflict ends as SUCCEEDED, or as FAILED, CANCELLED or RELEASED once refunded")
  elseif record.conflict == "never_seen" then
    decision.state = "RELEASED"
  end
  decision.closes_conflict = decision.result == "applied"
  return decision
end

---@param record PaymentRecord
---@param observation PaymentObservation
---@param now_ms integer
---@return PaymentDecision
function transitions.decide(record, observation, now_ms)
  if observation.source == "operator" and in_conflict(record) then
    return close_conflict(record, observation, now_ms)
  end
  if observation.status == "SUCCEEDED" then
    if KIND[record.state] == "unpaid" then
      return open_conflict(record, "late_success", "paid although " .. record.state)
    end
    local difference = amount_difference(record, observation)
    if difference then
      return open_conflict(record, "amount_mismatch", difference)
    end
    if is_open(record.state) and in_conflict(record) and not observation.amount then
      return ignored("another amount was paid, and this observation names none")
    end
  end
  return by_table(record, observation, now_ms)
end

return transitions
