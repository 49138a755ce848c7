local script_source = require("script_source")
local serving = require("switchback.routing.serving")

local Timeline = assert(loadstring(script_source("redis/routing/timeline.lua")))()

local HOUR_MS = 3600000
local MONDAY_MS = (4 + 7 * 2900) * 24 * HOUR_MS

describe("a channel's timeline", function()
  local topology, state, line

  ---Starts a new timeline from what the last one would have stored.
  local function record(at_ms, occasion)
    line:step(state, at_ms, { bank = occasion })
    line = Timeline.new(topology, line.standing.by_name, at_ms)
  end

  local function events_until(now_ms)
    line:pass_time(state, now_ms)
    local events = {}
    for index, change in ipairs(line.changes) do
      events[index] = { change.at_ms, change.after.by_name[change.name].state, change.occasion.cause.kind }
    end
    return events
  end

  local function since_ms(now_ms, table_at_ms)
    return line:since_ms(Timeline.statuses(topology, state, now_ms, table_at_ms or now_ms)[1])
  end

  before_each(function()
    topology = { channels = { { name = "bank", weight = 1, priority = 1 } }, routes = {} }
    state = serving.blank()
    state.verdicts.bank = { state = "ACTIVE", factor = 1, reason = "probes pass", since_ms = 5 }
    line = Timeline.new(topology, {}, 10)
    record(10)
  end)

  it("begins when the verdict did, and stays there while the state does", function()
    state.restores.bank = { id = "r", by = "ann", at_ms = 20 }
    record(20, { reason = "restored", cause = { kind = "restored_now" } })
    assert.equal(5, since_ms(30))
  end)

  it("counts from a restore, though the verdict is older", function()
    state.force_offs.bank = { reason = "drill", at_ms = 20 }
    record(20)
    state.force_offs.bank = { lifted = true, at_ms = 50 }
    record(50)
    assert.equal(50, since_ms(60))
  end)

  it("has overrides expire in order, each at its own time", function()
    state.force_offs.bank = { reason = "drill", at_ms = 20, until_ms = 90 }
    state.weights.bank = { weight = 7, until_ms = 70 }
    record(20)
    assert.same(
      { { 70, "FORCED_OFF", "weight_expired" }, { 90, "ACTIVE", "override_expired" } },
      events_until(500)
    )
    assert.equal(90, since_ms(500))
  end)

  it("tells of no expiry twice, nor of one that was lifted or is yet to come", function()
    state.force_offs.bank = { lifted = true, until_ms = 90 }
    state.weights.bank = { weight = 7, until_ms = 20 }
    state.ejections.bank = { id = "e", reason = "failures", until_ms = 501 }
    record(20)
    assert.same({}, events_until(500))
  end)

  it("says what still keeps a channel out when its override expires", function()
    state.verdicts.bank =
      { state = "DEGRADED", reason = "TCP probe failing", cause = { kind = "probe_failing" } }
    state.force_offs.bank = { reason = "drill", until_ms = 90 }
    record(20)
    assert.same({ { 90, "DEGRADED", "override_expired" } }, events_until(90))
    assert.equal("the override expired; still out: TCP probe failing", line.changes[1].occasion.reason)
    assert.equal("probe_failing", line.changes[1].occasion.cause.still.kind)
  end)

  it("has an ejection expire only if no verdict took over", function()
    state.ejections.bank = { id = "e", reason = "failures", until_ms = 90 }
    record(20)
    assert.same({ { 90, "ACTIVE", "ejection_expired" } }, events_until(100))

    state.ejections.bank = { id = "f", reason = "failures", until_ms = 190 }
    state.verdicts.bank.ejection_id = "f"
    record(100)
    assert.same({}, events_until(200))
  end)

  it("has both ends of a dated maintenance window that nobody saw", function()
    topology.channels[1].maintenance = { { from_s = 1, to_s = 3 }, { from_s = 2, to_s = 4 } }
    assert.same(
      { { 1000, "MAINTENANCE", "maintenance" }, { 4000, "ACTIVE", "maintenance_ended" } },
      events_until(9000)
    )
    assert.equal(4000, since_ms(9000))
  end)

  it("has both ends of a weekly window, by its zone's clock", function()
    topology.channels[1].maintenance =
      { { week_starts_s = { 10 * 3600 }, length_s = 3600, offsets = { { 0, 8 * 3600 } } } }
    record(MONDAY_MS)
    assert.same({
      { MONDAY_MS + 2 * HOUR_MS, "MAINTENANCE", "maintenance" },
      { MONDAY_MS + 3 * HOUR_MS, "ACTIVE", "maintenance_ended" },
    }, events_until(MONDAY_MS + 30 * HOUR_MS + 1))
  end)

  it("is UNKNOWN from when the table went stale, or from a later restore", function()
    assert.equal(15010, since_ms(60000, 10))
    state.force_offs.bank = { reason = "drill", until_ms = 40000 }
    record(20000)
    line:pass_time(state, 60000)
    assert.equal(40000, since_ms(60000, 10))
  end)
end)
