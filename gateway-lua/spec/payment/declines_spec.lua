local Payments = require("payment.payments")

describe("a claim that asks who has declined its order", function()
  local payments

  local function ask(attempt, channel)
    return payments:claim(attempt, { key = attempt, channel = channel, asks_declines = true })
  end

  local function send(attempt, channel, state)
    local verdict, record = payments:claim(attempt, { key = attempt, channel = channel })
    assert.equal("claimed", verdict)
    payments:observe("answer", state, { attempt = attempt })
    return record
  end

  before_each(function()
    payments = Payments.new()
  end)

  it("is granted at once if none has", function()
    send("a1", "alpha", "CANCELLED")
    send("a2", "alpha", "RELEASED")

    local verdict, record = ask("a3", "alpha")
    assert.equal("claimed", verdict)
    assert.is_nil(record.declined_on)
  end)

  it("is told of them all, and changes nothing", function()
    send("a1", "alpha", "FAILED")
    send("a2", "beta", "FAILED")
    assert.same({ alpha = true, beta = true }, send("a3", "gamma", "RELEASED").declined_on)
    payments:drain()

    assert.same({ "declined", { alpha = true, beta = true } }, { ask("a4", "alpha") })
    assert.same({}, payments:changes())
  end)

  it("is told by the journal, once the order has left Redis", function()
    send("a1", "alpha", "FAILED")
    payments:drain()
    payments:wait(2 * Payments.RETENTION_MS)

    assert.equal("recall", (payments:claim_once("a2", { key = "a2", asks_declines = true })))
    assert.same({ "declined", { alpha = true } }, { ask("a2", "alpha") })
  end)

  it("is refused first, if another attempt holds the order", function()
    send("a1", "alpha", "FAILED")
    send("a2", "beta", "UNKNOWN")

    assert.equal("order_locked", (ask("a3", "gamma")))
  end)
end)
