local Payments = require("payment.payments")

describe("while a daemon of format 1 leads", function()
  local payments

  before_each(function()
    payments = Payments.new()
    payments:pay("a1", "PENDING")
    local redis = payments.redis
    redis:call("HSET", "hc:pay:verified", "instance", redis:call("HGET", "hc:pay:check", "instance"))
    redis:call("DEL", "hc:pay:check")
  end)

  it("takes no news that could free an order", function()
    for _, source in ipairs({ "callback", "report", "statement", "query", "close", "operator" }) do
      assert.equal("unverified", payments:observe(source, "FAILED", { order = "o1" }).result)
    end
    assert.equal("PENDING", payments:record("a1").state)
  end)

  it("takes a success, until a daemon of this format leads", function()
    assert.equal("applied", payments:observe("callback", "SUCCEEDED", { order = "o1" }).result)
    payments:run("instance", { nonce = "new", leads = true })
    assert.equal("unverified", payments:observe("callback", "SUCCEEDED", { order = "o1" }).result)
  end)
end)
