local Payments = require("payment.payments")

describe("the channel that a payment was diverted from", function()
  local payments, claimed

  local function current()
    return (select(2, payments:claim("again")))
  end

  before_each(function()
    payments = Payments.new()
    claimed = select(2, payments:claim("a1", { diverted_from = "gamma" }))
  end)

  it("stays with the attempt through a pin and its answer", function()
    payments:pin("a1", "beta")
    payments:observe("answer", "PENDING", { attempt = "a1" })
    assert.same(
      { "PENDING", "beta", "gamma" },
      { current().state, current().channel, current().diverted_from }
    )
  end)

  it("is forgotten when that channel gets the payment after all", function()
    payments:pin("a1", "gamma")
    assert.same({ "gamma" }, { current().channel, current().diverted_from })
  end)

  it("is not handed down to the order's next attempt", function()
    payments:observe("answer", "FAILED", { attempt = "a1" })
    local verdict, record = payments:claim("a2", { key = "k2" })
    assert.same({ "claimed" }, { verdict, record.diverted_from })
  end)

  it("comes back from a gateway's claim log", function()
    payments:lose_redis()
    payments:give_back({ claimed })
    payments:recover()
    assert.equal("gamma", current().diverted_from)
  end)

  it("comes back from the journal", function()
    payments:drain()
    payments:lose_redis()
    payments:recover()
    assert.equal("gamma", current().diverted_from)
  end)
end)
