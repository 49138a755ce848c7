-- A script's arguments are JSON objects. Redis keeps the writes of a script that fails, so every
-- script checks all of them before its first write.

local TYPES = {
  ["string"] = { string = true },
  ["number"] = { number = true },
  ["table"] = { table = true },
  ["string?"] = { string = true, ["nil"] = true },
  ["number?"] = { number = true, ["nil"] = true },
  ["table?"] = { table = true, ["nil"] = true },
  ["boolean?"] = { boolean = true, ["nil"] = true },
  ["string or number?"] = { string = true, number = true, ["nil"] = true },
}

local RECORD = {
  attempt = "string",
  rev = "number",
  state = "string",
  channel = "string",
  created_ms = "number",
  updated_ms = "number",
  kind = "string?",
  refund = "string?",
  diverted_from = "string?",
  identity = "string?",
  key = "string?",
  order = "string?",
  channel_reference = "string?",
  expires_ms = "number?",
  amount = "string?",
  paid_amount = "string?",
  currency = "string?",
  key_was_on = "table?",
  order_was_on = "table?",
  declined_on = "table?",
  conflict = "string?",
  conflict_closed_ms = "number?",
}

local type, null = type, cjson.null

local request = {}

---@param name string
---@param expected string
function request.refuse(name, expected)
  error(("%s must be %s"):format(name, expected), 0)
end

local required = {}

---Most fields are optional and absent, so an object is checked by the fields that it has.
---@param shape table<string, string>
---@return string[]
local function required_in(shape)
  if not required[shape] then
    local names = {}
    for name, expected in pairs(shape) do
      names[#names + 1] = not TYPES[expected]["nil"] and name or nil
    end
    required[shape] = names
  end
  return required[shape]
end

---@param object table
---@param shape table<string, string> the Lua type of each field; a final "?" makes it optional
---@return table object without its nulls
function request.check(object, shape)
  for name, value in pairs(object) do
    local expected = shape[name]
    if value == null then
      object[name] = nil
    elseif expected and not TYPES[expected][type(value)] then
      request.refuse(name, "a " .. expected:gsub("%?", ""))
    end
  end
  for _, name in ipairs(required_in(shape)) do
    if object[name] == nil then
      request.refuse(name, "a " .. shape[name])
    end
  end
  return object
end

---@param shape table<string, string>
---@return table
function request.read(shape)
  return request.check(cjson.decode(ARGV[2]), shape)
end

---@param name string
---@param id? string
function request.stream_id(name, id)
  if id and not id:find("^%d+%-%d+$") then
    request.refuse(name, "a stream id")
  end
end

---@param name string
---@param number number
function request.positive(name, number)
  if number < 1 or number % 1 ~= 0 then
    request.refuse(name, "a positive integer")
  end
end

---@param json string a record as the journal or a gateway kept it
---@return PaymentRecord
function request.record(json)
  local record = request.check(cjson.decode(json), RECORD)
  if not (record.key or record.order) then
    request.refuse("key or order", "given")
  elseif record.kind and not (record.key and record.order) then
    request.refuse("a refund's key and order", "given")
  elseif record.state == "IN_FLIGHT" or record.state == "UNKNOWN" then
    request.check(record, { deadline_ms = "number" })
  end
  return record
end

return request
