local new_chooser = require("choice.new_chooser")
local serving = require("switchback.routing.serving")

local A_IS_BEST = { a = {}, b = { behind = { "a" } }, c = { behind = { "a", "b" } } }
local C_IS_BEST = { a = { behind = { "c" } }, b = { behind = { "c" } }, c = {} }

---A route of a, b and c, of equal weight. `given` has their settings, the routing state and what else differs.
local function route_with(given)
  local channels, by_name, state = {}, {}, serving.blank()
  for index, name in ipairs({ "a", "b", "c" }) do
    channels[index] = given[name] or {}
    channels[index].name, channels[index].weight = name, 10
    channels[index].priority = channels[index].priority or 1
  end
  state.verdicts, state.weights = given.verdicts or {}, given.weights or {}
  for _, status in ipairs(serving.resolve(channels, state, { now_ms = 0 })) do
    status.set_weight, by_name[status.name] = (state.weights[status.name] or { weight = 10 }).weight, status
  end
  local route = {
    index = 1,
    id = "cards",
    channels = { "a", "b", "c" },
    prefer = given.prefer or "approval",
    segment_by = given.segments and { "scheme" },
    last_resort = true,
  }
  local view =
    { by_name = by_name, lessons = { cards = { channels = given.rates, segments = given.segments } } }
  return new_chooser(route, channels, view, given), route
end

local function percents(given, segment)
  local chooser, route = route_with(given)
  local rounded = {}
  for name, share in pairs(chooser:plan(route, "lane", segment).shares) do
    rounded[name] = math.floor(share * 100 + 0.5)
  end
  return rounded
end

describe("a route that prefers approval", function()
  local real_ngx = _G.ngx

  before_each(function()
    _G.ngx = {
      now = function()
        return 1000
      end,
    }
  end)

  after_each(function()
    _G.ngx = real_ngx
  end)

  it("goes by weight until something is learned, and never learns under another preference", function()
    assert.same({ a = 33, b = 33, c = 33 }, percents({}))
    assert.same({ a = 33, b = 33, c = 33 }, percents({ rates = A_IS_BEST, prefer = "weight" }))
  end)

  it("leaves those that are behind a little to explore with", function()
    assert.same({ a = 98, b = 1, c = 1 }, percents({ rates = A_IS_BEST }))
  end)

  it("gives nothing more to a channel that is not shown to be ahead", function()
    assert.same({ a = 65, b = 2, c = 33 }, percents({ rates = { b = { behind = { "a" } } } }))
  end)

  it("prefers the second best while the best is out or paused", function()
    local degraded = { a = { state = "DEGRADED", factor = 0 } }
    assert.same({ b = 98, c = 2 }, percents({ rates = A_IS_BEST, verdicts = degraded }))
    assert.same({ b = 98, c = 2 }, percents({ rates = A_IS_BEST, paused = { a = { rule = "streak" } } }))
  end)

  it("raises no channel above its ramp, or above what its probes allow", function()
    local ramping = { a = { state = "RAMPING", factor = 0.1 } }
    assert.equal(10, percents({ rates = A_IS_BEST, verdicts = ramping }).a)
    local flaky = { a = { state = "ACTIVE", factor = 0.6 } }
    assert.equal(60, percents({ rates = A_IS_BEST, verdicts = flaky }).a)
  end)

  it("gives what the best channel's ramp does not allow to the next best", function()
    local ramping = { a = { state = "RAMPING", factor = 0.1 } }
    assert.same({ a = 10, b = 88, c = 2 }, percents({ rates = A_IS_BEST, verdicts = ramping }))
  end)

  it("leaves a standby idle, however well it approves", function()
    assert.same({ b = 98, c = 2 }, percents({ rates = A_IS_BEST, a = { priority = 2 } }))
  end)

  it("gives a channel exactly the weight that an operator has set", function()
    assert.same({ a = 48, b = 2, c = 50 }, percents({ rates = A_IS_BEST, weights = { c = { weight = 20 } } }))
    assert.same({ a = 20, b = 78, c = 2 }, percents({ rates = A_IS_BEST, weights = { a = { weight = 5 } } }))
  end)

  it("uses a segment's own rates, and the route's for any other", function()
    local given = { rates = A_IS_BEST, segments = { { value = "amex", channels = C_IS_BEST } } }
    assert.equal(98, percents(given, "amex").c)
    assert.equal(98, percents(given, "never seen").a)
    assert.equal(98, percents(given).a)
  end)

  it("shows each channel to each segment, even when the segments take turns", function()
    local chooser, route = route_with({ segments = {} })
    local seen = {}
    for turn = 1, 900 do
      local pair = turn % 3 .. chooser:first(route, "lane", "segment " .. turn % 3)
      seen[pair] = (seen[pair] or 0) + 1
    end
    for _, pair in ipairs({ "0a", "0b", "0c", "1a", "1b", "1c", "2a", "2b", "2c" }) do
      assert.near(100, seen[pair], 5)
    end
  end)

  it("tells how much more or less likely it made each choice", function()
    local chooser, route = route_with({ rates = A_IS_BEST })
    local ratios = {}
    for _ = 1, 100 do
      local name, _, ratio = chooser:first(route, "lane")
      ratios[name] = ratio
    end
    assert.same({ a = 340, b = 33333, c = 33333 }, ratios)
    chooser, route = route_with({})
    assert.is_nil(select(3, chooser:first(route, "lane")))
  end)

  it("marks as diverted all that the best channel would have had", function()
    local chooser, route =
      route_with({ rates = A_IS_BEST, verdicts = { a = { state = "DEGRADED", factor = 0 } } })
    local diverted = 0
    for _ = 1, 1000 do
      diverted = diverted + (select(2, chooser:first(route, "lane")) == "a" and 1 or 0)
    end
    assert.near(980, diverted, 5)
  end)

  it("sends what is beyond a max_rate to the second best, and no longer says how likely that was", function()
    local chooser, route =
      route_with({ rates = A_IS_BEST, a = { max_rate = { requests = 10, period_s = 1 } } })
    local counts, with_ratio = {}, 0
    for _ = 1, 100 do
      local name, _, ratio = chooser:first(route, "lane")
      counts[name], with_ratio = (counts[name] or 0) + 1, with_ratio + (ratio and 1 or 0)
    end
    assert.same({ a = 10, b = 89, c = 1 }, counts)
    assert.equal(10, with_ratio)
  end)
end)

describe("a declined order", function()
  local function other_than(declined, given, tried)
    local chooser, route = route_with(given)
    return chooser:other_than(route, "lane", nil, declined, tried)
  end

  it("goes to the best channel that has not declined it, or been tried", function()
    for _ = 1, 20 do
      assert.equal("b", other_than({ a = true }, { rates = A_IS_BEST }))
    end
    assert.equal("c", other_than({ a = true }, { rates = A_IS_BEST }, { b = true }))
  end)

  it("goes to a standby, but to no channel that is out or paused", function()
    local both = { a = true, b = true }
    assert.equal("c", other_than(both, { c = { priority = 2 } }))
    assert.is_nil(other_than(both, { verdicts = { c = { state = "DEGRADED", factor = 0 } } }))
    assert.is_nil(other_than(both, { paused = { c = { rule = "streak" } } }))
  end)

  it("leaves the turns as they were", function()
    local chooser, route = route_with({ prefer = "weight" })
    local taken = chooser:first(route, "lane")
    chooser:give_back_turn("lane")
    assert.equal(taken, (chooser:first(route, "lane")))
  end)
end)
