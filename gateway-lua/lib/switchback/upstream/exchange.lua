-- The gateway's own HTTP client, for an answer that must be read before it is passed on: nginx's filters can neither
-- hold an answer back nor wait for Redis. Nothing is ever sent twice, and a failure says whether a byte may have left.

local Reader = require("switchback.upstream.answer_reader")
local clear = require("table.clear")
local handshake = require("switchback.upstream.handshake")
local headers = require("switchback.request.headers")

local concat = table.concat

local BUFFERED_BYTES = 1024 * 1024
local SEND_BYTES = 16384
local EXPECTS_BODY = { POST = true, PUT = true, PATCH = true }

---@class Message
---@field method string
---@field target string
---@field headers Headers the client's
---@field dropped table<string, boolean> lower-case names of those that stay behind
---@field added string whole header lines
---@field body string
---@field outlasts_deadline? boolean its connection stays open if nothing has come by then
---@field silent? AnswerReader gets that connection

local exchange = {}

---@param deadline_ms number
---@return number
local function time_left_ms(deadline_ms)
  return deadline_ms - ngx.now() * 1000
end

---@param peer Peer
---@param timeout_ms number
---@return table? socket
---@return string? err
function exchange.connect(peer, timeout_ms)
  local socket, give_up_ms = ngx.socket.tcp(), ngx.now() * 1000 + timeout_ms
  socket:settimeout(timeout_ms)
  ---@type any, string?
  local ok, err = socket:connect(peer.address, peer.server.port, peer.pool)
  if ok and peer.server.tls and socket:getreusedtimes() == 0 then
    socket:settimeout(math.max(1, time_left_ms(give_up_ms)))
    ok, err = handshake(socket, peer.tls_name)
  end
  return ok and socket or nil, err
end

-- Heads are sent as lists of pieces. Joined, they would differ only in a few middle bytes, which LuaJIT's string
-- hash skips, and each would be compared with all those not yet collected.
local head = {}

---@param message Message
---@param authority string
---@return string[] head valid until the next yield
local function head_of(message, authority)
  clear(head)
  head[1], head[2], head[3], head[4] = message.method, " ", message.target, " HTTP/1.1\r\n"
  local count, has_host = 4, false
  for spelling, value in pairs(message.headers) do
    local name = headers.name(spelling)
    if name.passes and not message.dropped[name.lower] then
      has_host = has_host or name.lower == "host"
      head[count + 1] = name.label
      head[count + 2] = type(value) == "table" and concat(value, "\r\n" .. name.label) or value
      head[count + 3], count = "\r\n", count + 3
    end
  end
  local length = #message.body
  head[count + 1] = message.added
  head[count + 2] = has_host and "" or "Host: " .. authority .. "\r\n"
  head[count + 3] = (length > 0 or EXPECTS_BODY[message.method])
      and "Content-Length: " .. length .. "\r\n\r\n"
    or "\r\n"
  return head
end

---@param socket table
---@param piece string|table
---@param deadline_ms number
---@return integer? sent
---@return string? err
local function send_piece(socket, piece, deadline_ms)
  local left_ms = time_left_ms(deadline_ms)
  if left_ms < 1 then
    return nil, "timeout"
  end
  socket:settimeout(left_ms)
  return socket:send(piece)
end

---In pieces, because nginx restarts the timeout whenever a slow reader takes a few more bytes.
---@param upload { socket: table, body: string, deadline_ms: number, is_done: boolean }
local function send_rest(upload)
  for first = SEND_BYTES + 1, #upload.body, SEND_BYTES do
    if not send_piece(upload.socket, upload.body:sub(first, first + SEND_BYTES - 1), upload.deadline_ms) then
      return
    end
  end
  upload.is_done = true
end

---@param reader AnswerReader
---@return string? body all of it, or the first mebibyte
---@return string? err
local function buffered_body(reader)
  if reader.is_done then
    return ""
  end
  local piece, err = reader:piece()
  if not piece or reader.is_done then
    return piece, err
  end
  local pieces, size = { piece }, #piece
  while not reader.is_done and size <= BUFFERED_BYTES do
    piece, err = reader:piece()
    if not piece then
      return nil, err
    end
    pieces[#pieces + 1], size = piece, size + #piece
  end
  return concat(pieces)
end

---@param reader AnswerReader
---@param method string
---@return Answer? answer
---@return string? err
local function receive(reader, method)
  local answer, err = reader:head(method)
  if not answer then
    return nil, err
  end
  local body, cut = buffered_body(reader)
  answer.body = body or ""
  return body and answer, cut
end

---@param socket table
---@param message Message
---@param peer Peer
---@param deadline_ms number
---@return Answer? answer
---@return string? err
local function converse(socket, message, peer, deadline_ms)
  local body, pieces = message.body, head_of(message, peer.server.authority)
  pieces[#pieces + 1] = body:sub(1, SEND_BYTES)
  local sent, err = send_piece(socket, pieces, deadline_ms)
  local answer, reader = nil, Reader.new(socket, deadline_ms)
  if sent and #body <= SEND_BYTES then
    answer, err = receive(reader, message.method)
  elseif sent then
    -- A backend may answer before it has read the body, and then read no more of it.
    local upload = { socket = socket, body = body, deadline_ms = deadline_ms, is_done = false }
    local sender = ngx.thread.spawn(send_rest, upload)
    answer, err = receive(reader, message.method)
    ngx.thread.kill(sender)
    reader.keeps_alive = reader.keeps_alive and upload.is_done
  end
  if answer and reader:is_reusable() then
    socket:setkeepalive(peer.idle_timeout_ms)
  elseif answer and not reader.is_done then
    answer.rest = reader
  elseif message.outlasts_deadline and sent and err == "timeout" and reader:is_silent() then
    message.silent = reader
  else
    socket:close()
  end
  return answer, err
end

---For a reader that was silent until its deadline.
---@param reader AnswerReader
---@param method string
---@param wait_ms number
---@return Answer? answer
function exchange.receive_late(reader, method, wait_ms)
  reader.deadline_ms = ngx.now() * 1000 + wait_ms
  local answer = receive(reader, method)
  reader.socket:close()
  if answer and not reader.is_done then
    answer.rest = reader
  end
  return answer
end

---Another of the backends is tried only while nothing has been sent.
---@param backends Backends
---@param message Message
---@param deadline_ms number
---@param picker? { next_peer: fun(self: any): Peer? } in place of the backends' own turns
---@return Answer? answer
---@return boolean? was_sent on a failure: false only if not one byte of the request left
---@return boolean? is_late on a failure: whether the deadline was its cause
function exchange.send(backends, message, deadline_ms, picker)
  backends:await_names()
  for _ = 1, backends:count() do
    local peer = (picker or backends):next_peer()
    if not peer or time_left_ms(deadline_ms) < 1 then
      break
    end
    local socket, err = exchange.connect(peer, backends:connect_timeout_ms(deadline_ms))
    if not socket then
      backends.avoid(peer)
      backends.warn(peer, "is unreachable", err)
    elseif time_left_ms(deadline_ms) < 1 then
      socket:close()
    else
      local answer
      answer, err = converse(socket, message, peer, deadline_ms)
      if not answer then
        backends.warn(peer, "failed", err)
      end
      return answer, true, err == "timeout"
    end
  end
  return nil, false, false
end

return exchange
