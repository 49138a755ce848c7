-- What this gateway knows of the routing state. A shared dict takes it to every worker and across
-- a reload; a file takes it across a restart.

local cjson = require("cjson.safe")
local read_file = require("switchback.read_file")
local serving = require("switchback.routing.serving")

---@class LastGood
---@field private dict ngx.shared.DICT
---@field private channels RoutedChannel[]
---@field private path string
local LastGood = {}
LastGood.__index = LastGood

---@param dict ngx.shared.DICT
---@param channels RoutedChannel[]
---@param state_dir string
---@return LastGood
function LastGood.new(dict, channels, state_dir)
  return setmetatable({ dict = dict, channels = channels, path = state_dir .. "/routing.json" }, LastGood)
end

--- Changes whenever the state or an unsent ejection does.
---@return integer?
function LastGood:revision()
  return (self.dict:get("revision")) --[[@as integer?]]
end

---@private
---@param key string
---@param value? table
function LastGood:put(key, value)
  -- A plain `set` would evict the other keys to make room.
  assert(self.dict:safe_set(key, value and cjson.encode(value)))
  self.dict:incr("revision", 1, 0)
end

---@private
---@param key string
---@return table?
function LastGood:get(key)
  local text = self.dict:get(key)
  return text and cjson.decode(text) or nil
end

---@return RoutingState
function LastGood:state()
  return self:get("state") or serving.blank()
end

---@param state RoutingState
function LastGood:set_state(state)
  self:put("state", state)
end

--- This gateway's ejections that Redis has not yet ruled on.
---@return table<string, Ejection>
function LastGood:unsent()
  local ejections = {}
  for _, channel in ipairs(self.channels) do
    ejections[channel.name] = self:get("unsent " .. channel.name)
  end
  return ejections
end

---@param name string
---@param ejection Ejection
function LastGood:add_unsent(name, ejection)
  self:put("unsent " .. name, ejection)
end

---@param name string
---@param id string a newer ejection of the same channel stays
function LastGood:drop_unsent(name, id)
  if (self:get("unsent " .. name) or {}).id == id then
    self:put("unsent " .. name, nil)
  end
end

---@return integer? at_ms when a leader last confirmed the table
function LastGood:table_at_ms()
  return (self.dict:get("table_at_ms")) --[[@as integer?]]
end

---@param at_ms integer
function LastGood:set_table_at_ms(at_ms)
  self.dict:safe_set("table_at_ms", at_ms)
end

--- True once Redis has been tried, whatever came of it.
---@return boolean
function LastGood:ready()
  return self.dict:get("ready") == true
end

function LastGood:set_ready()
  self.dict:safe_set("ready", true)
end

--- A fault is logged and no more: routing goes on from memory.
function LastGood:save()
  local draft = self.path .. "." .. ngx.worker.pid()
  local file, err = io.open(draft, "wb")
  if file then
    local _, write_err = file:write(cjson.encode({ state = self:state(), unsent = self:unsent() }))
    local _, close_err = file:close()
    err = write_err or close_err or select(2, os.rename(draft, self.path))
  end
  if err then
    os.remove(draft)
    ngx.log(ngx.ERR, "cannot save the routing state, so a restart without Redis would lose it: ", err)
  end
end

---@param saved any
---@return boolean
local function is_whole(saved)
  if type(saved) ~= "table" or type(saved.state) ~= "table" or type(saved.unsent) ~= "table" then
    return false
  end
  for field, blank in pairs(serving.blank()) do
    if type(saved.state[field]) ~= type(blank) then
      return false
    end
  end
  return true
end

--- After a reload the dict is newer than the file, and stays.
function LastGood:load()
  local text = not self:revision() and read_file(self.path)
  if not text then
    return
  end
  local saved = cjson.decode(text)
  if not is_whole(saved) then
    ngx.log(ngx.WARN, self.path, " is damaged; the configured weights serve until Redis answers")
    return
  end
  self:set_state(saved.state)
  for name, ejection in pairs(saved.unsent) do
    self:add_unsent(name, ejection)
  end
end

return LastGood
