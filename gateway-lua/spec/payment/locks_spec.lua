local Payments = require("payment.payments")
local cjson = require("cjson")

local DAY_MS = 24 * 3600 * 1000

describe("a payment that has left Redis", function()
  local payments

  before_each(function()
    payments = Payments.new()
    payments.is_asked_about = false
  end)

  local function expire()
    payments:drain()
    payments:wait(Payments.RETENTION_MS + 1)
  end

  local function evict(pattern)
    payments:drain()
    payments.redis.policy = "volatile-lru"
    for _, key in ipairs(payments.redis:keys()) do
      if payments.redis.expires_ms[key] and key:find(pattern) then
        payments.redis:evict(key)
      end
    end
  end

  local function report_that_has_read_the_journal()
    payments:pay("a1", "PENDING")
    expire()
    local slow = { attempt = "a1", record = cjson.encode(payments.journal.a1.record) }
    slow.question = payments:observe_once("report", "FAILED", { attempt = "a1" }).question
    return slow
  end

  local LEAVINGS = {
    ["expired"] = expire,
    ["was evicted"] = function()
      evict("")
    end,
    ["had only its record evicted"] = function()
      evict(":attempt:")
    end,
  }

  for how, leave in pairs(LEAVINGS) do
    for state, repeated in pairs({ SUCCEEDED = "repeat", UNKNOWN = "repeat", PENDING = "left_open" }) do
      it(("keeps its locks if it is %s and %s"):format(state, how), function()
        payments:pay("a1", state, {}, "the answer")
        leave()
        local keys = payments.redis:keys()
        assert.is_nil(payments:record("a1"))

        local verdict, record, answer = payments:claim("a2")

        assert.same({ repeated, "a1", state }, { verdict, record.attempt, record.state })
        assert.is_nil(answer)
        assert.equal("key_reused", (payments:claim("a2", { fingerprint = "other" })))
        assert.equal("key_reused", (payments:claim("a2", { fingerprint = "other", order = "o2" })))
        assert.equal("order_locked", (payments:claim("a2", { key = "k2" })))
        assert.same(keys, payments.redis:keys())
      end)
    end

    it("frees its order, and still counts as its earlier attempt, if it failed and " .. how, function()
      payments:pay("a1", "FAILED")
      leave()

      local verdict, record = payments:claim("a2", { key = "k2" })

      assert.same({ "claimed", { alpha = true } }, { verdict, record.order_was_on })
    end)
  end

  it("leaves nothing but digests", function()
    payments:pay("a1", "PENDING")
    payments:pay("a2", "FAILED", { key = "k2", order = "o2" })
    expire()

    for _, key in ipairs(payments.redis:keys()) do
      assert.truthy(key:find("^hc:pay:known:") or key == Payments.STREAM or key == "hc:pay:check", key)
    end
  end)

  it("is not needed for a claim of another key and order, or another identity", function()
    payments:pay("a1", "SUCCEEDED", { identity = "one" })
    expire()

    assert.equal("claimed", (payments:claim_once("a2", { identity = "one", key = "o1", order = "k1" })))
    assert.equal("claimed", (payments:claim_once("a3", { identity = "two" })))
  end)

  it("locks the order for every identity if it was never seen", function()
    local paid = { order = "o1", channel = "beta", unseen = true }
    local attempt = payments:observe("callback", "SUCCEEDED", paid).record.attempt
    payments:observe("operator", "SUCCEEDED", { attempt = attempt })
    expire()

    assert.equal("order_locked", (payments:claim("a1", { identity = "anyone" })))
  end)

  it("answers its declined key until the retention is over", function()
    payments:pay("a1", "FAILED")
    evict("")
    assert.equal("repeat", (payments:claim("a2")))

    expire()

    assert.equal("claimed", (payments:claim("a2")))
  end)

  it("is refused if the journal does not know it", function()
    payments:pay("a1", "SUCCEEDED")
    expire()
    payments.journal = {}

    assert.equal("unexplained", (payments:claim("a2")))
    assert.equal("unexplained", (payments:claim("a2", { key = "k2" })))
  end)

  it("is refused if the journal is from a backup that has its decline, and lacks its paid retry", function()
    payments:pay("a1", "FAILED")
    payments:drain()
    local backup = cjson.encode(payments.journal)
    payments:pay("a2", "SUCCEEDED", { key = "k2", channel = "beta" })
    expire()
    payments.journal = cjson.decode(backup)

    assert.equal("unexplained", (payments:claim("a3", { key = "k3" })))
  end)

  it("is refused if the journal is from a backup that has its decline, and lacks its late success", function()
    payments:pay("a1", "FAILED")
    payments:drain()
    local backup = cjson.encode(payments.journal)
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    payments:observe("operator", "SUCCEEDED", { attempt = "a1" })
    expire()
    payments.journal = cjson.decode(backup)

    assert.equal("unexplained", (payments:claim("a2", { key = "k2" })))
  end)

  it("is settled by later news, and its order is free before the journal has heard", function()
    payments:pay("a1", "PENDING")
    expire()
    assert.equal("missing", payments:observe("report", "FAILED", { order = "o1" }).result)

    assert.equal("applied", payments:observe("report", "FAILED", { attempt = "a1" }).result)

    assert.equal("claimed", (payments:claim("a2", { key = "k2" })))
  end)

  it("stays the holder when an earlier attempt's conflict comes and goes", function()
    payments:pay("a1", "FAILED")
    payments:pay("a2", "SUCCEEDED", { key = "k2", channel = "beta" })
    expire()
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    payments:observe("operator", "CANCELLED", { attempt = "a1" })

    assert.is_true(payments:run("lookup", { order = "o1" }).is_unsure)
    assert.equal("missing", payments:observe("callback", "SUCCEEDED", { order = "o1" }).result)
    assert.equal("order_locked", (payments:claim("a3", { key = "k3" })))
  end)

  it("lets no claim pass on a reading of the journal that a payment has overtaken", function()
    payments:pay("a1", "FAILED")
    expire()
    local slow = { key = "k2", order = "o1" }
    slow.recalled = payments:recall(slow, "")
    slow.recalled = payments:recall(slow, select(2, payments:claim_once("a2", slow)))

    payments:pay("a3", "SUCCEEDED", { key = "k3" })
    evict("")

    assert.equal("recall", (payments:claim_once("a2", slow)))
  end)

  it("is not brought back from a reading of the journal that a success has overtaken", function()
    local slow = report_that_has_read_the_journal()

    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    evict(":attempt:")

    assert.equal("missing", payments:observe_once("report", "FAILED", slow).result)
  end)

  it("is not made UNKNOWN by a reading of the journal from while it was in flight", function()
    payments:claim("a1")
    payments:drain()
    local slow = { key = "k1", order = "o1" }
    slow.recalled = payments:recall(slow, "")
    payments:observe("answer", "SUCCEEDED", { attempt = "a1" })
    expire()

    payments:claim_once("a2", slow)

    assert.same({}, payments:changes())
  end)

  it("is not brought back on a question from before a failover", function()
    local slow = report_that_has_read_the_journal()

    payments.redis = payments.redis:copy()
    payments.redis.expires_ms = {}
    assert.equal("ok", payments:verify(payments:instance()))

    assert.equal("missing", payments:observe_once("report", "FAILED", slow).result)
  end)

  it("keeps a success that a slow query about an earlier attempt has found", function()
    payments:pay("a1", "RELEASED")
    payments:pay("a2", "SUCCEEDED", { key = "k2" })
    evict(":attempt:a2")

    assert.equal("ignored", payments:observe("query", "SUCCEEDED", { attempt = "a1" }).result)
  end)

  it("still stops a later attempt from moving to another channel", function()
    payments:pay("a1", "FAILED")
    payments:claim("a2", { key = "k2" })
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    payments:observe("operator", "SUCCEEDED", { attempt = "a1" })
    evict(":attempt:a1")

    assert.equal("stale", payments:pin("a2", "beta"))
  end)

  describe("with a paid_lock", function()
    local LOCK_MS = 30 * DAY_MS

    it("counts as new once that is over, and no longer speaks for its key", function()
      payments:pay("a1", "SUCCEEDED")
      payments:drain()
      payments:wait(LOCK_MS - 2)
      assert.equal("repeat", (payments:claim("a2", { paid_lock_ms = LOCK_MS })))
      payments:wait(1)

      payments:pay("a2", "FAILED", { paid_lock_ms = LOCK_MS })
      evict("")

      assert.is_true(payments.journal.a1.record.lock_ended)
      assert.equal("a2", select(2, payments:claim("a3")).attempt)
    end)

    it("counts as new even within its retention", function()
      payments:pay("a1", "SUCCEEDED")

      assert.equal("claimed", (payments:claim("a2", { key = "k2", paid_lock_ms = 1 })))
    end)

    it("stays locked if it is open or in conflict", function()
      payments:pay("a1", "PENDING")
      payments:pay("a2", "SUCCEEDED", { key = "k2", order = "o2" })
      payments:observe("callback", "SUCCEEDED", { order = "o2", amount = 1 })
      expire()

      assert.equal("order_locked", (payments:claim("a3", { key = "k3", paid_lock_ms = 1 })))
      assert.equal("order_locked", (payments:claim("a3", { key = "k3", order = "o2", paid_lock_ms = 1 })))
    end)
  end)
end)
