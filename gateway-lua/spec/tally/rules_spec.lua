local rules = require("switchback.tally.rules")

describe("a request that the guard stops", function()
  for _, case in ipairs({
    { "repeat", "SUCCEEDED", "_replayed" },
    { "repeat", "PENDING", "_replayed" },
    { "repeat", "FAILED", "_replayed" },
    { "repeat", "IN_FLIGHT", "_refused_unconfirmed" },
    { "repeat", "UNKNOWN", "_refused_unconfirmed" },
    { "order_locked", "UNKNOWN", "_refused_unconfirmed" },
    { "order_locked", "SUCCEEDED", "_refused_locked" },
    { "order_locked", "PENDING", "_refused_locked" },
    { "left_open", "PENDING", "_refused_locked" },
    { "conflict", "FAILED", "_refused_locked" },
  }) do
    it(("as %s by an attempt that is %s counts as %s"):format(unpack(case)), function()
      local met = { state = case[2], channel = "bank" }
      assert.equal("payment" .. case[3], rules.of_repeat({}, case[1], met))
      assert.equal("refund" .. case[3], rules.of_repeat({ kind = "refund" }, case[1], met))
    end)
  end

  it("is no repeat if it is another request, does not fit, or met no attempt on a channel", function()
    for _, verdict in ipairs({ "key_reused", "order_not_paid", "rest_unknown", "exceeds" }) do
      assert.is_nil(rules.of_repeat({}, verdict, { state = "UNKNOWN", channel = "bank" }))
    end
    for _, verdict in ipairs({ "unexplained", "unavailable", "no_channel" }) do
      assert.is_nil(rules.of_repeat({}, verdict, nil))
    end
    assert.is_nil(rules.of_repeat({ kind = "refund" }, "repeat", { state = "SUCCEEDED", channel = "" }))
  end)
end)

describe("an unguarded write", function()
  local function counted(fields)
    local dispatch = setmetatable(fields, {
      __index = {
        attempts = #(fields.left or {}) + 1,
        channel = "c",
        outcome = "success",
        is_routed = true,
        plan = { kind = "route" },
        request = {
          is_read = function()
            return fields.is_read
          end,
        },
      },
    })
    return rules.is_eventful_write(dispatch) and rules.of_write(dispatch) or {}
  end

  it("is not counted when it succeeds or is declined on its own channel", function()
    assert.same({}, counted({}))
    assert.same({}, counted({ outcome = "ignored" }))
  end)

  it("counts against each channel for what happened there", function()
    assert.same(
      { a = "write_diverted", b = "write_failed_over", c = "write_failed" },
      counted({ diverted_from = "a", left = { "b" }, outcome = "failure" })
    )
  end)

  it("is one failure, and no rescue, when no channel took it", function()
    assert.same(
      { b = "write_failed" },
      counted({ diverted_from = "a", left = { "b" }, outcome = "not_sent" })
    )
    assert.same({ c = "write_failed" }, counted({ outcome = "not_sent" }))
  end)

  it("was not diverted from a channel to which it then went", function()
    assert.same({ b = "write_failed_over" }, counted({ diverted_from = "c", left = { "b" } }))
    assert.same(
      { a = "write_failed_over", b = "write_failed_over" },
      counted({ diverted_from = "a", left = { "b", "a" } })
    )
  end)

  it("is not a read, a guarded payment, an observed request or one that was never sent", function()
    assert.same({}, counted({ outcome = "failure", is_read = true }))
    assert.same({}, counted({ outcome = "failure", plan = { kind = "guard" } }))
    assert.same({}, counted({ outcome = "failure", is_routed = false }))
    assert.same({}, counted({ diverted_from = "a", attempts = 0 }))
  end)
end)
