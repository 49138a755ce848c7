-- The rules of the payment state machine. Pure: a record and an observation in, a decision out.
-- The Redis scripts include this file, and the gateway reads the states from it.

---@alias PaymentState "IN_FLIGHT"|"UNKNOWN"|"PENDING"|"SUCCEEDED"|"FAILED"|"CANCELLED"|"RELEASED"

---One attempt to pay or to refund. Times are on Redis's clock.
---@class PaymentRecord
---@field attempt string
---@field rev integer rises by one with every journal entry
---@field state PaymentState
---@field kind? "refund" none for a payment
---@field refund? string a refund's number, which it locks as a payment does its order
---@field payment? string the attempt whose money a refund returns; none if its order was never seen
---@field paid_as? string that attempt's channel reference
---@field on_trust? true a refund of an order that was not known to be paid: open, or never seen
---@field takes_rest? true a refund of all that was left, when nobody knew how much that was
---@field route? string
---@field channel string "" for a refund whose order was never seen
---@field diverted_from? string the channel whose turn it was, if that was held back
---@field segment? string the values of the fields that its route is segmented by
---@field share_ratio? integer its channel's share by weight alone, in thousandths of the share that approval gave it
---@field health? Health what its answer said of its channel; absent for a plain success
---@field identity? string
---@field key? string
---@field order? string
---@field channel_reference? string the name by which its channel knows it; without one, that is its order
---@field expires_ms? number until when it can be paid, by the service's clock
---@field attached_to? string of a success that was never sent: the attempt whose success it turned out to be
---@field fingerprint? string
---@field amount? string minor units
---@field paid_amount? string what a verified success said, where that differs
---@field currency? string
---@field created_ms integer
---@field updated_ms integer
---@field deadline_ms? integer
---@field key_was_on? table<string, true> the channels to which its key was sent before
---@field order_was_on? table<string, true> the same for its order
---@field declined_on? table<string, true> the channels that had declined its order
---@field is_aborted? true it was never sent
---@field lock_ended? true it was paid, and its key or order was taken again after `paid_lock`
---@field conflict? "late_success"|"late_failure"|"amount_mismatch"|"never_seen"
---@field conflict_closed_ms? integer

---@class PaymentObservation
---@field source string
---@field status PaymentState|"NOT_FOUND"
---@field key? string
---@field order? string
---@field channel? string
---@field channel_reference? string
---@field reference? string the provider's own number
---@field amount? string
---@field currency? string
---@field currency_spellings? table<string, true> the codes of that currency, in upper case: JPY and 392
---@field grace_ms? integer
---@field age_ms? integer how long ago the question was sent; absent from news that came unasked
---@field names_attempt? boolean by a channel reference that no other attempt can have had
---@field is_contested? boolean the success was never sent, and its order has other attempts
---@field attached_to? string
---@field by_key? boolean the question named the key
---@field of_any_channel? boolean the question did not name the channel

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
    answer = final_or({ PENDING = "PENDING", RELEASED = "RELEASED" }),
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

---@param record PaymentRecord
---@return string? channel
function transitions.channel_of(record)
  return record.channel ~= "" and record.channel or nil
end

---Whether it stands for a success that no gateway sent.
---@param record PaymentRecord
---@return boolean
local function is_unseen(record)
  return record.attempt:find("^unseen%-") ~= nil
end
transitions.is_unseen = is_unseen

---Whether Redis may forget the attempt once the journal has it: no gateway and no operator is busy with it.
---@param record PaymentRecord
---@return boolean
function transitions.may_leave(record)
  return KIND[record.state] ~= "sending" and not in_conflict(record)
end

---@param record PaymentRecord
---@return boolean
local function is_paid(record)
  return KIND[record.state] == "paid" and not record.lock_ended
end
transitions.is_paid = is_paid

---Whether money has moved or still may, so that no other attempt may start.
---@param record PaymentRecord
---@return boolean
function transitions.holds_order(record)
  return is_paid(record) or is_open(record.state) or in_conflict(record)
end

---Whether a refund's amount is taken from what its order has left. That outlasts the lock on its key.
---@param refund PaymentRecord
---@return boolean
function transitions.holds_money(refund)
  return KIND[refund.state] == "paid" or transitions.holds_order(refund)
end

---@param record PaymentRecord
---@return integer
local function rank(record)
  if is_paid(record) and not is_unseen(record) then
    return 5
  elseif is_open(record.state) then
    return 4
  elseif transitions.holds_order(record) then
    return 3
  end
  return record.state == "RELEASED" and 1 or 2
end

---Whether it was claimed here and still holds the order, so that no earlier attempt can speak before it.
---@param record PaymentRecord
---@return boolean
function transitions.is_live(record)
  return rank(record) >= 4
end

---Whether it makes a conflict of another success for its order, which was never sent.
---@param record PaymentRecord
---@return boolean
function transitions.contests(record)
  return not is_unseen(record) or transitions.holds_order(record)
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

---Whether a copy of an attempt is later than another. A gateway that was silent during a check may come with more
---revisions than a success has, and that undoes no success.
---@param record PaymentRecord
---@param other PaymentRecord
---@return boolean
function transitions.supersedes(record, other)
  local undoes_success = KIND[other.state] == "paid"
    and KIND[record.state] ~= "paid"
    and not (record.conflict or is_unseen(record))
  return record.rev > other.rev and not undoes_success
end

