local Payments = require("payment.payments")
local cjson = require("cjson")

describe("a script that fails", function()
  local payments

  before_each(function()
    payments = Payments.new()
    payments:pay("a1", "IN_FLIGHT")
  end)

  local function failure_of(source)
    return cjson.encode({ source = source, status = "FAILED", attempt = "a1" })
  end

  it("on one observation has applied no other of its batch", function()
    assert.error_matches(function()
      payments.redis:run("payment/observe", failure_of("answer"), "", failure_of("rumour"), "")
    end, "source must be")

    assert.equal("IN_FLIGHT", payments:record("a1").state)
  end)

  it("on a malformed stream id has started no retention", function()
    payments:observe("answer", "FAILED", { attempt = "a1" })

    assert.has_error(function()
      payments:run("journalled", { through = "last", leaving = { { "a1", 2 } }, retention_ms = 1000 })
    end)

    assert.equal(-1, payments:ttl_ms("a1"))
  end)

  it("because the stream takes no entry has not changed the record", function()
    local call = payments.redis.call
    function payments.redis.call(redis, command, ...)
      if command == "XADD" then
        error("OOM", 0)
      end
      return call(redis, command, ...)
    end

    assert.has_error(function()
      payments.redis:run("payment/observe", failure_of("answer"))
    end, "OOM")

    assert.equal("IN_FLIGHT", payments:record("a1").state)
  end)
end)
