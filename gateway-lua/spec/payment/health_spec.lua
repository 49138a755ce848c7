local Payments = require("payment.payments")

describe("what an answer said of its channel", function()
  local payments

  local function answer(status, health)
    return payments:observe("answer", status, { attempt = "a1", health = health })
  end

  before_each(function()
    payments = Payments.new()
    payments:claim("a1")
  end)

  for _, case in ipairs({
    { "FAILED", "failure", "failure" },
    { "PENDING", "failure", "failure" },
    { "UNKNOWN", "ignore", "ignore" },
    { "UNKNOWN", "success", "success" },
    { "PENDING", "success" },
    { "SUCCEEDED", "success" },
  }) do
    it(("is kept as %s for %s and %s"):format(case[3] or "nothing", case[1], case[2]), function()
      answer(case[1], case[2])
      assert.equal(case[3], payments:record("a1").health)
    end)
  end

  it("outlasts what is learned later", function()
    answer("UNKNOWN", "failure")
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    assert.same({ "SUCCEEDED", "failure" }, { payments:record("a1").state, payments:record("a1").health })
  end)

  it("clears the channel when a success was only stored late", function()
    payments:wait(3600 * 1000)
    payments:claim("again")
    assert.equal("UNKNOWN", payments:record("a1").state)
    answer("SUCCEEDED", "success")
    assert.equal("success", payments:record("a1").health)
  end)
end)
