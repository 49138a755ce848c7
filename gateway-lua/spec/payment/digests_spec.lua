local Payments = require("payment.payments")

-- Redis packs a set of integers only up to this size.
local MOST_PACKED = 512

describe("a paid order whose set of digests is full", function()
  local function pay_and_forget(payments)
    payments:pay("a1", "SUCCEEDED")
    payments:drain()
    payments:wait(Payments.RETENTION_MS + 1)
  end

  local function sets_of(payments)
    local sets = {}
    for _, key in ipairs(payments.redis:keys()) do
      sets[#sets + 1] = key:match("^hc:pay:known:.*")
    end
    return sets
  end

  it("stays locked, by a digest in a further set", function()
    -- It would take 33 million names to fill the sets, so a first run shows which ones to fill by hand.
    local first, payments = Payments.new(), Payments.new()
    pay_and_forget(first)
    local sets = sets_of(first)
    for _, set in ipairs(sets) do
      for member = 0, MOST_PACKED - 2 do
        payments.redis:call("SADD", set, member)
      end
    end

    pay_and_forget(payments)

    assert.equal("order_locked", payments:claim("a2", { key = "k2" }))
    assert.equal("repeat", payments:claim("a3"))
    assert.equal(2 * #sets, #sets_of(payments))
  end)
end)
