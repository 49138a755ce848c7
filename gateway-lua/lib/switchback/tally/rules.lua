-- What a request counts as. Pure. The daemon's `Counted` has the same words.

local KIND = require("switchback.guard.transitions").KIND

-- A key that comes with another request repeats nothing, and a refund that does not fit may be the first.
local MEETS_AN_ATTEMPT = { ["repeat"] = true, left_open = true, conflict = true, order_locked = true }
local UNCONFIRMED = { sending = true, unconfirmed = true }

local rules = {}

---@param intent PaymentIntent
---@param verdict string the claim's
---@param met any its subject
---@return string? counted against the channel of the attempt that it met
function rules.of_repeat(intent, verdict, met)
  if not MEETS_AN_ATTEMPT[verdict] or met.channel == "" then
    return nil
  end
  local ending = UNCONFIRMED[KIND[met.state]] and "_refused_unconfirmed"
    or verdict == "repeat" and "_replayed"
    or "_refused_locked"
  return (intent.kind or "payment") .. ending
end

---@param dispatch Dispatch
---@return boolean
local function has_failed(dispatch)
  return dispatch.outcome == "failure" or dispatch.outcome == "not_sent"
end

---Every request asks this, and nearly all stop at the first line.
---@param dispatch Dispatch of a request that has ended
---@return boolean
function rules.is_eventful_write(dispatch)
  return (has_failed(dispatch) or dispatch.attempts > 1 or dispatch.diverted_from ~= nil)
    and dispatch.attempts > 0
    and dispatch.is_routed
    and dispatch.plan.kind == "route"
    and not dispatch.request:is_read()
end

---@param dispatch Dispatch of an unguarded write that has ended
---@return table<string, string> counted by channel
function rules.of_write(dispatch)
  local left, last = dispatch.left or {}, dispatch.channel --[[@as string]]
  if dispatch.outcome == "not_sent" then
    -- No channel took it, so it was not saved. It is one failure, however many were tried.
    return { [left[1] or last] = "write_failed" }
  end
  local counted = {}
  if dispatch.diverted_from then
    counted[dispatch.diverted_from] = "write_diverted"
  end
  for _, channel in ipairs(left) do
    counted[channel] = "write_failed_over"
  end
  counted[last] = has_failed(dispatch) and "write_failed" or nil
  return counted
end

return rules
