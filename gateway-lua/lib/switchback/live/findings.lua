-- What the judge tells the workers.
local lane_names = require("switchback.live.lane_names")

local findings = {}

---@class switchback.live.Pause
---@field lane string
---@field member string
---@field rule string
---@field reason string
---@field accuses boolean it is a channel's own fault, on a route's writes
---@field is_sick_instance boolean it is suspended for what it did to writes, and so on every route
---@field trial string? names the one request that may be sent all the same

---@class switchback.live.Findings
---@field pauses switchback.live.Pause[]
---@field shuffled table<string, boolean> lanes whose requests are shared out by lot
---@field failing table<string, boolean> lanes whose newest requests have all failed

---@param lane switchback.live.Lane
---@param record switchback.live.Record
---@return switchback.live.Pause? the record's present one, if its verdict changes nothing
function findings.pause_of(lane, record)
  local verdict, old = record.verdict, record.pause
  if not verdict then
    return nil
  end
  local accuses, trial = verdict.own_fault == true and lane.is_route and lane.rank > lane_names.READS, nil
  if record.is_out then
    trial = lane.name
  elseif verdict.wants_trial and (verdict.is_needed or lane.witness_ms > record.last_sent_ms) then
    -- A suspect waits for a newer success elsewhere: during an outage of all members a failure would prove nothing.
    trial = ("%s %s %d"):format(lane.name, record.member, record.last_sent_ms)
  end
  if old and old.rule == verdict.rule and old.accuses == accuses and old.trial == trial then
    return old
  end
  return {
    lane = lane.name,
    member = record.member,
    rule = verdict.rule,
    reason = verdict.reason,
    accuses = accuses,
    is_sick_instance = verdict.rule == "suspended" and not lane.is_route and lane.rank > lane_names.READS,
    trial = trial,
  }
end

---@param all table<string, switchback.live.Lane>
---@return switchback.live.Findings
function findings.of(all)
  local found = { pauses = {}, shuffled = {}, failing = {} }
  for name, lane in pairs(all) do
    found.shuffled[name], found.failing[name] = lane.is_shuffled or nil, lane.is_failing or nil
    for _, record in pairs(lane.records) do
      found.pauses[#found.pauses + 1] = record.pause
    end
  end
  return found
end

--- What each lane must avoid: its own pauses, a sick instance, and a channel that two routes have found at fault.
--- One route alone may itself be the cause, and the others' requests will show that.
---@param pauses switchback.live.Pause[]
---@return table<string, table<string, switchback.live.Pause>> by any lane, then by member
function findings.spread(pauses)
  local accused, everywhere, by_lane = {}, {}, {}
  for _, pause in ipairs(pauses) do
    if pause.is_sick_instance then
      everywhere[pause.member] = pause
    elseif pause.accuses then
      everywhere[pause.member] = accused[pause.member] and pause or nil
      accused[pause.member] = true
    end
  end
  for _, pause in ipairs(pauses) do
    if not by_lane[pause.lane] then
      by_lane[pause.lane] = {}
      for member, shared in pairs(everywhere) do
        by_lane[pause.lane][member] = shared
      end
    end
    local shared = everywhere[pause.member]
    if pause.is_sick_instance or not (shared and shared.is_sick_instance) then
      by_lane[pause.lane][pause.member] = pause
    end
  end
  return setmetatable(by_lane, {
    __index = function()
      return everywhere
    end,
  })
end

return findings
