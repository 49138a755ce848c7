-- Calls to the daemon's /internal routes.

local Backends = require("switchback.upstream.backends")
local exchange = require("switchback.upstream.exchange")

local TIMEOUT_MS = 30000
local DROPPED = { authorization = true, host = true, ["accept-encoding"] = true }

local daemon = {}

local backends, base_path, login

---@param admin { url: string, token_sha256: string }
---@param names Names
function daemon.configure(admin, names)
  local scheme, authority, path = admin.url:match("^(%a+)://([^/]+)(.*)$")
  local host, port = authority:match("^(.-):(%d+)$")
  local tls = scheme == "https"
  local server = {
    host = host or authority,
    port = tonumber(port) or (tls and 443 or 80),
    tls = tls,
    authority = authority,
  }
  backends = Backends.new({ server }, "", { connect_timeout_ms = 2000, idle_timeout_ms = 4000 }, names)
  base_path, login = path, "Authorization: Bearer " .. admin.token_sha256 .. "\r\n"
end

---@param method string
---@param target string path and query, already escaped
---@param options { body: string?, headers: table?, timeout_ms: number? }
---@return Answer? answer
function daemon.call(method, target, options)
  local message = {
    method = method,
    target = base_path .. target,
    headers = options.headers or {},
    dropped = DROPPED,
    added = login,
    body = options.body or "",
  }
  return (exchange.send(backends, message, ngx.now() * 1000 + (options.timeout_ms or TIMEOUT_MS)))
end

return daemon
