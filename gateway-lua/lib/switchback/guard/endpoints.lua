-- The guard's own URLs: a payment's status, its cancellation, and providers' callbacks.

local Finder = require("switchback.guard.finder")
local answers = require("switchback.guard.answers")
local cjson = require("cjson")
local identifiers = require("switchback.request.identifiers")
local paths = require("switchback.request.paths")
local problem = require("switchback.reply.problem")

local MAX_CALLBACK_BYTES = 64 * 1024

-- Any other state may have been overtaken by a change that the journal has not seen.
local KIND = require("switchback.guard.transitions").KIND
local PAID = { paid = true }
local CLOSABLE = { payable = true, unconfirmed = true }

---@class GuardEndpoints
---@field private reader PaymentReader
---@field private finder PaymentFinder
---@field private daemon table
---@field private can_close table<string, boolean> by channel
---@field private has_cancel_url boolean
---@field private cancel_exists boolean
local Endpoints = {}
Endpoints.__index = Endpoints

---@param deps { settings: table, reader: PaymentReader, finder: PaymentFinder, daemon: table }
---@return GuardEndpoints
function Endpoints.new(deps)
  local has_cancel_url = deps.settings.payments.cancel_url ~= nil
  local can_close, cancel_exists = {}, has_cancel_url
  for _, channel in ipairs(deps.settings.channels) do
    can_close[channel.name] = channel.has_provider == true
    cancel_exists = cancel_exists or can_close[channel.name]
  end
  return setmetatable({
    reader = deps.reader,
    finder = deps.finder,
    daemon = deps.daemon,
    can_close = can_close,
    has_cancel_url = has_cancel_url,
    cancel_exists = cancel_exists,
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
---@param escaped_key string
---@return FoundPayment? found, Answer? refusal
function Endpoints:find(request, escaped_key)
  local key = paths.decode(escaped_key)
  local fault = identifiers.fault(key)
  if fault then
    return nil, problem.answer(400, "invalid_key", "the key in the URL " .. fault)
  end
  local identity, refusal = self.reader:identity(request)
  if refusal then
    return nil, refusal
  end
  local found = self.finder:find({ key = key, identity = identity }, PAID)
  if found.silent then
    return nil, answers.unavailable("the payment cannot be looked up now; this says nothing about its result")
  elseif not found.record then
    return nil, problem.answer(404, "payment_not_found", "no payment has this key")
  end
  return found
end

---@private
---@return Answer?
function Endpoints:status(request, escaped_key)
  local found, refusal = self:find(request, escaped_key)
  return found and answers.document(found.record, found.in_conflict) or refusal
end

---@private
---@return Answer?
function Endpoints:cancel(request, escaped_key)
  if not self.cancel_exists then
    return no_cancel()
  end
  local found, refusal = self:find(request, escaped_key)
  local record = found and found.record
  if not found or not record then
    return refusal
  elseif not CLOSABLE[KIND[record.state]] then
    return answers.document(record, found.in_conflict)
  elseif not (self.has_cancel_url or self.can_close[record.channel]) then
    return no_cancel()
  end
  local body = cjson.encode({ attempt = record.attempt })
  record = Finder.record_in(self.daemon.call("POST", "/internal/payments/cancel", { body = body }))
  if not record then
    return answers.unavailable("the cancellation is not confirmed; ask for the payment's status")
  end
  return answers.document(record, found.in_conflict)
end

---Only the daemon acknowledges a callback, after its commit. Any other answer makes the provider retry.
---@private
---@param request Request
---@param channel string
---@return Answer
function Endpoints:callback(request, channel)
  if self.can_close[channel] == nil then
    return problem.answer(404, "unknown_channel", "no channel has this name")
  elseif request.method ~= "POST" then
    return wrong_method("POST")
  elseif #request:body() > MAX_CALLBACK_BYTES then
    return problem.answer(413, "callback_too_large", "a callback may have " .. MAX_CALLBACK_BYTES .. " bytes")
  end
  local query = request:query()
  local target = "/internal/callbacks/" .. channel .. (query ~= "" and "?" .. query or "")
  -- The provider's signature is among the headers.
  return self.daemon.call("POST", target, { body = request:body(), headers = ngx.req.get_headers(0, true) })
    or problem.answer(503, "daemon_unavailable", "the callback was not recorded", { ["Retry-After"] = "5" })
end

---@param request Request
---@return Answer? answer nil when the URL is not one of these
function Endpoints:serve(request)
  local channel = request.path:match("^/_switchback/callbacks/([^/]+)$")
  if channel then
    return self:callback(request, channel)
  end
  -- The raw path, because a key may hold escaped slashes and dots.
  local rest = request.target:match("^/_switchback/payments/([^?]+)")
  if not rest then
    return nil
  end
  local to_cancel = rest:match("^(.+)/cancel$")
  if to_cancel then
    return request.method == "POST" and self:cancel(request, to_cancel) or wrong_method("POST")
  end
  return request:is_read() and self:status(request, rest) or wrong_method("GET, HEAD")
end

return Endpoints
