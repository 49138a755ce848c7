-- What really happened to the money, and the breaches that show at once. A bill is what may be paid only once: an
-- order, or a key that has none. A request is one attempt at a bill.

local Books = {}
Books.__index = Books

local LIVE = { ON_ITS_WAY = true, PENDING = true, SUCCEEDED = true }
local UNPAID = { FAILED = true, CANCELLED = true, RELEASED = true }

function Books.new(world)
  return setmetatable({ world = world, bills = {}, requests = {}, serial = 0 }, Books)
end

function Books:new_request(key, order, channel)
  local name = order or key
  self.bills[name] = self.bills[name] or { name = name, sent = {} }
  self.serial = self.serial + 1
  local attempt = "a" .. self.serial
  self.requests[attempt] =
    { attempt = attempt, bill = self.bills[name], key = key, order = order, channel = channel }
  return self.requests[attempt]
end

local function breach(bill, what)
  error(bill.name .. " " .. what, 0)
end

--- Redis has heard of a success. That is for good once the journal has it, and else until Redis loses data.
function Books:note_known(bill, is_journalled)
  bill.known_until_loss =
    math.max(bill.known_until_loss or 0, is_journalled and math.huge or self.world.losses)
end

--- Holds even where a channel has erred, until an operator says that the money went back.
function Books:check_grant(request)
  if (request.bill.known_until_loss or -1) >= self.world.losses and not request.bill.is_refunded then
    breach(request.bill, "was let through as " .. request.attempt .. " after Redis knew that it was paid")
  end
end

function Books.check_send(request)
  local bill = request.bill
  for _, other in ipairs(bill.sent) do
    if LIVE[other.status] and not bill.has_erred then
      breach(bill, ("was sent as %s while %s is %s"):format(request.attempt, other.attempt, other.status))
    end
  end
  bill.sent[#bill.sent + 1] = request
end

function Books.charge(request)
  local bill = request.bill
  if bill.paid_by and not bill.has_erred then
    breach(bill, "was charged twice")
  end
  bill.paid_by = request
end

--- What a customer is told of an attempt.
function Books:check_told(attempt, state)
  local request = self.requests[attempt] or error(attempt .. " is a payment that Redis did not know", 0)
  local bill = request.bill
  if state == "SUCCEEDED" and not bill.paid_by then
    breach(bill, "was shown as paid, and no channel has the money")
  elseif UNPAID[state] and LIVE[request.status] and not bill.has_erred then
    breach(bill, ("was shown as %s while %s is %s"):format(state, attempt, request.status))
  end
end

--- At the end, the journal must agree on every attempt.
function Books:audit(journal)
  for attempt, row in pairs(journal.rows) do
    local request, record = self.requests[attempt], row.record
    local bill = request and request.bill or self.bills[record.order or record.key]
    if bill.has_erred then
      self.world:count("attempts of a bill on which a channel erred")
    elseif record.conflict then
      breach(bill, ("is in conflict at %s, although no channel erred"):format(attempt))
    elseif
      LIVE[record.state] and record.state ~= request.status or LIVE[request.status] and UNPAID[record.state]
    then
      breach(
        bill,
        ("has %s as %s in the journal and %s in the books"):format(attempt, record.state, request.status)
      )
    elseif request.status and record.channel ~= request.channel then
      breach(bill, ("has %s on another channel in the journal"):format(attempt))
    end
  end
  for _, bill in pairs(self.bills) do
    if bill.paid_by and not journal.rows[bill.paid_by.attempt] then
      breach(bill, "was paid, and the journal does not know")
    end
  end
end

return Books
