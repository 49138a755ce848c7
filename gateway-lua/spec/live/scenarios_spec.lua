local simulation = require("live.simulation")

local fault, quantile = simulation.fault, simulation.quantile
local WECHAT = { wechat = true }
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
    local creates = fault({ channels = WECHAT, lane = "writes", result = "hang" })
    local results = simulation.runs(10, { fault = creates, lanes = { "writes", "reads", "reads" } })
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
  for _, result in ipairs({ "hang", "failure" }) do
    it("is ejected after about six payments (" .. result .. ")", function()
      local broken = fault({ channels = WECHAT, result = result })
      local results = simulation.runs(5, { fault = broken, rate = 1, duration_ms = 40000 })
      assert_ejected(WECHAT, results)
      assert_at_most(7, quantile(results, "lost", 0.5))
    end)
  end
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
    local reports = fault({ lane = "reads", result = "failure" })
    assert_ejected({}, simulation.runs(5, { fault = reports, lanes = { "writes", "reads" } }))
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
