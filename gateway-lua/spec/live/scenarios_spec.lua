local simulation = require("live.simulation")

local fault, quantile = simulation.fault, simulation.quantile
local CARDS, LARGE, QUERIES, READS = simulation.CARDS, simulation.LARGE, simulation.QUERIES, simulation.READS
local WECHAT = { wechat = true }
local TWO_INSTANCES = { { name = "one", weight = 1 }, { name = "two", weight = 1 } }
local WITH_STANDBY = { { name = "wechat", weight = 1 }, { name = "bank", weight = 0 } }

local function assert_ejected(expected, results)
  for seed, result in ipairs(results) do
    local ejected = {}
    for channel in pairs(result.ejected) do
      ejected[channel] = true
    end
    assert.same(expected, ejected, "seed " .. seed)
  end
end

local function assert_at_most(limit, value)
  assert(value <= limit, ("%s is above %s"):format(value, limit))
end

describe("a channel that breaks at 300 requests a second", function()
  it("gets nothing after half a second of hanging, and is ejected", function()
    local results = simulation.runs(10, { fault = fault({ channels = WECHAT, result = "hang" }) })
    assert_ejected(WECHAT, results)
    assert_at_most(30, quantile(results, "lost", 1))
    assert_at_most(3500, quantile(results, "last_lost_ms", 1))
  end)

  it("fails a handful of payments with fast errors", function()
    local results = simulation.runs(10, { fault = fault({ channels = WECHAT, result = "failure" }) })
    assert_ejected(WECHAT, results)
    assert_at_most(7, quantile(results, "lost", 0.5))
  end)

  it("is ejected although its failures are few beside the successes just before them", function()
    local broken = fault({ channels = WECHAT, result = "failure", from_ms = 3550 })
    local results =
      simulation.runs(5, { fault = broken, timeout_ms = 60000, background = 0, duration_ms = 4000 })
    assert_ejected(WECHAT, results)
    assert_at_most(7, quantile(results, "lost", 1))
  end)

  it("is ejected when three requests in ten fail", function()
    local errors = fault({ channels = WECHAT, result = "failure", share = 0.3 })
    local results = simulation.runs(10, { fault = errors })
    assert_ejected(WECHAT, results)
    assert_at_most(30, quantile(results, "lost", 1))
  end)

  it("is paused long before the first timeout when three requests in ten hang", function()
    local brownout = fault({ channels = WECHAT, result = "hang", share = 0.3 })
    local results = simulation.runs(10, { fault = brownout, duration_ms = 12000 })
    assert_ejected(WECHAT, results)
    assert_at_most(45, quantile(results, "lost", 1))
  end)

  it("is noticed when its creates hang while its queries answer", function()
    local creates = fault({ channels = WECHAT, lane = CARDS, result = "hang" })
    local results = simulation.runs(10, { fault = creates, lanes = { CARDS, READS, READS } })
    assert_ejected(WECHAT, results)
    assert_at_most(15, quantile(results, "lost", 1))
  end)

  it("is noticed when it has hung from the very first request", function()
    local results =
      simulation.runs(10, { fault = fault({ channels = WECHAT, result = "hang", from_ms = 0 }) })
    assert_ejected(WECHAT, results)
    assert_at_most(500, quantile(results, "last_lost_ms", 1))
  end)

  for _, case in ipairs({ { "hang", 1 }, { "failure", 1 }, { "failure", 0.3 } }) do
    local result, share = case[1], case[2]

    it(("is not excused by a second broken channel (%s, share %s)"):format(result, share), function()
      local both = { wechat = true, alipay = true }
      local broken = fault({ channels = both, result = result, share = share })
      assert_ejected(both, simulation.runs(5, { fault = broken }))
    end)

    it(("gives way to a standby that had no traffic (%s, share %s)"):format(result, share), function()
      local broken = fault({ channels = WECHAT, result = result, share = share })
      local results = simulation.runs(5, { fault = broken, channels = WITH_STANDBY })
      assert_ejected(WECHAT, results)
      assert_at_most(45, quantile(results, "lost", 0.5))
    end)
  end
end)

