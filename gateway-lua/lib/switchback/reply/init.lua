-- Sends an answer to the client.

local log = require("switchback.log")

local reply = {}

---Passes on the rest of an answer that was too long to hold.
---@param reader AnswerReader
local function stream(reader)
  while not reader.is_done do
    -- Time spent waiting for the client is not the backend's.
    local before_s = ngx.now()
    if not ngx.flush(true) then
      return
    end
    reader.deadline_ms = reader.deadline_ms + (ngx.now() - before_s) * 1000
    local piece, err = reader:piece()
    if not piece then
      log.warn("a long answer broke off: " .. tostring(err))
      -- Cutting the connection is the only way left to say that the answer is incomplete.
      return ngx.exit(ngx.ERROR)
    end
    ngx.print(piece)
  end
end

---@param answer Answer
function reply.head(answer)
  local status, header, body = answer.status, ngx.header, answer.body or ""
  ngx.status = status
  local left = answer.rest and answer.rest:bytes_left()
  if
    (left or not answer.rest)
    and status ~= 204
    and status ~= 304
    and (body ~= "" or ngx.req.get_method() ~= "HEAD")
  then
    header["Content-Length"] = tostring(#body + (left or 0))
  end
  for name, value in pairs(answer.headers) do
    header[name] = value
  end
end

---For the header filter: takes back the head that the backend gave.
function reply.clear_head()
  for name in pairs(ngx.resp.get_headers(0, true)) do
    if name:lower() ~= "connection" and name:lower() ~= "transfer-encoding" then
      ngx.header[name] = nil
    end
  end
end

---@param answer Answer
function reply.body(answer)
  ngx.print(answer.body or "")
  if answer.rest then
    stream(answer.rest)
  end
end

---For a handler that goes on. nginx would read the next request of an HTTP/1 connection only after that, and offers
---no way to announce a close but to write the answer to the socket.
---@param answer Answer one of the gateway's own
function reply.body_and_part(answer)
  local socket = (ngx.req.http_version() or 2) < 2 and ngx.req.socket(true)
  if not socket then
    reply.body(answer)
    ngx.eof()
    return
  end
  ---@cast socket table
  ---@type table[]|string[]
  local lines = { ("HTTP/1.1 %d \r\nConnection: close\r\n"):format(answer.status) }
  for name, value in pairs(ngx.resp.get_headers(0, true)) do
    if name:lower() ~= "connection" then
      lines[#lines + 1] =
        { name, ": ", type(value) == "table" and table.concat(value, ", ") or value, "\r\n" }
    end
  end
  socket:send({ lines, "\r\n", answer.body })
end

return reply
