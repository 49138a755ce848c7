-- Finds the first route that matches a request.

local OrderPath = require("switchback.request.order_path")
local Prefixes = require("switchback.request.prefixes")
local amount = require("switchback.request.amount")
local conditions = require("switchback.request.conditions")
local paths = require("switchback.request.paths")

local NONE = {}

---@class Route
---@field index integer
---@field id string a digest of what it matches
---@field name string
---@field path string? a prefix, as it is configured
---@field order_path OrderPath? if that has {order}
---@field prefix string? the part of it before any {order}
---@field folded_path string the prefix, folded
---@field own_fields { order_field: string?, amount_field: string?, currency_field: string? }
---@field reads_uploads boolean it waits for a body of any type, to find fields in it
---@field action "route"|"pay"|"refund"|"follow"|"pass"
---@field moves_money boolean its writes are guarded, with a key or without
---@field channels string[]
---@field has_channel table<string, boolean>
---@field prefer Preference
---@field segment_by string[]? the fields whose values are learned apart
---@field last_resort boolean with no channel in rotation, it also uses those that probes keep out
---@field mode "enforce"|"observe"
---@field match Match of any request that plainly matches it
---@field timeout_ms number? its own
---@field methods table<string, boolean>?
---@field headers Condition[]
---@field fields Condition[]
---@field amount { field: string, min: string?, max: string? }? the ends as sort keys

---@class Match
---@field route Route
---@field unreadable? string the header or field without which it is unknown whether the route matches
---@field why? Unreadable

---@class Routes
---@field all Route[] in order; the last takes whatever is left
---@field private exact Prefixes
---@field private folded Prefixes
---@field private twins table<string, Route[]> by their folded path, with its last slash added or taken away
local Routes = {}
Routes.__index = Routes

---@param configured table
---@param index integer
---@param settings table
---@param channel_names string[]
---@return Route
local function compile(configured, index, settings, channel_names)
  local range, match = configured.amount, configured.conditions or {}
  local order_path = OrderPath.of(configured.path)
  local prefix = order_path and order_path.before or configured.path
  local route = {
    index = index,
    id = configured.id,
    name = configured.name or ("routes[%d]"):format(index - 1),
    path = configured.path,
    order_path = order_path,
    prefix = prefix,
    folded_path = paths.fold(prefix or ""),
    own_fields = {
      order_field = configured.order_field,
      amount_field = configured.amount_field,
      currency_field = configured.currency_field,
    },
    action = configured.action or "route",
    channels = configured.channels or channel_names,
    prefer = configured.prefer or "weight",
    segment_by = configured.segment_by,
    last_resort = configured.last_resort ~= false,
    mode = configured.mode or settings.gateway.mode,
    timeout_ms = configured.timeout_ms,
    methods = conditions.set_of(configured.methods),
    headers = conditions.compile(match.headers),
    fields = conditions.compile(match.fields),
    amount = range and {
      field = range.field
        or configured.amount_field
        or configured.action == "refund" and settings.refunds.amount_field
        or settings.payments.amount_field
        or "amount",
      min = range.min and amount.sort_key(range.min),
      max = range.max and amount.sort_key(range.max),
    },
  }
  route.has_channel = conditions.set_of(route.channels)
  route.moves_money = route.action == "pay" or route.action == "refund"
  route.reads_uploads = route.moves_money or (route.mode == "enforce" and route.action ~= "pass")
  route.match = { route = route }
  return route
end