---Adds the channels that may have news of an attempt, or of those before it.
---@param channels table<string, true>
---@param record PaymentRecord
---@param field "key_was_on"|"order_was_on"
function transitions.note_channels(channels, record, field)
  for channel in pairs(record[field] or {}) do
    channels[channel] = true
  end
  if not record.is_aborted then
    channels[record.channel] = true
  end
end

---A question that left sooner may have overtaken the charge, however late its answer comes.
---@param record PaymentRecord
---@param observation PaymentObservation
---@param now_ms integer
---@return boolean
local function was_asked_after_grace(record, observation, now_ms)
  return observation.age_ms ~= nil
    and now_ms - observation.age_ms >= record.deadline_ms + observation.grace_ms
end

-- These know attempts. A provider or a service knows keys or orders, and may be speaking of an earlier attempt.
local KNOWS_ATTEMPTS = { answer = true, abort = true, operator = true }

---That goes for PENDING too, which would let a close count before the attempt has landed.
---@param record PaymentRecord
---@param observation PaymentObservation
---@param now_ms integer
---@return boolean
local function may_be_old_news(record, observation, now_ms)
  local source, status = observation.source, observation.status
  local was_on = record[(observation.key or observation.by_key) and "key_was_on" or "order_was_on"]
  local has_earlier = was_on and (observation.of_any_channel or was_on[record.channel])
  if KNOWS_ATTEMPTS[source] or observation.names_attempt or status == "SUCCEEDED" or not has_earlier then
    return false
  end
  local confirms_our_close = source == "close"
    and status == "CANCELLED"
    and record.state == "PENDING"
    and now_ms - (observation.age_ms or now_ms) >= record.updated_ms
  return not confirms_our_close and not was_asked_after_grace(record, observation, now_ms)
end
transitions.may_be_old_news = may_be_old_news

---@param record PaymentRecord
---@return string
local function moved(record)
  return record.kind and "refunded" or "paid"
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
    return ignored(
      ("the %s is %s, which %s (%s) does not change"):format(record.kind or "payment", state, status, source)
    )
  end
  if status == "NOT_FOUND" and not was_asked_after_grace(record, observation, now_ms) then
    return ignored("NOT_FOUND proves nothing until the grace has passed")
  elseif status == "NOT_FOUND" and now_ms - observation.age_ms < (record.expires_ms or 0) then
    return ignored("NOT_FOUND proves nothing while the payment can still be paid")
  elseif may_be_old_news(record, observation, now_ms) then
    return ignored(
      "this may be news of an earlier attempt; a query after the grace, or an operator, can tell"
    )
  end
  return { result = "applied", state = target }
end

---@param record PaymentRecord
---@param observation PaymentObservation
---@return string? reason
local function amount_difference(record, observation)
  local paid, expected = observation.amount, record.amount
  if paid and expected and paid ~= expected then
    return ("%s %s, expected %s"):format(moved(record), paid, expected)
  end
  paid, expected = observation.currency, record.currency
  local spellings = paid and (observation.currency_spellings or { [paid:upper()] = true })
  if spellings and expected and not spellings[expected:upper()] then
    return ("%s in %s, expected %s"):format(moved(record), paid, expected)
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
    local when = record.kind and "if no money went back" or "once refunded"
    return ignored("a conflict ends as SUCCEEDED, or as FAILED, CANCELLED or RELEASED " .. when)
  elseif KIND[record.state] == "paid" then
    decision.state = is_unseen(record) and "RELEASED" or observation.status
  end
  decision.closes_conflict = decision.result == "applied"
  return decision
end

---A success that was never sent rests on a name alone, so it can be taken back.
---@param record PaymentRecord
---@param observation PaymentObservation
---@return PaymentDecision?
local function decide_unseen(record, observation)
  local is_withdrawn = observation.source == "operator" and KIND[observation.status] == "unpaid"
  if not is_unseen(record) or KIND[record.state] ~= "paid" then
    return nil
  elseif observation.attached_to or is_withdrawn then
    return { result = "applied", state = "RELEASED", closes_conflict = in_conflict(record) }
  elseif observation.is_contested then
    return open_conflict(record, "never_seen", "paid, but never sent to " .. record.channel)
  end
end

---A bank may send a refund back. Only the provider's own number shows that the news is not of an earlier try.
---@param record PaymentRecord
---@param observation PaymentObservation
---@return boolean
local function is_sent_back(record, observation)
  return record.kind ~= nil
    and KIND[record.state] == "paid"
    and observation.source == "callback"
    and observation.status == "FAILED"
    and observation.reference ~= nil
    and observation.reference == record.channel_reference
end

---@param record PaymentRecord
---@param observation PaymentObservation
---@param now_ms integer
---@return PaymentDecision
function transitions.decide(record, observation, now_ms)
  local decision = decide_unseen(record, observation)
  if decision then
    return decision
  elseif observation.source == "operator" and in_conflict(record) then
    return close_conflict(record, observation, now_ms)
  end
  local paid_as, named = record.channel_reference, observation.channel_reference
  if KIND[record.state] == "paid" and paid_as and named and paid_as ~= named then
    -- A report gave it the reference of an earlier attempt, whose own answer was lost.
    return open_conflict(
      record,
      "late_success",
      ("%s as %s, but sent as %s"):format(moved(record), paid_as, named)
    )
  elseif is_sent_back(record, observation) then
    return open_conflict(record, "late_failure", "failed although SUCCEEDED")
  end
  if observation.status == "SUCCEEDED" then
    if KIND[record.state] == "unpaid" then
      return open_conflict(record, "late_success", moved(record) .. " although " .. record.state)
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
