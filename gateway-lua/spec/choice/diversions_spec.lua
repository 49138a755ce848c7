local new_chooser = require("choice.new_chooser")

local OUT = { weight = 0, reserve_weight = 1 }

---Channels a, b and c of weights 50, 30 and 20 on one route. `given` changes their settings and statuses.
local function route_with(given)
  local by_name, channels = {}, {}
  for name, weight in pairs({ a = 50, b = 30, c = 20 }) do
    local status = { weight = weight, set_weight = weight, reserve_weight = 0, ramp = 1 }
    local channel = { name = name, priority = 1 }
    for field, value in pairs(given[name] or {}) do
      (status[field] and status or channel)[field] = value
    end
    by_name[name], channels[#channels + 1] = status, channel
  end
  local route =
    { index = 1, channels = { "a", "b", "c" }, prefer = given.prefer or "weight", last_resort = true }
  local chooser, dict = new_chooser(route, channels, { by_name = by_name }, given)
  return chooser, route, dict
end

---@return table<string, integer> by "taker", or by "from>taker" for those that were diverted
local function send(count, given)
  local chooser, route = route_with(given)
  local seen = {}
  for _ = 1, count do
    local channel, from = chooser:first(route, "lane")
    local name = from and from .. ">" .. channel
      or channel
      or "none of " .. (chooser:absent(route, "lane") or "?")
    seen[name] = (seen[name] or 0) + 1
  end
  return seen
end

describe("a diversion", function()
  it("does not happen while every channel serves, and takes no turn of its own", function()
    assert.same({ a = 50, b = 30, c = 20 }, send(100, {}))
    local chooser, route, dict = route_with({})
    chooser:first(route, "lane")
    assert.same({ "lane (ring)" }, dict:get_keys())
  end)

  it("marks the share of a channel that is out, and no more", function()
    assert.same({ b = 30, c = 20, ["a>b"] = 30, ["a>c"] = 20 }, send(100, { a = OUT }))
  end)

  it("leaves the real turns as they are", function()
    local marking, route = route_with({ a = OUT })
    local without = route_with({ a = { weight = 0, set_weight = 0 } })
    for _ = 1, 20 do
      assert.equal(without:first(route, "lane"), (marking:first(route, "lane")))
    end
  end)

  it("is shared among several that are out", function()
    assert.same({ c = 20, ["a>c"] = 50, ["b>c"] = 30 }, send(100, { a = OUT, b = OUT }))
  end)

  for _, rule in ipairs({ "suspended", "stall" }) do
    it("marks the share of a channel that live traffic holds back as " .. rule, function()
      local seen = send(200, { paused = { c = { rule = rule } } })
      assert.equal(40, seen["c>a"] + seen["c>b"])
    end)
  end

  it("marks only what a ramping channel is still short of", function()
    local seen = send(300, { a = { weight = 10, ramp = 0.2 } })
    assert.same({ a = 50, b = 90, c = 60, ["a>b"] = 60, ["a>c"] = 40 }, seen)
  end)

  it("marks all that a standby takes, and nothing when a standby is out", function()
    local seen = send(100, { a = OUT, b = { priority = 2 }, c = { priority = 3 } })
    assert.same({ ["a>b"] = 100 }, seen)
    assert.same({ a = 100 }, send(100, { b = { priority = 2, weight = 0 }, c = { priority = 3 } }))
  end)

  it("marks what a standby keeps during the primary's ramp", function()
    local seen = send(100, { a = { weight = 12.5, ramp = 0.25 }, b = { priority = 2 }, c = { priority = 3 } })
    assert.same({ a = 25, ["a>b"] = 75 }, seen)
  end)

  it("follows the fees on a route that prefers the cheapest", function()
    local cheapest_out =
      { prefer = "cheapest", a = { fee = 3 }, b = { fee = 2 }, c = { fee = 1, weight = 0 } }
    assert.same({ ["c>b"] = 10 }, send(10, cheapest_out))
    local dearest_out = { prefer = "cheapest", a = { fee = 3, weight = 0 }, b = { fee = 2 }, c = { fee = 1 } }
    assert.same({ c = 10 }, send(10, dearest_out))
  end)

  it("is not a weight of 0, or one that failing probes have lowered", function()
    assert.same({ b = 60, c = 40 }, send(100, { a = { weight = 0, set_weight = 0 } }))
    assert.same({ a = 25, b = 30, c = 20 }, send(75, { a = { weight = 25 } }))
  end)

  it("is not a last resort", function()
    assert.same({ b = 50, c = 50 }, send(100, { a = { weight = 0 }, b = OUT, c = OUT }))
  end)

  it("is not a trial", function()
    assert.same({ a = 10 }, send(10, { paused = { a = { rule = "stall" } }, takes_trials = true }))
  end)

  it("is not the overflow of a channel that is full", function()
    local limited = { max_rate = { requests = 5, period_s = 60 } }
    assert.same(
      { a = 5, b = 95 },
      send(100, { a = limited, b = { priority = 2 }, c = { priority = 3, weight = 0 } })
    )
  end)

  it("is no more than the absent channel's rate would have let it take", function()
    local limited = { weight = 0, max_rate = { requests = 5, period_s = 60 } }
    assert.same(
      { ["a>b"] = 5, b = 95 },
      send(100, { a = limited, b = { priority = 2 }, c = { priority = 3 } })
    )
  end)

  it(
    "is an order's leaving a channel that is out or paused, but not one that ramps or is a last resort",
    function()
      local function keeps_out(given)
        local chooser, route = route_with(given)
        return chooser:keeps_out(route, "lane", "a")
      end
      assert.is_true(keeps_out({ a = OUT }))
      assert.is_true(keeps_out({ paused = { a = { rule = "suspended" } } }))
      assert.is_false(keeps_out({ b = OUT }))
      assert.is_false(keeps_out({ a = { weight = 10, ramp = 0.2 } }))
      assert.is_false(keeps_out({ a = { weight = 0 }, b = OUT, c = OUT }))
    end
  )
end)

describe("a request that finds no channel", function()
  local OFF, FULL = { weight = 0 }, { max_rate = { requests = 1, period_s = 60 } }

  it("counts against one of those that are out, by their shares", function()
    local seen = send(100, { a = OFF, b = OFF, c = OFF })
    assert.same({ ["none of a"] = 50, ["none of b"] = 30, ["none of c"] = 20 }, seen)
  end)

  it("never counts against one that is only full", function()
    assert.equal(98, send(100, { a = FULL, b = FULL, c = OFF })["none of c"])
    assert.equal(97, send(100, { a = FULL, b = FULL, c = FULL })["none of ?"])
  end)
end)
