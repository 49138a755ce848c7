-- Reads one HTTP/1.x answer from a socket, and never waits past a deadline however slowly the bytes come.

local headers = require("switchback.request.headers")
local new_table = require("table.new")

local find, sub, byte = string.find, string.sub, string.byte

local READ_BYTES = 65536
local MAX_HEAD_BYTES = 65536
local MAX_INTERIM_ANSWERS = 8
local MALFORMED = "malformed answer"
local SPACE, TAB, CR = byte(" \t\r", 1, 3)

---@class AnswerReader
---@field socket table
---@field deadline_ms number
---@field is_done boolean the whole body has been read
---@field keeps_alive boolean
---@field private data string received, and read up to `at`
---@field private at integer
---@field private left number bytes to the end of the body or chunk; infinite when closing ends the body
---@field private is_chunked boolean
---@field private has_had_chunk? boolean
local Reader = {}
Reader.__index = Reader

---@param socket table
---@param deadline_ms number
---@return AnswerReader
function Reader.new(socket, deadline_ms)
  return setmetatable({
    socket = socket,
    deadline_ms = deadline_ms,
    is_done = false,
    keeps_alive = false,
    data = "",
    at = 1,
    left = math.huge,
    is_chunked = false,
  }, Reader)
end

---@private
---@return boolean? ok
---@return string? err
function Reader:receive()
  local left_ms = self.deadline_ms - ngx.now() * 1000
  if left_ms < 1 then
    return nil, "timeout"
  end
  self.socket:settimeout(left_ms)
  local data, err = self.socket:receiveany(READ_BYTES)
  if not data then
    return nil, err
  end
  self.data = self.at > #self.data and data or sub(self.data, self.at) .. data
  self.at = 1
  return true
end

---@return boolean whether not one byte has come
function Reader:is_silent()
  return self.data == ""
end

---Takes a line without copying it.
---@private
---@return integer? first where it starts in `data`
---@return integer|string last where it ends, without CR and LF; or the error
function Reader:line()
  local feed = find(self.data, "\n", self.at, true)
  while not feed do
    if #self.data - self.at > MAX_HEAD_BYTES then
      return nil, MALFORMED
    end
    local ok, err = self:receive()
    if not ok then
      return nil, err --[[@as string]]
    end
    feed = find(self.data, "\n", self.at, true)
  end
  local first = self.at
  self.at = feed + 1
  return first, byte(self.data, feed - 1) == CR and feed - 2 or feed - 1
end

---@param data string
---@param first integer
---@param last integer
---@return string
local function trimmed(data, first, last)
  if byte(data, first) == SPACE then
    first = first + 1
  end
  local value = sub(data, first, last)
  local opening, closing = byte(value), byte(value, -1)
  if opening == SPACE or opening == TAB or closing == SPACE or closing == TAB then
    return value:match("[^ \t].*[^ \t]") or value:match("[^ \t]") or ""
  end
  return value
end

---@param text string
---@return integer?
local function whole_number(text)
  local number = tonumber(text)
  return number and number >= 0 and number % 1 == 0 and ("%d"):format(number) == text and number
    or tonumber(text:match("^%d+$"))
end

---Notes what a hop-by-hop header says about the connection and the body's end.
---@private
---@param lower string
---@param value string
---@return boolean is_valid
function Reader:note_framing(lower, value)
  if lower == "content-length" then
    local length = whole_number(value)
    if not length or (self.left ~= math.huge and self.left ~= length) then
      return false
    end
    self.left = length
  elseif lower == "transfer-encoding" then
    self.is_chunked = true
    return value:lower() == "chunked"
  elseif lower == "connection" and find(value:lower(), "close", 1, true) then
    self.keeps_alive = false
  end
  return true
end

