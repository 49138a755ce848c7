local Payments = require("payment.payments")

describe("a late write", function()
  local payments

  before_each(function()
    payments = Payments.new()
  end)

  it("from a released attempt does not reach its retry under the same key", function()
    payments:pay("a1", "RELEASED")
    payments:pay("a2", "IN_FLIGHT")

    payments:observe("answer", "FAILED", { attempt = "a1" })

    assert.same({ "RELEASED", "IN_FLIGHT" }, { payments:record("a1").state, payments:record("a2").state })
  end)

  it("from an operator who saw an earlier revision changes nothing", function()
    payments:pay("a1", "UNKNOWN")
    local seen = payments:record("a1").rev
    payments:observe("callback", "PENDING", { attempt = "a1" })

    payments:observe("operator", "FAILED", { attempt = "a1", rev = seen })

    assert.equal("PENDING", payments:record("a1").state)
  end)
end)
