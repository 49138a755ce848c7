local Payments = require("payment.payments")

local YEAR_MS = 365 * 24 * 3600 * 1000

describe("while the journal is away, Redis", function()
  it("keeps every record and every entry, however old", function()
    local payments = Payments.new()
    payments:pay("a1", "SUCCEEDED")

    payments:wait(YEAR_MS)
    payments:pay("a2", "SUCCEEDED", { key = "k2", order = "o2" })

    assert.is_table(payments:record("a1"))
    assert.equal(4, #payments:changes())
  end)
end)
