-- The guard's own URLs: a payment's status and cancellation, a refund's status, and providers' callbacks.

local answers = require("switchback.guard.answers")
local identifiers = require("switchback.request.identifiers")
local outsiders = require("switchback.request.outsiders")
local paths = require("switchback.request.paths")
local problem = require("switchback.reply.problem")

local MAX_CALLBACK_BYTES = 64 * 1024

-- Any other state may have been overtaken by a change that the journal has not seen.
local KIND = require("switchback.guard.transitions").KIND
local PAID = { paid = true }
local CLOSABLE = { payable = true, unconfirmed = true }
local NAMED_BY = { payments = "key", orders = "order", refunds = "key" }

---@class GuardEndpoints
---@field private reader PaymentReader
---@field private finder PaymentFinder
---@field private daemon table
---@field private inquirer Inquirer
---@field private channels table<string, true>
local Endpoints = {}
Endpoints.__index = Endpoints

---@param deps { settings: table, reader: PaymentReader, finder: PaymentFinder, inquirer: Inquirer, daemon: table }
---@return GuardEndpoints
function Endpoints.new(deps)
  local channels = {}
  for _, channel in ipairs(deps.settings.channels) do
    channels[channel.name] = true
  end
  return setmetatable({
    reader = deps.reader,
    finder = deps.finder,
    inquirer = deps.inquirer,
    daemon = deps.daemon,
    channels = channels,
  }, Endpoints)
end

---@param allowed string
---@return Answer
local function wrong_method(allowed)
  return problem.answer(405, "method_not_allowed", "this URL takes " .. allowed, { ["Allow"] = allowed })
end

---@return Answer
local function no_cancel()
  local detail = "cancelling needs payments.cancel_url, or a provider on the payment's channel"
  return problem.answer(404, "cancel_not_configured", detail)
end

---@private
---@param request Request
---@param collection "payments"|"orders"|"refunds"
---@param escaped_name string
---@return FoundPayment? found, Answer? refusal
function Endpoints:find(request, collection, escaped_name)
  local name, by = paths.decode(escaped_name), NAMED_BY[collection]
  local kind = collection == "refunds" and "refund" or nil
  local fault = identifiers.fault(name)
  if fault then
    return nil, problem.answer(400, "invalid_" .. by, ("the %s in the URL %s"):format(by, fault))
  end
  local identity, refusal = self.reader:identity(request)
  if refusal then
    return nil, refusal
  elseif
    collection ~= "payments"
    and not identity
    and outsiders.sent(ngx.var.remote_addr, request.headers)
  then
    -- Order and refund numbers can be guessed, and nothing here says whose they are.
    local detail = "only a private address may ask by this number, unless payments.identity_header is set"
    return nil, problem.answer(403, "not_from_inside", detail)
  end
  local found = self.finder:find({ kind = kind, [by] = name, identity = identity }, PAID)
  local what = kind or "payment"
  if found.silent then
    return nil,
      answers.unavailable(("the %s cannot be looked up now; this says nothing about its result"):format(what))
  elseif not found.record then
    return nil, problem.answer(404, what .. "_not_found", ("no %s has this %s"):format(what, by))
  end
  return found
end

---@private
---@param record PaymentRecord
---@param in_conflict? boolean
---@return Answer
function Endpoints:document(record, in_conflict)
  return answers.document(record, in_conflict, self.finder:refunded(record))
end

---@private
---@return Answer?
function Endpoints:status(request, collection, escaped_name)
  local found, refusal = self:find(request, collection, escaped_name)
  return found and self:document(found.record, found.in_conflict) or refusal
end

---@private
---@return Answer?
function Endpoints:cancel(request, collection, escaped_name)
  if not self.inquirer.can_close_any then
    return no_cancel()
  end
  local found, refusal = self:find(request, collection, escaped_name)
  local record = found and found.record
  if not found or not record then
    return refusal
  elseif not CLOSABLE[KIND[record.state]] then
    return self:document(record, found.in_conflict)
  elseif not self.inquirer:can_close(record) then
    return no_cancel()
  end
  local closed, is_unclosable = self.inquirer:close(record)
  if not closed then
    return answers.unavailable("the cancellation is not confirmed; ask for the payment's status")
  end
  local answer = self:document(closed, found.in_conflict)
  if is_unclosable then
    answer.body = answer.body:sub(1, -2) .. ',"closable":false}'
  end
  return answer
end

---Only the daemon acknowledges a callback, after its commit. Any other answer makes the provider retry.
---@private
---@param request Request
---@param channel string
---@return Answer
function Endpoints:callback(request, channel)
  local query = request:query()
  -- epay sends its callback as a query. HEAD, which link checkers send, must change nothing.
  local is_in_query = request.method == "GET" and query ~= ""
  if not self.channels[channel] then
    return problem.answer(404, "unknown_channel", "no channel has this name")
  elseif request.method ~= "POST" and not is_in_query then
    return problem.answer(405, "method_not_allowed", "this URL takes POST, or GET with a query", {
      ["Allow"] = "GET, POST",
    })
  end
  local body = is_in_query and "" or request:body()
  if #body > MAX_CALLBACK_BYTES then
    return problem.answer(413, "callback_too_large", "a callback may have " .. MAX_CALLBACK_BYTES .. " bytes")
  end
  local target = "/internal/callbacks/" .. channel .. (query ~= "" and "?" .. query or "")
  -- The provider's signature is among the headers.
  local answer = self.daemon.call("POST", target, { body = body, headers = ngx.req.get_headers(0, true) })
    or problem.answer(503, "daemon_unavailable", "the callback was not recorded", { ["Retry-After"] = "5" })
  answer.headers["Cache-Control"] = "no-store"
  return answer
end

---@param request Request
---@return Answer? answer nil when the URL is not one of these
function Endpoints:serve(request)
  local channel = request.path:match("^/_switchback/callbacks/([^/]+)$")
  if channel then
    return self:callback(request, channel)
  end
  -- The raw path, because a name may hold escaped slashes and dots.
  local collection, rest = request.target:match("^/_switchback/(%l+)/([^?]+)")
  if not NAMED_BY[collection] then
    return nil
  end
  local to_cancel = collection ~= "refunds" and rest:match("^(.+)/cancel$")
  if to_cancel then
    return request.method == "POST" and self:cancel(request, collection, to_cancel) or wrong_method("POST")
  end
  return request:is_read() and self:status(request, collection, rest) or wrong_method("GET, HEAD")
end

return Endpoints
