-- Looks a name up as other programs do: in /etc/hosts, then in DNS with the search domains of /etc/resolv.conf.
-- nginx's own resolver knows neither file, and trusts an answer for all of its TTL.

local read_file = require("switchback.read_file")

local TIMEOUT_MS = 2000
local NO_SUCH_NAME = 3

---An empty list means that the name has no address; nil, that nobody could say.
---@alias Lookup fun(host: string): string[]?, string?

---@class ResolverSettings
---@field servers { host: string, port: integer }[]
---@field search string[]
---@field ndots integer

local lookup = {}

---@param address string
---@return string address as nginx takes it
function lookup.bracketed(address)
  return address:find("^%x*:") and "[" .. address .. "]" or address
end

---@param text string the content of a hosts file
---@return table<string, string> addresses by name; IPv4 where a name has both kinds
function lookup.parse_hosts(text)
  local addresses = {}
  for line in text:gmatch("[^\n]+") do
    local address, aliases = line:match("^%s*([%x.:]+)%s+([^#]*)")
    if address then
      local is_ipv6 = address:find(":", 1, true)
      for name in aliases:lower():gmatch("%S+") do
        if not addresses[name] or (addresses[name]:find("^%[") and not is_ipv6) then
          addresses[name] = lookup.bracketed(address)
        end
      end
    end
  end
  return addresses
end

---@param text string the content of resolv.conf
---@return ResolverSettings
function lookup.parse_resolv_conf(text)
  local settings = { servers = {}, search = {}, ndots = 1 }
  for line in text:gmatch("[^\n]+") do
    local keyword, rest = line:match("^(%l+)%s+([^#;]*)")
    if keyword == "nameserver" then
      table.insert(settings.servers, { host = rest:match("%S*"), port = 53 })
    elseif keyword == "search" or keyword == "domain" then
      settings.search = {}
      for domain in rest:gmatch("%S*[^%s.]") do
        table.insert(settings.search, domain)
      end
    elseif keyword == "options" then
      settings.ndots = tonumber(rest:match("ndots:(%d+)")) or settings.ndots
    end
  end
  return settings
end

---@param host string
---@param settings ResolverSettings
---@return string[] names to ask for, in order
function lookup.candidates(host, settings)
  if host:find("%.$") then
    return { host:sub(1, -2) }
  end
  local names, _, dots = {}, host:gsub("%.", "")
  for index, domain in ipairs(settings.search) do
    names[index] = host .. "." .. domain
  end
  table.insert(names, dots >= settings.ndots and 1 or #names + 1, host)
  return names
end

---Loaded late, so that a gateway which is given only addresses runs without it.
---@return table
local function driver()
  local found, library = pcall(require, "nginx.dns.resolver")
  if not found then
    found, library = pcall(require, "resty.dns.resolver")
  end
  return found and library
    or error("host names need a DNS library; on Debian: apt-get install lua-nginx-dns", 0)
end

---@param server { host: string, port: integer }
---@param name string
---@return table? records
---@return string? err
local function ask(server, name)
  local host = lookup.bracketed(server.host)
  local resolver, err =
    driver():new({ nameservers = { { host, server.port } }, timeout = TIMEOUT_MS, retrans = 1 })
  if not resolver then
    return nil, err
  end
  local records
  records, err = resolver:query(name)
  if records and not records.errcode and not (records[1] and records[#records].address) then
    return resolver:query(name, { qtype = resolver.TYPE_AAAA })
  end
  return records, err
end

---@param servers { host: string, port: integer }[]
---@param name string
---@return string[]? addresses
---@return string? err
---@return boolean? is_silent no server answered at all
local function query(servers, name)
  ---@type string?, boolean
  local err, is_silent = "no name server is configured", true
  for _, server in ipairs(servers) do
    local records, failure = ask(server, name)
    if records and (records.errcode or NO_SUCH_NAME) == NO_SUCH_NAME then
      local addresses = {}
      for _, record in ipairs(records) do
        addresses[#addresses + 1] = record.address and lookup.bracketed(record.address)
      end
      return addresses
    end
    err, is_silent = records and records.errstr or failure, is_silent and not records
  end
  return nil, err, is_silent
end

---@param host string
---@return string?
local function listed(host)
  return lookup.parse_hosts(read_file("/etc/hosts") or "")[host:lower()]
end

---Throws if this name could never be looked up: better that nginx does not start, than that it fails every request.
---@param host string
function lookup.prepare(host)
  if not listed(host) then
    driver()
  end
end

---@param servers? { host: string, port: integer }[] in place of those of resolv.conf
---@return Lookup
function lookup.new(servers)
  -- The C library lets these override the file. nginx hides the environment from its workers.
  local search, options = os.getenv("LOCALDOMAIN"), os.getenv("RES_OPTIONS")
  local overrides = (search and "\nsearch " .. search or "") .. (options and "\noptions " .. options or "")
  return function(host)
    local address = listed(host)
    if address then
      return { address }
    end
    local settings, failure =
      lookup.parse_resolv_conf((read_file("/etc/resolv.conf") or "") .. overrides), nil
    for _, name in ipairs(lookup.candidates(host, settings)) do
      local addresses, err, is_silent = query(servers or settings.servers, name)
      failure = failure or err
      if addresses and addresses[1] then
        return addresses
      elseif is_silent then
        break
      end
    end
    return not failure and {} or nil, "the name does not resolve" .. (failure and ": " .. failure or "")
  end
end

return lookup