describe("a channel that breaks at one request a second", function()
  local function night(result, share, options)
    options.fault = fault({ channels = WECHAT, result = result, share = share, from_ms = 20000 })
    options.rate = 1
    return simulation.runs(20, options)
  end

  for _, result in ipairs({ "hang", "failure" }) do
    it("fails four payments and is ejected (" .. result .. ")", function()
      for _, timeout_ms in ipairs({ 3000, 30000 }) do
        local results = night(result, 1, { background = 0, timeout_ms = timeout_ms, duration_ms = 150000 })
        assert_ejected(WECHAT, results)
        assert_at_most(4, quantile(results, "lost", 1))
      end
    end)

    it("fails at most four in half a minute when three in ten go wrong (" .. result .. ")", function()
      assert_at_most(4, quantile(night(result, 0.3, { background = 0, duration_ms = 50000 }), "lost", 1))
    end)

    it("takes a little more proof where one payment in fifty fails anyway (" .. result .. ")", function()
      local results = night(result, 1, { duration_ms = 200000 })
      assert_ejected(WECHAT, results)
      assert_at_most(7, quantile(results, "lost", 1))
    end)
  end
end)

describe("one sick instance of two", function()
  for _, result in ipairs({ "hang", "failure" }) do
    for _, rate in ipairs({ 1, 30, 300 }) do
      it(("is suspended, and no channel is blamed (%s, %d a second)"):format(result, rate), function()
        local results = simulation.runs(5, {
          fault = fault({ instance = "two", result = result }),
          instances = TWO_INSTANCES,
          rate = rate,
          background = 0,
          duration_ms = rate == 1 and 60000 or 9000,
        })
        assert_ejected({}, results)
        assert_at_most(0, quantile(results, "pauses", 1))
        assert_at_most(25, quantile(results, "lost", 1))
        assert.same({ two = true }, results[1].suspended)
      end)
    end

    it("is not blamed for a broken channel (" .. result .. ")", function()
      local broken = fault({ channels = WECHAT, result = result })
      local results = simulation.runs(5, { fault = broken, instances = TWO_INSTANCES })
      assert_ejected(WECHAT, results)
      assert.same({}, results[1].suspended)
    end)
  end

  it("gets ever fewer trials, and is back after the first that succeeds", function()
    local sick = fault({ instance = "two", result = "failure", until_ms = 60000 })
    local options =
      { fault = sick, instances = TWO_INSTANCES, rate = 30, background = 0, duration_ms = 70000 }
    assert.equal("suspended", simulation.run(options).paused[1].rule)
    options.duration_ms = 80000
    local result = simulation.run(options)
    assert.same({}, result.paused)
    assert.equal(6 + 2, result.lost)
  end)
end)

describe("two faults at once, with two instances", function()
  local WALLET = { [LARGE] = { { name = "wechat", weight = 1 } } }
  local BANKS = { { name = "alipay", weight = 1 }, { name = "bank", weight = 1 } }

  local function run(cards, both)
    return simulation.runs(5, {
      fault = both,
      lanes = { CARDS, LARGE, LARGE, LARGE },
      channels_of = { [LARGE] = WALLET[LARGE], [CARDS] = cards },
      instances = TWO_INSTANCES,
      rate = 100,
      background = 0,
      duration_ms = 20000,
    })
  end

  it("eject a channel from a shared route although its own route fails far more", function()
    local results = run(nil, fault({ channels = WECHAT, result = "failure" }))
    assert_ejected(WECHAT, results)
    assert_at_most(8, quantile(results, "cards_lost", 1))
  end)

  it("suspend a sick instance while a wallet is down", function()
    local wallet = fault({ lane = LARGE, result = "failure" })
    local instance = fault({ instance = "two", result = "failure", from_ms = 8000 })
    local results = run(BANKS, function(...)
      return wallet(...) or instance(...)
    end)
    assert_ejected({}, results)
    assert_at_most(10, quantile(results, "cards_lost", 1))
  end)

  for _, result in ipairs({ "hang", "failure" }) do
    local function one_after_the_other(until_ms, from_ms)
      local first = fault({ instance = "two", result = "failure", until_ms = until_ms })
      local second = fault({ instance = "one", result = result, from_ms = from_ms })
      return simulation.runs(3, {
        fault = function(...)
          return first(...) or second(...)
        end,
        instances = TWO_INSTANCES,
        rate = 100,
        background = 0,
        duration_ms = 30000,
      })
    end

    it("go back to a suspended instance once the other breaks (" .. result .. ")", function()
      local results = one_after_the_other(14000, 15000)
      assert_ejected({}, results)
      assert_at_most(50, quantile(results, "lost", 1))
      assert.equal("one", results[1].paused[1].member)
    end)

    it(
      "go back to a suspended instance that recovers while the other is broken (" .. result .. ")",
      function()
        local results = one_after_the_other(18000, 15000)
        assert_ejected({}, results)
        -- Both are broken for 3 s, and a trial comes each second.
        assert_at_most(450, quantile(results, "lost", 1))
        assert.equal("one", results[1].paused[1].member)
      end
    )
  end

  it("keep a sick instance out while bad requests make the other look bad", function()
    local sick = fault({ instance = "two", result = "failure" })
    local options =
      { fault = sick, instances = TWO_INSTANCES, rate = 50, background = 0.12, duration_ms = 60000 }
    assert_at_most(25, quantile(simulation.runs(5, options), "lost", 0.5))
  end)
end)

