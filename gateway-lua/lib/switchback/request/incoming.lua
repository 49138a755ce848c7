-- The request that nginx is serving.

local Request = require("switchback.request")
local headers = require("switchback.request.headers")
local paths = require("switchback.request.paths")
local read_file = require("switchback.read_file")

local MAX_HEADERS = 1000
-- Removing a header takes a pass over all of them.
local MAX_DISGUISED = 16
local PRECONDITIONS = { "if-match", "if-modified-since", "if-none-match", "if-unmodified-since" }
local SELDOM_HAS_BODY = { GET = true, HEAD = true, OPTIONS = true }

local incoming = {}

---@type BodySource
local BODY = {
  load = function(request)
    if not request.length then
      return ngx.exec(request.headers["transfer-encoding"] and "@switchback_body" or "@switchback_http2_body")
    end
    ngx.req.read_body()
  end,
  text = function()
    local spilled_to = ngx.req.get_body_file()
    if not spilled_to then
      return ngx.req.get_body_data() or ""
    end
    return (assert(read_file(spilled_to)))
  end,
}

---@param method string
---@param all Headers
---@return integer? length nil when only reading the body can tell
local function declared_length(method, all)
  if all["content-length"] then
    return tonumber(all["content-length"])
  elseif all["transfer-encoding"] then
    return nil
  end
  -- From HTTP/2 on, a body needs neither header.
  local may_have_one = all["content-type"] or not SELDOM_HAS_BODY[method]
  return not (may_have_one and (ngx.req.http_version() or 3) >= 2) and 0 or nil
end

---@param max_body_bytes number
---@return Request request to be `read` into
function incoming.new_request(max_body_bytes)
  return Request.new(max_body_bytes, BODY)
end

---@param char string
---@return string
local function escape(char)
  return ("%%%02X"):format(char:byte())
end

---@param request Request
---@param is_body_read? boolean
function incoming.read(request, is_body_read)
  local var, method = ngx.var, ngx.req.get_method()
  local all, too_many = ngx.req.get_headers(MAX_HEADERS)
  if too_many then
    ngx.exit(ngx.HTTP_BAD_REQUEST)
  end
  -- Its metatable would read an underscore as a hyphen.
  setmetatable(all, nil)
  local length = is_body_read and (tonumber(var.content_length) or 0) or declared_length(method, all)
  local path, target = var.uri, var.request_uri
  request:set(method, path, target, all, length)
  if path ~= (request.plain_path or paths.normalise(target)) or (var.args or "") ~= request:query() then
    -- The merchant's nginx has rewritten it, and proxy_pass would send it so.
    target = path:gsub("[^%w/._~!$&'()*+,;=:@-]", escape) .. var.is_args .. (var.args or "")
    request:set(method, path, target, all, length)
  end
end

---Drops what some servers read as a header that must not pass, such as X_Payment_Channel. The plain names are
---dropped on the way out.
---@param request Request
---@return boolean ok false if they cannot be dropped
function incoming.drop_disguised_headers(request)
  local count = 0
  for lower in pairs(request.headers) do
    local name = headers.name(lower)
    if name.is_disguised then
      count = count + 1
      if count > MAX_DISGUISED or not name.is_token then
        return false
      end
      ngx.req.clear_header(lower)
    end
  end
  return true
end

---@return Headers all in the client's spelling
function incoming.spelled_headers()
  local all, spelling_of, merged = ngx.req.get_headers(0, true), {}, nil
  for spelling in pairs(all) do
    local lower = headers.name(spelling).lower
    local earlier = spelling_of[lower]
    if earlier then
      -- Only nginx still knows the order of values that came under several spellings.
      merged = merged or ngx.req.get_headers(0)
      all[earlier], all[spelling] = merged[lower], nil
    else
      spelling_of[lower] = spelling
    end
  end
  return all
end

---nginx would judge them against an answer that Lua gives, and turn the 200 of a charge into a 304 or 412.
---@param request Request
function incoming.drop_preconditions(request)
  for _, name in ipairs(PRECONDITIONS) do
    if request.headers[name] then
      ngx.req.clear_header(name)
    end
  end
end

return incoming
