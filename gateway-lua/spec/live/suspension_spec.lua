local Judge = require("switchback.live.judge")
local lane_names = require("switchback.live.lane_names")
local suspension = require("switchback.live.suspension")

describe("an early trial", function()
  local held

  before_each(function()
    held = suspension.new({ rule = "streak", reason = "" }, nil, 0)
  end)

  it("that fails leaves the wait as it was, also when a trial was due anyway", function()
    for now_ms = 1000, 60000, 1000 do
      suspension.hasten(held, true, now_ms - 1000, now_ms)
      assert.is_true(suspension.is_trial_due(held, now_ms - 1000, 3000, now_ms))
      assert.is_true(suspension.hear(held, now_ms, "failure", now_ms))
    end
    assert.equal(10000, held.wait_ms)
  end)

  it("is called off when a peer works again, unless it has been sent", function()
    suspension.hasten(held, true, 0, 2000)
    suspension.hasten(held, false, 0, 2025)
    assert.is_false(suspension.is_trial_due(held, 0, 3000, 2025))

    suspension.hasten(held, true, 0, 3000)
    suspension.hasten(held, false, 3010, 3025)
    suspension.hear(held, 3010, "success", 3030)
    assert.is_false(suspension.holds(held, 3030))
  end)

  it("is offered although a third instance is gone, and so has no verdict", function()
    local lane =
      lane_names.of_backend("service", lane_names.of_route({ id = "cards", action = "pay" }).writes)
    local judge = Judge.new(3000)
    for _, instance in ipairs({ "gone", "suspended" }) do
      judge:sent(lane, instance, 1)
      judge:finished(lane, instance, 1, "success", 2)
    end
    judge.lanes[lane].records.suspended.suspension = held

    for now_ms = 1000, 2500, 50 do
      judge:sent(lane, "broken", now_ms)
      judge:finished(lane, "broken", now_ms, "failure", now_ms + 1)
      judge:review({}, now_ms + 1)
    end

    assert.is_string(judge.lanes[lane].records.suspended.pause.trial)
  end)
end)
