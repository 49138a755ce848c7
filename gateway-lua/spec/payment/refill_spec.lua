local Payments = require("payment.payments")
local cjson = require("cjson")

local OTHER = { key = "k2" }

describe("while Redis is refilled", function()
  local payments

  before_each(function()
    payments = Payments.new()
  end)

  local function open_empty()
    payments:drain()
    payments:lose_redis()
    payments:open_at_once()
  end

  --- Redis goes back to how it was before `change`, which the journal keeps.
  local function open_without(change)
    local replica = payments.redis:copy()
    payments:wait(1)
    change()
    payments:drain()
    payments.redis = replica
    payments:open_at_once()
  end

  --- The journal has a1 as PENDING. Redis has it as FAILED, but that entry was evicted.
  local function open_with_an_unjournalled_decline()
    payments:pay("a1", "PENDING")
    payments:drain()
    payments:observe("callback", "FAILED", { order = "o1" })
    payments.redis.policy = "allkeys-lru"
    payments.redis:evict(Payments.STREAM)
    payments:open_at_once()
  end

  it("a new payment is sent after one question to the journal, and can fail over and end", function()
    open_empty()
    local scoped = { identity = "shop" }

    local verdict, question = payments:claim_once("a1", scoped)
    assert.equal("recall", verdict)
    scoped.recalled = payments:recall({}, question)

    assert.equal("claimed", (payments:claim_once("a1", scoped)))
    assert.equal("pinned", payments:pin("a1", "beta"))
    assert.equal("applied", payments:observe("answer", "SUCCEEDED", { attempt = "a1" }, "thanks").result)
    assert.equal("thanks", select(3, payments:claim_once("a2", { identity = "shop" })))
  end)

  for _, case in ipairs({
    -- state, what its key gets, what a new key for its order gets
    { "IN_FLIGHT", "repeat", "order_locked" },
    { "UNKNOWN", "repeat", "order_locked" },
    { "PENDING", "repeat", "order_locked" },
    { "SUCCEEDED", "repeat", "order_locked" },
    { "FAILED", "repeat", "claimed" },
  }) do
    local state, same_key, new_key = unpack(case)

    it("a payment that is " .. state .. " only in the journal is judged as if Redis had it", function()
      payments:pay("a1", state)
      open_empty()

      assert.equal(same_key, (payments:claim("a2")))
      assert.equal(new_key, (payments:claim("a3", OTHER)))
    end)
  end

  it("a declined order is not sent again if a lost retry has paid it", function()
    payments:pay("a1", "FAILED")
    open_without(function()
      payments:pay("a2", "SUCCEEDED", OTHER)
    end)

    assert.equal("order_locked", (payments:claim("a3", { key = "k3" })))
    assert.is_true(payments:run("lookup", { order = "o1" }).is_unsure)
  end)

  it("an outdated copy neither replays its answer nor holds its order", function()
    payments:pay("a1", "PENDING", {}, "scan this")
    open_without(function()
      payments:observe("callback", "CANCELLED", { order = "o1" })
    end)

    local _, record, answer = payments:claim("a2")

    assert.same({ "CANCELLED" }, { record.state, answer })
    assert.equal("claimed", (payments:claim("a3", OTHER)))
  end)

  it("news goes on from the journal's revision, and not from an outdated copy", function()
    payments:pay("a1", "UNKNOWN")
    open_without(function()
      payments:observe("callback", "PENDING", { order = "o1" })
    end)

    assert.equal("missing", payments:observe_once("callback", "SUCCEEDED", { order = "o1" }).result)
    assert.equal(4, payments:observe("callback", "SUCCEEDED", { attempt = "a1" }).record.rev)
  end)

  it("news does not go on from the journal's revision once a later one has left Redis", function()
    open_with_an_unjournalled_decline()
    local slow = { attempt = "a1", record = cjson.encode(payments.journal.a1.record) }
    slow.question = payments:observe_once("callback", "SUCCEEDED", { attempt = "a1" }).question

    payments.retention_ms = 1000
    payments:claim("a2", OTHER)
    payments:drain()
    payments:wait(2000)

    assert.equal("missing", payments:observe_once("callback", "SUCCEEDED", slow).result)
    assert.equal("conflict", payments:observe("callback", "SUCCEEDED", { attempt = "a1" }).result)
  end)

  it("an outdated claim takes no answer, no other channel and no end of its lease", function()
    payments:claim("a1")
    open_without(function()
      payments:observe("callback", "SUCCEEDED", { order = "o1" })
    end)

    assert.equal("unverified", payments:observe("answer", "FAILED", { attempt = "a1" }).result)
    assert.equal("unverified", payments:pin("a1", "beta"))
    payments:wait(Payments.LEASE_MS)
    assert.equal(0, payments:run("expire", { limit = 9 }).expired)
    assert.equal("missing", payments:run("lookup", { attempt = "a1" }).result)
    assert.equal(1, payments:record("a1").rev)
  end)

  it("a claim that was given back holds its order before the journal has it", function()
    local _, record = payments:claim("a1")
    payments:lose_redis()
    payments:give_back({ record })
    payments:open_at_once()

    assert.equal("order_locked", (payments:claim("a2", OTHER)))
  end)

  it("a claim that was given back after its payment had left is corrected", function()
    local _, record = payments:claim("a1")
    payments:observe("answer", "FAILED", { attempt = "a1" })
    payments:drain()
    payments:wait(2 * Payments.RETENTION_MS)
    payments:pay("later", "SUCCEEDED", { key = "k9", order = "o9" })

    payments:give_back({ record })
    payments:recover()

    assert.equal("claimed", (payments:claim("a2", OTHER)))
  end)

  it("a retry takes along to the journal a decline whose entry was evicted", function()
    open_with_an_unjournalled_decline()

    assert.equal("claimed", (payments:claim("a2", OTHER)))
    payments:drain()

    assert.equal("FAILED", payments.journal.a1.record.state)
  end)

  it("a page is taken although the resolver has let go of an attempt that Redis lacks", function()
    payments:pay("a1", "UNKNOWN")
    open_empty()
    local instance, page = payments:instance(), { payments.journal.a1.record }
    payments:run("journalled", { leaving = { { "a1", 2 } }, retention_ms = 1 })

    assert.equal("ok", payments:restore(instance, page).result)
  end)

  it("a page is refused if an attempt may have changed and left since it was read", function()
    payments:pay("a1", "PENDING")
    open_empty()
    local instance, page = payments:instance(), { payments.journal.a1.record }
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })
    payments:drain()
    payments:wait(2 * Payments.RETENTION_MS)

    assert.equal("stale", payments:restore(instance, page).result)
  end)

  it("claims ask the journal, and afterwards only for the names that it knows", function()
    payments:pay("a1", "SUCCEEDED")
    payments:wait(2 * Payments.RETENTION_MS)
    open_empty()

    payments:recover()

    assert.equal("recall", (payments:claim_once("a2")))
    assert.equal("claimed", (payments:claim_once("a3", { key = "k3", order = "o3" })))
  end)
end)