describe("a channel that fails on one route", function()
  local function run(broken_lane, other_lane, rate)
    return simulation.runs(5, {
      fault = fault({ channels = WECHAT, lane = broken_lane, result = "failure" }),
      lanes = { broken_lane, other_lane },
      rate = rate,
      background = 0,
      duration_ms = rate == 1 and 200000 or 9000,
    })
  end

  for _, rate in ipairs({ 1, 300 }) do
    for name, lane in pairs({ payments = LARGE, ["other writes"] = QUERIES, reads = READS }) do
      it(("keeps its payments on another (%s, %d a second)"):format(name, rate), function()
        local results = run(lane, CARDS, rate)
        assert_ejected({}, results)
        assert_at_most(10, quantile(results, "lost", 1))
        local sent = results[1].by_lane[CARDS]
        assert.near(0.5, sent.wechat / (sent.wechat + sent.alipay + sent.bank), 0.02)
      end)
    end
  end

  it("is not ejected for a stray error on the other, which comes back before the successes", function()
    local broken = fault({ channels = WECHAT, lane = LARGE, result = "failure", after_ms = 20 })
    local stray = fault({ result = "failure", share = 0.02, from_ms = 0, after_ms = 20 })
    local function both(channel, lane, at_ms)
      return (channel == "wechat" and lane == LARGE and broken or stray)(channel, lane, at_ms)
    end
    local options = { fault = both, lanes = { CARDS, LARGE }, background = 0, latency = simulation.SLOW }
    assert_ejected({}, simulation.runs(10, options))
  end)

  it("is used there again once the other channels break", function()
    local first = fault({ channels = WECHAT, lane = LARGE, result = "failure", until_ms = 4000 })
    local others =
      fault({ channels = { alipay = true, bank = true }, lane = LARGE, result = "failure", from_ms = 5000 })
    local function both(...)
      return first(...) or others(...)
    end
    local results = simulation.runs(3, { fault = both, lanes = { CARDS, LARGE }, background = 0 })
    assert_ejected({}, results)
    assert_at_most(50, quantile(results, "lost", 1))
  end)

  it("is ejected if only requests that are no payments still work", function()
    assert_ejected(WECHAT, run(CARDS, QUERIES, 300))
  end)

  it("is ejected when the other route fails too", function()
    local broken = fault({ channels = WECHAT, result = "failure" })
    assert_ejected(WECHAT, simulation.runs(5, { fault = broken, lanes = { CARDS, LARGE } }))
  end)

  it("is not ejected for its reads even when there are no payments", function()
    assert_ejected({}, run(READS, READS, 300))
  end)
end)

describe("one client's bad requests", function()
  for _, rate in ipairs({ 1, 30, 300 }) do
    local function run(bad)
      return simulation.runs(
        5,
        { fault = bad, rate = rate, background = 0, duration_ms = 3000 + 1000000 / rate }
      )
    end

    for _, share in ipairs({ 0.05, 0.2, 0.5 }) do
      it(("eject nothing when they are %s of %d a second"):format(share, rate), function()
        assert_ejected({}, run(fault({ result = "failure", share = share })))
      end)
    end

    for _, every in ipairs({ 2, 5, 10 }) do
      it(
        ("cost no channel its share when they are in step with the turns: 1 in %d of %d a second"):format(
          every,
          rate
        ),
        function()
          local results = run(function(_, _, at_ms, _, count)
            return at_ms >= 3000 and count % every == 0 and "failure" or nil
          end)
          assert_ejected({}, results)
          assert.near(0.5, results[1].sent.wechat / results[1].requests, 0.06)
        end
      )
    end
  end
end)