---@private
---@return Headers? all those that are passed on
---@return string? err
function Reader:header_lines()
  local all, spelling_of, size = new_table(0, 4), new_table(0, 4), 0
  while size <= MAX_HEAD_BYTES do
    local first, last = self:line()
    if not first then
      return nil, last --[[@as string]]
    elseif last < first then
      return all
    end
    ---@cast last integer
    local colon = find(self.data, ":", first, true)
    if not colon or colon > last then
      break
    end
    local spelling = sub(self.data, first, colon - 1)
    local name = headers.name(spelling)
    if not name.passes then
      if not self:note_framing(name.lower, trimmed(self.data, colon + 1, last)) then
        break
      end
    elseif name.lower ~= "date" and name.lower ~= "server" then -- nginx writes its own
      spelling_of[name.lower] = spelling_of[name.lower] or spelling
      headers.add(all, spelling_of[name.lower], trimmed(self.data, colon + 1, last))
    end
    size = size + last - first + 1
  end
  return nil, MALFORMED
end

---@private
---@return integer? status
---@return string? err
function Reader:status_line()
  local first, last = self:line()
  if not first then
    return nil, last --[[@as string]]
  end
  local version = sub(self.data, first, first + 8)
  local status = whole_number(sub(self.data, first + 9, first + 11))
  local ends = last == first + 11 or byte(self.data, first + 12) == SPACE
  if (version ~= "HTTP/1.1 " and version ~= "HTTP/1.0 ") or not status or status < 100 or not ends then
    return nil, MALFORMED
  end
  self.keeps_alive, self.left, self.is_chunked = version == "HTTP/1.1 ", math.huge, false
  return status
end

---@param method string of the request
---@return Answer? answer with its body still to be read
---@return string? err
function Reader:head(method)
  for _ = 0, MAX_INTERIM_ANSWERS do
    local status, err = self:status_line()
    local all
    if status then
      all, err = self:header_lines()
    end
    if not all then
      return nil, err
    elseif status >= 200 then
      if method == "HEAD" and self.left ~= math.huge then
        all["Content-Length"] = ("%d"):format(self.left)
      end
      local has_no_body = method == "HEAD" or status == 204 or status == 304
      self.is_done = has_no_body or (self.left == 0 and not self.is_chunked)
      self.left = self.is_chunked and 0 or self.left
      return { status = status, headers = all, body = "" }
    end
  end
  return nil, MALFORMED
end

---@private
---@return boolean? ok
---@return string? err
function Reader:next_chunk()
  local first, last = self:line()
  if first and self.has_had_chunk then
    if last >= first then
      return nil, MALFORMED
    end
    first, last = self:line()
  end
  if not first then
    return nil, last --[[@as string]]
  end
  local digits = sub(self.data, first, last --[[@as integer]]):match("^(%x+)%f[%z; \t]")
  if not digits or #digits > 8 then
    return nil, MALFORMED
  end
  local size = tonumber(digits, 16)
  if size == 0 then
    local trailers, err = self:header_lines()
    self.is_done = trailers ~= nil
    return self.is_done or nil, err
  end
  self.left, self.has_had_chunk = size, true
  return true
end

---The next piece of the body, which may be empty. Not to be called once `is_done`.
---@return string? piece
---@return string? err
function Reader:piece()
  if self.left == 0 then
    local ok, err = self:next_chunk()
    return ok and "" or nil, err
  end
  if self.at > #self.data then
    local ok, err = self:receive()
    if err == "closed" and self.left == math.huge then
      self.is_done, self.keeps_alive = true, false
      return ""
    elseif not ok then
      return nil, err
    end
  end
  local size = math.min(self.left, #self.data - self.at + 1)
  local piece = sub(self.data, self.at, self.at + size - 1)
  self.at, self.left = self.at + size, self.left - size
  self.is_done = self.left == 0 and not self.is_chunked
  return piece
end

---@return integer? bytes of the body still to come, where the answer gave its length
function Reader:bytes_left()
  return not self.is_chunked and self.left ~= math.huge and math.floor(self.left) or nil
end

---@return boolean whether the connection is fit for another request
function Reader:is_reusable()
  return self.is_done and self.keeps_alive and self.at > #self.data
end

return Reader