---@param settings table
---@return Routes
function Routes.new(settings)
  local channel_names, all = {}, {}
  for index, channel in ipairs(settings.channels) do
    channel_names[index] = channel.name
  end
  for index, configured in ipairs(settings.routes) do
    all[index] = compile(configured, index, settings, channel_names)
  end
  all[#all + 1] = compile({ id = "default", name = "default" }, #all + 1, settings, channel_names)

  local twins = {}
  for _, route in ipairs(all) do
    local path = route.folded_path
    if #path > 1 and not route.order_path then
      local twin = path:match("^(.*)/$") or path .. "/"
      twins[twin] = twins[twin] or {}
      table.insert(twins[twin], route)
    end
  end
  return setmetatable({
    all = all,
    exact = Prefixes.new(all, "prefix"),
    folded = Prefixes.new(all, "folded_path"),
    twins = twins,
  }, Routes)
end

---@param range { field: string, min: string?, max: string? }
---@param request Request
---@return boolean holds
---@return string? unreadable
---@return Unreadable? why
local function amount_holds(range, request)
  local text, why = request:field(range.field)
  local key = text and amount.sort_key(text)
  if why or (text and not key) then
    return false, range.field, why or "not_an_amount"
  end
  return key ~= nil and key >= (range.min or key) and key <= (range.max or key)
end

---Tests all but the path.
---@param route Route
---@param request Request
---@param other_method? string one that the request may count as
---@return string? part of the match that the request does not meet
---@return string? unreadable the name of a header or field, if that is the cause
---@return Unreadable? why
local function difference(route, request, other_method)
  if route.methods and not (route.methods[request.method] or route.methods[other_method]) then
    return "method"
  end
  local part, holds, unreadable, why = nil, true, nil, nil
  if route.headers[1] then
    part, holds, unreadable, why = "headers", conditions.hold(route.headers, request.header, request)
  end
  -- An upload to any path would be too large for a route that has none.
  if
    holds
    and route.reads_uploads
    and (route.fields[1] or route.amount)
    and (route.path or not request.is_too_large)
  then
    request:read_uploads()
  end
  if holds and route.fields[1] then
    part, holds, unreadable, why = "fields", conditions.hold(route.fields, request.field, request)
  end
  if holds and route.amount then
    part, holds, unreadable, why = "amount", amount_holds(route.amount, request)
  end
  return not holds and part or nil, unreadable, why
end

---@param route Route one whose prefix covers the request's path
---@param request Request
---@return string? part
---@return string? unreadable
---@return Unreadable? why
local function exact_difference(route, request)
  if route.order_path and not route.order_path:matches(request.path) then
    return "path"
  end
  return difference(route, request)
end

---@param route Route
---@param unreadable string?
---@param why Unreadable?
---@return Match
local function match_of(route, unreadable, why)
  return unreadable and { route = route, unreadable = unreadable, why = why } or route.match
end

---A route of which it is unknown whether it matches ends the search, since a later one might be the wrong one.
---@param request Request
---@return Match
function Routes:match(request)
  local candidates = self.exact:covering(request.path)
  for index = 1, #candidates - 1 do
    local part, unreadable, why = exact_difference(candidates[index], request)
    if unreadable or not part then
      return match_of(candidates[index], unreadable, why)
    end
  end
  return candidates[#candidates].match
end

---@param route Route one whose prefix covers the reading
---@param request Request
---@param reading string
---@param climbs boolean
---@return boolean
local function fits(route, request, reading, climbs)
  local order_path = route.order_path
  if not order_path or order_path:fits(reading, climbs) then
    return true
  elseif request.plain_path then
    return false
  end
  -- Folding loses an order such as A%2F1.
  local order, why = order_path:order(request.target)
  return (order or why) ~= nil
end

---@param found Match[] is added to
---@param candidates Route[]
---@param request Request
---@param reading string
---@param climbs boolean
---@param last Route? hides those after it
local function collect(found, candidates, request, reading, climbs, last)
  for _, route in ipairs(candidates) do
    if fits(route, request, reading, climbs) then
      if route == last then
        return
      end
      -- Servers answer HEAD with the handler for GET.
      local part, unreadable, why = difference(route, request, request.method == "HEAD" and "GET" or nil)
      if unreadable or not part then
        found[#found + 1] = match_of(route, unreadable, why)
        if #route.folded_path <= 1 and not route.order_path then
          return
        end
      end
    end
  end
end

---@private
---@param reading string
---@return Route[]
function Routes:reachable(reading)
  local routes = {}
  for _, route in ipairs(self.all) do
    routes[#routes + 1] = paths.can_reach(reading, route.folded_path) and route or nil
  end
  return routes
end

---The other routes that the request would match, if its path were read as some server reads it.
---@param request Request
---@param matched Route
---@return Match[]
function Routes:lookalikes(request, matched)
  local plain = request.plain_path
  if plain and self.folded:covering(plain)[1] == matched and not self.twins[plain] then
    return NONE
  end
  local found, readings, climbs = {}, { plain }, false
  if not plain then
    readings, climbs = paths.readings(request.target)
  end
  for _, reading in ipairs(readings) do
    collect(found, self.twins[reading] or NONE, request, reading, climbs)
    if climbs then
      collect(found, self:reachable(reading), request, reading, climbs)
    else
      collect(found, self.folded:covering(reading), request, reading, climbs, matched)
    end
  end
  return found
end

---@param request Request
---@return { route: string, differs: string }[] skipped the routes that cover its path, before the one that it matches
function Routes:skipped(request)
  local skipped, matched = {}, self:match(request).route
  for index, route in ipairs(self.exact:covering(request.path)) do
    if route == matched then
      break
    end
    skipped[index] = { route = route.name, differs = (exact_difference(route, request)) }
  end
  return skipped
end

return Routes
