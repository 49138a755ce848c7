-- The addresses of host names. Each worker keeps them fresh in the background, so that no request waits for DNS, and
-- a name server that is down costs nothing.

local log = require("switchback.log")
local lookup = require("switchback.upstream.lookup")

local CHECK_S = 0.5
local FRESH_S = 4
local RETRY_S = 1
local AWAIT_STEP_S = 0.005

---@class NameEntry
---@field addresses string[]
---@field err? string
---@field due_s number
---@field is_known boolean it has been looked up at least once
---@field is_busy? boolean

---@class Names
---@field version integer changes with any name's addresses
---@field private look_up Lookup
---@field private entries table<string, NameEntry>
local Names = {}
Names.__index = Names

---@param look_up Lookup
---@return Names
function Names.new(look_up)
  return setmetatable({ look_up = look_up, entries = {}, version = 0 }, Names)
end

---@param host string
---@return NameEntry
function Names:watch(host)
  local entry = self.entries[host]
  if not entry then
    local literal = lookup.bracketed(host):match("^%[.*") or host:match("^[%d.]+$")
    if not literal and ngx.get_phase() == "init" then
      lookup.prepare(host)
    end
    entry = { addresses = { literal }, due_s = literal and math.huge or 0, is_known = literal ~= nil }
    self.entries[host] = entry
  end
  return entry
end

---@private
---@param host string
---@param entry NameEntry
function Names:refresh(host, entry)
  entry.is_busy = true
  local ok, addresses, err = pcall(self.look_up, host)
  if not ok then
    addresses, err = nil, tostring(addresses)
  end
  if addresses then
    table.sort(addresses)
    if table.concat(addresses, " ") ~= table.concat(entry.addresses, " ") then
      entry.addresses, self.version = addresses, self.version + 1
    end
  end
  entry.err, entry.due_s = err, ngx.now() + (err and RETRY_S or FRESH_S)
  entry.is_busy, entry.is_known = false, true
  if err and log.is_due(host) then
    log.warn(("%s: %s%s"):format(host, err, entry.addresses[1] and "; its last addresses stay in use" or ""))
  end
end

---@param host string
---@return string[] addresses without waiting
function Names:known(host)
  return self:watch(host).addresses
end

---Waits if the name has never been looked up.
---@param host string
---@return string[] addresses
---@return string? err
function Names:await(host)
  local entry = self:watch(host)
  while not entry.is_known do
    if entry.is_busy then
      ngx.sleep(AWAIT_STEP_S)
    else
      self:refresh(host, entry)
    end
  end
  return entry.addresses, entry.err
end

function Names:start()
  local function refresh(exiting, host, entry)
    if not exiting and not entry.is_busy then
      self:refresh(host, entry)
    end
  end
  -- A timer for each name, so that a slow one holds up no other.
  local function refresh_due(exiting)
    for host, entry in pairs(self.entries) do
      if not exiting and not entry.is_busy and entry.due_s <= ngx.now() then
        ngx.timer.at(0, refresh, host, entry)
      end
    end
  end
  refresh_due(false)
  assert(ngx.timer.every(CHECK_S, refresh_due))
end

return Names