describe("one customer who retries a bad request at night", function()
  for _, burst in ipairs({ 2, 3, 4 }) do
    it(("ejects neither a primary nor its standby (%d tries)"):format(burst), function()
      local function retries(_, _, at_ms, _, count)
        return at_ms > 20000 and count % 20 < burst and "failure" or nil
      end
      local options =
        { fault = retries, channels = WITH_STANDBY, rate = 1, background = 0, duration_ms = 600000 }
      assert_ejected({}, simulation.runs(2, options))
    end)
  end
end)

describe("a channel that breaks where one request in ten fails anyway", function()
  it("is ejected after a dozen failures, however small its share", function()
    local results = simulation.runs(10, {
      fault = fault({ channels = WECHAT, result = "failure", from_ms = 10000 }),
      channels = { { name = "wechat", weight = 1 }, { name = "alipay", weight = 9 } },
      rate = 100,
      background = 0.1,
      duration_ms = 40000,
    })
    assert_ejected(WECHAT, results)
    assert_at_most(12, quantile(results, "lost", 0.5))
  end)
end)

describe("a route with one channel", function()
  local function run(share)
    local broken = fault({ result = "failure", share = share })
    return simulation.run({ fault = broken, channels = { { name = "wechat", weight = 1 } } })
  end

  it(
    "is found failing when every payment fails, and its channel is not ejected on that word alone",
    function()
      local result = run(1)
      assert.is_true(result.was_failing)
      assert.same({}, result.ejected)
    end
  )

  it("is not found failing while some payments work", function()
    assert.is_falsy(run(0.8).was_failing)
  end)
end)

describe("a fault that all channels share", function()
  for _, result in ipairs({ "hang", "failure" }) do
    for _, length_ms in ipairs({ 60, 200, 4000 }) do
      it(("ejects none and leaves none paused (%s for %d ms)"):format(result, length_ms), function()
        local outage = fault({ result = result, until_ms = 3000 + length_ms })
        for _, channels in ipairs({ false, WITH_STANDBY }) do
          if not channels or length_ms > 1000 then
            local options = { fault = outage, channels = channels or nil, background = 0, duration_ms = 8000 }
            local results = simulation.runs(3, options)
            assert_ejected({}, results)
            assert.same({}, results[1].paused)
          end
        end
      end)
    end

    it("ejects none when it is partial (" .. result .. ")", function()
      assert_ejected({}, simulation.runs(5, { fault = fault({ result = result, share = 0.4 }) }))
    end)
  end

  it("ejects none when it strikes one kind of request only", function()
    local reports = fault({ lane = READS, result = "failure" })
    assert_ejected({}, simulation.runs(5, { fault = reports, lanes = { CARDS, READS } }))
  end)

  it("does not hide a channel that stays broken afterwards", function()
    local outage = fault({ result = "failure", until_ms = 5000 })
    local remains = fault({ channels = WECHAT, result = "failure" })
    local function both(...)
      return outage(...) or remains(...)
    end
    local results = simulation.runs(5, { fault = both })
    assert_ejected(WECHAT, results)
    assert_at_most(6000, quantile(results, "last_lost_ms", 1))
  end)
end)

describe("healthy channels", function()
  for _, rate in ipairs({ 1, 30, 300 }) do
    it(("keep their shares through noise, slow answers and declines at %d a second"):format(rate), function()
      local result = simulation.run({
        rate = rate,
        poisson = true,
        latency = simulation.SLOW,
        fault = simulation.bursts_of_declines,
        duration_ms = 180000,
      })
      assert.same({}, result.ejected)
      assert.near(0.5, result.sent.wechat / result.requests, 0.01)
    end)
  end

  it("are not ejected for declining everything", function()
    local results = simulation.runs(3, { fault = fault({ channels = WECHAT, result = "ignore" }) })
    assert_ejected({}, results)
    assert.near(0.5, results[1].sent.wechat / results[1].requests, 0.01)
  end)

  it("get their share back after becoming slower", function()
    local slower = fault({ channels = WECHAT, result = "success", after_ms = 800 })
    local result = simulation.run({ fault = slower, duration_ms = 60000 })
    assert.same({}, result.ejected)
    assert.near(0.5, result.sent.wechat / result.requests, 0.05)
  end)
end)
