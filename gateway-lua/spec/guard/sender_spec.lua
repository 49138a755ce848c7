-- The gateway's side of a claim, with the real scripts behind it.

local Payments = require("payment.payments")
local cjson = require("cjson")
local without_timers = require("guard.without_timers")

local MODULES = { "batches", "deferred", "attempts", "sender" }

describe("a gateway", function()
  local real_ngx, payments, attempts, sender = _G.ngx, nil, nil, nil
  local clock_lead_ms, is_reply_lost, is_journal_down, logged, later

  local function nothing() end

  local redis = { load = nothing }
  function redis.run(_, script, arguments)
    local reply = payments.redis:run(script, unpack(arguments))
    if is_reply_lost then
      return nil, "timeout", true
    end
    return reply
  end

  local keeper = {}
  function keeper.keep(_, records)
    for _, json in ipairs(records) do
      local record = cjson.decode(json)
      logged[#logged + 1] = table.concat({ record.key, record.state, record.channel }, " ")
    end
    return true
  end
  function keeper.keep_grant(_, records)
    return true, keeper:keep(records)
  end

  local finder = {}
  function finder.recall(_, name)
    return not is_journal_down and payments:recall(name) or nil
  end

  local dispatch = { plan = { route = { id = "pay" } }, request = { path = "/payments" } }
  function dispatch.time_left_ms()
    return Payments.TIMEOUT_MS
  end

  local function claim(key)
    return sender:claim({ key = key, order = "o1", fingerprint = "body" }, "alpha", dispatch)
  end

  local function forget_modules()
    for _, name in ipairs(MODULES) do
      package.loaded["switchback.guard." .. name] = nil
    end
  end

  before_each(function()
    payments, logged, later = Payments.new(), {}, {}
    clock_lead_ms, is_reply_lost, is_journal_down = 0, false, false
    _G.ngx = {
      now = function()
        return (payments.clock.now_ms + clock_lead_ms) / 1000
      end,
      var = { request_id = "0123456789ab" },
    }
    forget_modules()
    without_timers(later)
    local deps = { redis = redis, metrics = { counter = nothing } }
    attempts = require("switchback.guard.attempts").new(deps, keeper)
    sender = require("switchback.guard.sender").new({
      settings = { payments = {} },
      attempts = attempts,
      finder = finder,
    })
  end)

  after_each(function()
    _G.ngx = real_ngx
    forget_modules()
  end)

  it("has logged a claim by the time that it may send it", function()
    assert.equal("claimed", claim("k1"))

    assert.same({ "k1 IN_FLIGHT alpha" }, logged)
  end)

  it("has logged a move to another channel by the time that it may send there", function()
    local _, attempt = claim("k1")

    assert.is_true(attempts:pin(attempt, "beta"))

    assert.equal("k1 IN_FLIGHT beta", logged[#logged])
  end)

  it("may not move a payment on the word of a Redis that has restarted with it", function()
    local _, attempt = claim("k1")
    payments.redis = payments.redis:copy()

    assert.is_false(attempts:pin(attempt, "beta"))
  end)

  it("logs the end of the attempt before a retry, if the journal lacks that", function()
    payments:pay("a1", "FAILED")

    assert.equal("claimed", claim("k2"))

    assert.same({ "k1 FAILED alpha", "k2 IN_FLIGHT alpha" }, logged)
  end)

  it("may not send a claim whose reply was lost", function()
    is_reply_lost = true

    assert.equal("unavailable", claim("k1"))
  end)

  it("aborts a claim whose reply was lost, which frees its order", function()
    is_reply_lost = true
    claim("k1")
    is_reply_lost = false
    assert.equal("order_locked", claim("k2"))

    for _, write in ipairs(later) do
      assert.is_true(write())
    end

    assert.equal("claimed", claim("k2"))
  end)

  it("gets a lease of the same length although its clock is an hour behind", function()
    clock_lead_ms = -3600 * 1000
    claim("k1")

    payments:wait(Payments.LEASE_MS - 1)
    assert.equal("IN_FLIGHT", select(2, claim("k1")).state)
    payments:wait(1)
    assert.equal("UNKNOWN", select(2, claim("k1")).state)
  end)

  it("claims nothing during a refill while no daemon can read the journal", function()
    payments:pay("a1", "SUCCEEDED")
    payments:drain()
    payments:lose_redis()
    payments:open_at_once()

    is_journal_down = true
    assert.equal("unavailable", claim("k2"))
    is_journal_down = false
    assert.equal("order_locked", claim("k2"))
  end)
end)
