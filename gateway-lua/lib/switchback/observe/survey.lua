-- Counts, for each method and path, what `switchback observed` needs to find the order, the retries and the errors.
-- Values are compared by their digests. Only the names and codes that the censor allows are counted, in these facts:
--
--   writes, unread_body, unread_answer     has ROLE          volatile NAME, number NAME (fields in that role)
--   order NAME (where it was)              new, again, moved (orders)       after ENDPOINT (where it came first)
--   retry EFFECT                           differs NAME (in a retry)
--   answer CODES "STATUS TONE FLAGS"       reference NAME likely|possible
--
-- and where the route or the path is about refunds:
--
--   refund_part NAME PART                  keyed (writes with a key that is not their order)
--   decimal NAME (an amount with a point)  shared NAME (a number that another order had too)
--
-- and elsewhere:
--
--   amount NAME sum|other|odd              currency NAME code|odd (odd: a value that could not be read as one)
--   decimal NAME                           fine NAME (an amount with more decimals than its currency has)

local Censor = require("switchback.observe.censor")
local amount = require("switchback.request.amount")
local answers = require("switchback.observe.answers")
local currencies = require("switchback.request.currencies")
local names = require("switchback.observe.names")
local writes = require("switchback.observe.writes")

local MAX_PATH_BYTES = 120
local MARK_BYTES = 3
local METHODS = names.set_of("POST PUT PATCH DELETE")
local TELLING_ROLES = names.set_of("amount method refund result")

---@class Write
---@field method string
---@field path string
---@field fields SeenField[]? nil if the body was left alone
---@field order SeenField?
---@field identity string?
---@field named_by "key"|"order"|"nothing" what the configuration finds in it
---@field is_named boolean enforcing would have known its order
---@field is_refund boolean its route takes it for one
---@field has_own_key boolean other than its order or its refund number
---@field is_routed boolean its route does more than pass it
---@field effect string
---@field channel string? that enforcing would have named
---@field answer SeenAnswer?

---@alias AddFact fun(fact: string, subject?: string, detail?: string)

---@class Survey
---@field private dict ngx.shared.DICT
---@field private digest Digest
---@field private facts Facts
local Survey = {}
Survey.__index = Survey

---@param dict ngx.shared.DICT whose oldest entries give way when it is full
---@param digest Digest
---@param facts Facts
---@return Survey
function Survey.new(dict, digest, facts)
  return setmetatable({ dict = dict, digest = digest, facts = facts }, Survey)
end

---@param write Write
---@return boolean
local function is_about_refunds(write)
  return write.is_refund or write.path:lower():find("refund", 1, true) ~= nil
end

---@param write Write
---@param has table<FieldRole, true>
---@return Pool? pool nil for a write that has nothing to do with payments
local function pool_of(write, has)
  local status = write.answer and write.answer.status
  if not METHODS[write.method] or not write.is_named and (status == 404 or status == 405) then
    return nil
  end
  local is_about_paying = writes.is_about_paying(write.path) or is_about_refunds(write)
  if write.is_named or write.order and (has.amount or is_about_paying) then
    return "payment_paths"
  end
  return (write.is_routed or write.order or has.amount or is_about_paying) and "other_paths" or nil
end

---@param write Write
---@param censor Censor? without one, every word stays
---@return string endpoint with {order} for the order, * for other data, and ? for a word that may yet prove common
local function endpoint_of(write, censor)
  local order, parent = write.order, ""
  local path = write.path:gsub("[^/]+", function(segment)
    local kind = Censor.kind_of(segment, parent)
    parent = segment
    if order and order.name == writes.IN_PATH and segment == order.value then
      return writes.IN_PATH
    end
    return kind == "data" and "*"
      or kind == "unknown" and censor and not censor:is_common(segment) and "?"
      or nil
  end)
  return write.method .. " " .. path
end

---@param marks string
---@param mark string
---@return boolean
local function has_mark(marks, mark)
  local at = marks:find(mark, 1, true)
  while at and (at - 1) % MARK_BYTES ~= 0 do
    at = marks:find(mark, at + 1, true)
  end
  return at ~= nil
end

---An order's slot holds its last channel, and a mark for each field of its last write. Two workers may count a double
---click at once, so what happens once to an order is counted by the one that adds its entry.
---@private
---@param write Write
---@param order string with its identity
---@param censor Censor
---@param add AddFact
---@return boolean is_new on this path
function Survey:count_order(write, order, censor, add)
  local dict, fields, marks = self.dict, write.fields or {}, {}
  for index, field in ipairs(fields) do
    marks[index] = self.digest(field.name .. "\n" .. field.value):sub(1, MARK_BYTES)
  end
  local slot = self.digest("last write\n" .. endpoint_of(write) .. "\n" .. order)
  local is_new = dict:add(slot, (write.channel or "") .. "\n" .. table.concat(marks))
  local earlier = not is_new and dict:get(slot) --[[@as string|false?]]
  if not earlier then
    add("new")
    return true
  end
  local was_on, old_marks = earlier:match("^([^\n]*)\n(.*)$")
  dict:set(slot, (write.channel or was_on) .. "\n" .. table.concat(marks))
  local is_blind = not write.is_named and write.channel
  local moves = is_blind and was_on ~= "" and was_on ~= write.channel
  add("retry", moves and "changed_channel" or is_blind and "same_channel" or write.effect)
  if dict:add(slot .. "again", true) then
    add("again")
  end
  if moves and dict:add(slot .. "moved", true) then
    add("moved")
  end
  for index, field in ipairs(fields) do
    if not has_mark(old_marks, marks[index]) and censor:allows(field.name) then
      add("differs", field.name)
    end
  end
  return false
