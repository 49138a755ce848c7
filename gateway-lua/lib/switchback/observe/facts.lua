-- The survey's counts, shared by the workers. Rows are admitted until their pool is full, and are never evicted.

local cjson = require("cjson")

local ROW = "="
-- Unchanged counts are sent again now and then, since Redis may have lost them.
local RESEND_S = 10
-- With the dict's own header, a row takes 512 bytes at most.
local MAX_ROW_BYTES = 420

---@alias Pool "payment_paths"|"other_paths"|"fields"|"answers"

-- Each has room of its own, so that a flood of one kind leaves the others alone.
---@type table<Pool, { rows: integer, per_endpoint: integer }>
local POOLS = {
  payment_paths = { rows = 64, per_endpoint = math.huge },
  other_paths = { rows = 32, per_endpoint = math.huge },
  fields = { rows = 3072, per_endpoint = 160 },
  answers = { rows = 1024, per_endpoint = 96 },
}

---@class Facts
---@field private dict ngx.shared.DICT
---@field private sent_revision number?
---@field private sent_at_s number
local Facts = {}
Facts.__index = Facts

---@param dict ngx.shared.DICT
---@return Facts facts that take about 2 MiB of the dict at most
function Facts.new(dict)
  return setmetatable({ dict = dict, sent_at_s = 0 }, Facts)
end

---@private
---@param counter string
---@param limit number
---@return boolean
function Facts:takes_room(counter, limit)
  if limit == math.huge then
    return true
  end
  self.dict:safe_add(counter, 0)
  return (self.dict:incr(counter, 1) or math.huge) <= limit
end

---@param pool Pool
---@param endpoint string a method and a path
---@param fact string
---@param subject? string
---@param detail? string
---@return boolean is_counted
function Facts:add(pool, endpoint, fact, subject, detail)
  local dict, room = self.dict, POOLS[pool]
  local row = ROW .. endpoint .. "\t" .. fact .. "\t" .. (subject or "") .. "\t" .. (detail or "")
  local is_counted = dict:incr(row, 1) ~= nil
  if
    not is_counted
    and #row <= MAX_ROW_BYTES
    and self:takes_room(pool .. endpoint, room.per_endpoint)
    and self:takes_room(pool, room.rows)
  then
    dict:safe_add(row, 0)
    is_counted = dict:incr(row, 1) ~= nil
  end
  if not is_counted then
    dict:incr("dropped", 1, 0)
  end
  -- Last, so that a report which missed this count is followed by another.
  dict:incr("revision", 1, 0)
  return is_counted
end

---@param now_s number
---@return string? json when it is due; each row is its four parts, joined by tabs
function Facts:report(now_s)
  local dict, rows = self.dict, {}
  local revision = dict:get("revision") --[[@as number?]]
  if revision == self.sent_revision and now_s - self.sent_at_s < RESEND_S then
    return nil
  end
  self.sent_revision, self.sent_at_s = revision, now_s
  for _, key in ipairs(dict:get_keys(0)) do
    if key:sub(1, 1) == ROW then
      rows[key:sub(2)] = dict:get(key)
    end
  end
  return cjson.encode({ rows = rows, dropped = dict:get("dropped") or 0 })
end

return Facts
