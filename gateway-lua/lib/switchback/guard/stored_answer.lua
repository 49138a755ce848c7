-- A backend's answer as it is kept for replay: the status, header lines, an empty line, the body.

local MAX_BODY_BYTES = 64 * 1024

-- A cookie belongs to the first client alone, and the date to the first answer.
local NOT_REPLAYED = { ["set-cookie"] = true, ["date"] = true }

local stored_answer = {}

---@param answer Answer
---@return string? stored nil when the answer is too large to keep
function stored_answer.encode(answer)
  if #answer.body > MAX_BODY_BYTES then
    return nil
  end
  local head = tostring(answer.status)
  for name, value in pairs(answer.headers) do
    if not NOT_REPLAYED[name:lower()] then
      local line = "\n" .. name .. ":"
      head = head .. line .. (type(value) == "table" and table.concat(value, line) or value)
    end
  end
  return head .. "\n\n" .. answer.body
end

---@param stored string
---@return Answer
function stored_answer.decode(stored)
  local blank = assert(stored:find("\n\n", 1, true))
  local headers = {}
  for name, value in stored:sub(1, blank):gmatch("\n([^:\n]+):([^\n]*)") do
    local earlier = headers[name]
    if type(earlier) == "table" then
      earlier[#earlier + 1] = value
    else
      headers[name] = earlier and { earlier, value } or value
    end
  end
  return { status = tonumber(stored:match("^%d+")), headers = headers, body = stored:sub(blank + 2) }
end

return stored_answer