end

---@param write Write
---@param censor Censor
---@param add AddFact
local function count_fields(write, censor, add)
  local order = write.order
  if order and (order.name == writes.IN_PATH or censor:allows(order.name)) then
    add("order", order.name)
  end
  if not write.fields then
    add("unread_body")
  end
  for _, field in ipairs(write.fields or {}) do
    if (field.role == "volatile" or field.role == "number" and not order) and censor:allows(field.name) then
      add(field.role, field.name)
    end
  end
end

---@param fields SeenField[]
---@param censor Censor
---@param add AddFact
---@return string? currency
local function count_currencies(fields, censor, add)
  local currency
  for _, field in ipairs(fields) do
    if names.is_currency(field.name) and censor:allows(field.name) then
      local is_code = field.value:find("^%a%a%a$") or field.value:find("^%d%d%d$")
      add("currency", field.name, is_code and "code" or "odd")
      currency = field.value
    end
  end
  return currency
end

---@param fields SeenField[]
---@param censor Censor
---@param add AddFact
local function count_money(fields, censor, add)
  local places = currencies.exponent(count_currencies(fields, censor, add))
  for _, field in ipairs(fields) do
    local name, value = field.name, field.value
    if field.role == "amount" then
      local is_sum, is_number = names.is_sum(name), amount.sort_key(value) ~= nil
      if (is_sum or is_number) and censor:allows(name) then
        add("amount", name, not is_number and "odd" or is_sum and "sum" or "other")
        if is_number and value:find(".", 1, true) then
          add("decimal", name)
          if not amount.minor(value, places) then
            add("fine", name)
          end
        end
      end
    end
  end
end

---@private
---@param write Write
---@param order string? with its identity
---@param censor Censor
---@param add AddFact
function Survey:count_refund(write, order, censor, add)
  if write.has_own_key then
    add("keyed")
  end
  for _, field in ipairs(write.fields or {}) do
    local name, value = field.name, field.value
    local part = names.refund_part(name)
    local is_amount = part and part:find("amount$")
    if part and (not is_amount or amount.sort_key(value)) and censor:allows(name) then
      add("refund_part", name, part)
      if is_amount and value:find(".", 1, true) then
        add("decimal", name)
      elseif part == "number" and order then
        local slot = self.digest(table.concat({ "number", write.identity or "", name, value }, "\n"))
        local mark = self.digest(order)
        if not self.dict:add(slot, mark) and self.dict:get(slot) ~= mark then
          add("shared", name)
        end
      end
    end
  end
end

---@private
---@param write Write
---@param endpoint string
---@param censor Censor
function Survey:count_answer(write, endpoint, censor)
  local answer = write.answer
  if not answer or answer.status < 200 or answer.status > 299 then
    return
  elseif not answer.body then
    self.facts:add("answers", endpoint, "unread_answer")
    return
  end
  local sent = { [write.order and write.order.value or ""] = true }
  for _, field in ipairs(write.fields or {}) do
    sent[field.value] = true
  end
  local summary = answers.summarise(answer, sent, censor, is_about_refunds(write))
  local flags = (summary.is_bare and " bare" or "") .. (answer.is_ruled and " ruled" or "")
  local codes = table.concat(summary.codes, " ")
  self.facts:add("answers", endpoint, "answer", codes, answer.status .. " " .. summary.tone .. flags)
  for name, likelihood in pairs(summary.references) do
    self.facts:add("fields", endpoint, "reference", name, likelihood)
  end
end

---@param write Write
function Survey:count(write)
  local has = {}
  for _, field in ipairs(write.fields or {}) do
    has[field.role] = TELLING_ROLES[field.role]
  end
  local pool = #write.path <= 2 * MAX_PATH_BYTES and pool_of(write, has)
  if not pool then
    return
  end
  local dict, facts = self.dict, self.facts
  local order = write.order and (write.identity or "") .. "\n" .. write.order.value
  local censor = Censor.new(dict, self.digest, order)
  local endpoint = endpoint_of(write, censor)
  if #endpoint > MAX_PATH_BYTES or not facts:add(pool, endpoint, "writes") then
    return
  end
  local function add(fact, subject, detail)
    facts:add("fields", endpoint, fact, subject, detail)
  end
  for role in pairs(has) do
    add("has", role)
  end
  if order and self:count_order(write, order, censor, add) then
    local first = self.digest("first\n" .. order)
    if not dict:add(first, endpoint) then
      add("after", dict:get(first))
    end
  end
  count_fields(write, censor, add)
  if is_about_refunds(write) then
    self:count_refund(write, order, censor, add)
  else
    count_money(write.fields or {}, censor, add)
  end
  self:count_answer(write, endpoint, censor)
end

return Survey
