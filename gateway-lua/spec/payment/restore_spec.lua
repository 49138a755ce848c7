local Payments = require("payment.payments")

local function reverse(list)
  for i = 1, #list / 2 do
    list[i], list[#list + 1 - i] = list[#list + 1 - i], list[i]
  end
end

describe("a Redis", function()
  local payments

  before_each(function()
    payments = Payments.new()
  end)

  local CHANGES = {
    ["came back empty"] = function()
      payments:lose_redis()
    end,
    ["was restarted or promoted with its data"] = function()
      payments.redis = payments.redis:copy()
    end,
    ["was flushed"] = function()
      payments.redis.values = {}
    end,
    ["became a replica"] = function()
      payments.redis.role = "slave"
    end,
  }

  for what, change in pairs(CHANGES) do
    it("that " .. what .. " takes and tells nothing until it is checked", function()
      local _, record = payments:claim("a1")
      change()
      payments:wait(Payments.LEASE_MS)
      local before = payments.redis:copy().values

      assert.equal("unverified", (payments:claim("a2", { key = "k2", order = "o2" })))
      assert.equal("unverified", payments:pin("a1", "beta"))
      assert.equal("unverified", payments:adopt(record, "another epoch"))
      assert.equal("unverified", payments:observe("answer", "FAILED", { attempt = "a1" }).result)
      assert.equal("unverified", payments:run("lookup", { order = "o1" }).result)
      assert.equal("unverified", payments:run("expire", { limit = 9 }).result)
      assert.same(before, payments.redis.values)
    end)

    it("that " .. what .. " during a check voids the check", function()
      local _, record = payments:claim("a1")
      payments:lose_redis()
      local ticket = payments:instance().ticket

      change()

      assert.same({ result = "stale", restored = 0 }, payments:restore(ticket, { record }))
      assert.equal("stale", payments:verify(ticket))
      assert.is_nil(payments:record("a1"))
      assert.is_false(payments:instance().verified)
    end)
  end

  it("that two daemons check is opened by the first, and takes no more from the second", function()
    payments:lose_redis()
    local ticket = payments:instance().ticket
    assert.equal(ticket, payments:run("instance", { nonce = "of the second" }).ticket)

    assert.equal("ok", payments:verify(ticket))

    assert.equal("stale", payments:restore(ticket, {}).result)
  end)

  it("whose clock is behind goes on from the journal's last entry", function()
    payments:lose_redis()
    local ahead_ms = payments.clock.now_ms + 60000
    payments:verify(payments:instance().ticket, ("%d-0"):format(ahead_ms))

    payments:claim("a1")

    assert.equal(1, #payments:changes())
    assert.equal(("%d-1"):format(ahead_ms), payments:changes()[1].id)
  end)

  it("says how far behind the journal is", function()
    local began_ms = payments.clock.now_ms
    payments:pay("a1", "SUCCEEDED")
    local instance = payments:instance()
    assert.same({ 2, began_ms }, { instance.backlog, instance.oldest_ms })

    payments:drain()

    assert.same({ 0, instance.last_id }, { payments:instance().backlog, payments:instance().last_id })
  end)
end)

describe("a restore", function()
  local payments

  before_each(function()
    payments = Payments.new()
  end)

  local function lose_and_recover(shuffle)
    payments:drain()
    payments:lose_redis()
    return payments:recover(shuffle)
  end

  for _, case in ipairs({
    -- state, what its key gets, what a new key for its order gets, whether it expires
    { "IN_FLIGHT", "repeat", "order_locked", false },
    { "UNKNOWN", "repeat", "order_locked", false },
    { "PENDING", "repeat", "order_locked", false },
    { "SUCCEEDED", "repeat", "order_locked", true },
    { "FAILED", "repeat", "claimed", true },
    { "CANCELLED", "repeat", "claimed", true },
    { "RELEASED", "claimed", "order_locked", true },
  }) do
    local state, same_key, new_key, expires = unpack(case)

    it("gives back a payment that is " .. state .. " with its locks and the rest of its retention", function()
      payments:pay("a1", state)
      local record = payments:record("a1")
      payments:wait(999)

      assert.equal(1, lose_and_recover())

      assert.same(record, payments:record("a1"))
      assert.same({}, payments:changes())
      assert.equal(expires and Payments.RETENTION_MS - 1000 or -1, payments:ttl_ms("a1"))
      assert.equal(same_key, (payments:claim("a2")))
      assert.equal(new_key, (payments:claim("a3", { key = "k2" })))
    end)
  end

  for _, states in ipairs({
    { "FAILED", "SUCCEEDED" },
    { "RELEASED", "UNKNOWN" },
    { "FAILED", "CANCELLED", "PENDING" },
    { "FAILED", "RELEASED", "IN_FLIGHT" },
  }) do
    it("locks an order after " .. table.concat(states, ", ") .. " in whatever order they come", function()
      for i, state in ipairs(states) do
        payments:pay("a" .. i, state, { key = "k" .. i })
      end
      for _, shuffle in ipairs({ false, reverse }) do
        lose_and_recover(shuffle)

        local verdict, holder = payments:claim("a9", { key = "k9" })

        assert.same({ "order_locked", "a" .. #states }, { verdict, holder.attempt })
      end
    end)
  end

  it("keeps a conflict, and the lock of its order, past retention", function()
    payments:pay("a1", "FAILED")
    payments:pay("a2", "FAILED", { key = "k2" })
    payments:observe("callback", "SUCCEEDED", { attempt = "a1" })

    lose_and_recover()
    payments:wait(2 * Payments.RETENTION_MS)

    assert.equal("order_locked", (payments:claim("a3", { key = "k3" })))
  end)

  it("gives back a lease, which then runs out", function()
    payments:claim("a1")
    lose_and_recover()
    payments:wait(Payments.LEASE_MS)

    assert.equal(1, payments:run("expire", { limit = 9 }).expired)
  end)

  for _, case in ipairs({
    { "replaces an older revision", 3, "SUCCEEDED", nil },
    { "leaves the same revision and its stored answer", 2, "PENDING", "scan this" },
    { "leaves a newer revision and its stored answer", 1, "PENDING", "scan this" },
  }) do
    local name, rev, state, answer = unpack(case, 1, 4)

    it(name, function()
      payments:pay("a1", "PENDING", {}, "scan this")
      local journalled = payments:record("a1")
      journalled.rev, journalled.state = rev, "SUCCEEDED"
      payments.redis = payments.redis:copy()
      local ticket = payments:instance().ticket

      payments:restore(ticket, { journalled })
      payments:verify(ticket)

      local _, record, stored = payments:claim("a2")
      assert.same({ state, answer }, { record.state, stored })
    end)
  end

  it("ends the lease of an attempt whose answer a replica missed", function()
    payments:claim("a1")
    local replica = payments.redis:copy()
    payments:observe("answer", "SUCCEEDED", { attempt = "a1" })
    payments:drain()
    payments.redis = replica

    assert.equal(1, payments:recover())

    assert.equal("SUCCEEDED", payments:record("a1").state)
    assert.equal(0, payments.redis:call("EXISTS", "hc:pay:leases"))
  end)

  it("writes nothing if one of its records is malformed", function()
    local _, record = payments:claim("a1")
    payments:lose_redis()
    local ticket = payments:instance().ticket

    assert.has_error(function()
      payments:restore(ticket, { record, { attempt = "a2" } })
    end)

    assert.is_nil(payments:record("a1"))
  end)
end)

describe("a claim that a gateway gives back", function()
  local payments, record, epoch

  before_each(function()
    payments = Payments.new()
    record, epoch = select(2, payments:claim("a1")), payments.epoch
  end)

  it("is journalled and locks its order again, if Redis lost it", function()
    payments:lose_redis()
    payments:recover()

    assert.equal("adopted", payments:adopt(record, epoch))

    assert.equal("claim", payments:changes()[1].event)
    assert.equal("order_locked", (payments:claim("a2", { key = "k2" })))
  end)

  it("does not replace what the journal gave back", function()
    payments:observe("callback", "SUCCEEDED", { order = "o1" })
    payments:drain()
    payments:lose_redis()
    payments:recover()

    assert.equal("known", payments:adopt(record, epoch))
    assert.equal("SUCCEEDED", payments:record("a1").state)
  end)

  it("is not revived after it finished and expired", function()
    payments:observe("answer", "FAILED", { attempt = "a1" })
    payments:drain()
    payments:wait(Payments.RETENTION_MS + 1)

    assert.equal("known", payments:adopt(record, epoch))
    assert.is_nil(payments:record("a1"))
  end)
end)
