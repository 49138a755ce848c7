local Metrics = require("switchback.admin.metrics")
local Stickiness = require("switchback.choice.stickiness")
local Tallies = require("switchback.tally")
local shared_dict = require("shared_dict")

describe("a gateway's counts", function()
  local now_s, dict, orders, metrics, calls, reply, real_ngx

  local function worker()
    return Tallies.new({
      settings = { name = "gateway" },
      dict = dict,
      metrics = metrics,
      stickiness = Stickiness.new(orders, shared_dict()),
      redis = {
        load = function() end,
        run = function(_, _, args)
          local lines = { unpack(args, 3) }
          table.sort(lines)
          calls[#calls + 1] = { sender = args[1], serial = tonumber(args[2]), lines = lines }
          return reply
        end,
      },
    })
  end

  local function replay(tallies)
    tallies:note_stopped({}, "repeat", { state = "PENDING", channel = "bank" })
  end

  local function turn_away(tallies, intent)
    tallies:note_turned_away({
      plan = { intent = intent },
      absent_channel = function()
        return "bank"
      end,
    })
  end

  local function a_second_later(tallies)
    now_s = now_s + 1
    tallies:round(false)
  end

  before_each(function()
    now_s, dict, orders, calls, reply = 100.5, shared_dict(), shared_dict(), {}, 1
    metrics, real_ngx = Metrics.new(shared_dict()), _G.ngx
    local texts, count = {}, 0
    local function digest(text)
      count = count + 1
      texts[text] = texts[text] or ("%012d"):format(count)
      return texts[text]
    end
    _G.ngx = {
      now = function()
        return now_s
      end,
      md5 = digest,
      sha1_bin = digest,
      worker = {
        id = function()
          return 0
        end,
      },
    }
  end)

  after_each(function()
    _G.ngx = real_ngx
  end)

  it("cost no call and no memory while there are none", function()
    a_second_later(worker())
    assert.same({}, calls)
    assert.same({}, dict:get_keys())
  end)

  it("are one line for a second's storm on several workers, once that second is over", function()
    local first, second = worker(), worker()
    for _ = 1, 1000 do
      replay(first)
      replay(second)
    end
    first:round(false)
    assert.same({}, calls)

    second:flush()
    a_second_later(first)
    a_second_later(first)
    assert.equal(1, #calls)
    assert.same({ "100 bank payment_replayed  2000 0" }, calls[1].lines)
  end)

  for what, refusal in pairs({ ["does not answer"] = false, ["is full"] = 0 }) do
    it("go again unchanged while Redis " .. what .. ", also after a reload", function()
      local old, new = worker(), worker()
      reply = refusal or nil
      replay(old)
      a_second_later(old)
      replay(old)
      old:flush()
      reply = 1
      a_second_later(new)

      assert.equal(3, #calls)
      assert.same(calls[1], calls[2])
      assert.same(
        { sender = calls[1].sender, serial = 1, lines = { "101 bank payment_replayed  1 0" } },
        calls[3]
      )
    end)
  end

  it("come from another sender after a restart", function()
    for _ = 1, 2 do
      dict = shared_dict()
      local tallies = worker()
      replay(tallies)
      a_second_later(tallies)
    end
    assert.not_equal(calls[1].sender, calls[2].sender)
  end)

  it("are bounded while Redis is away, and what is dropped is counted", function()
    local tallies = worker()
    for _ = 1, 30005 do
      replay(tallies)
      replay(tallies)
      now_s = now_s + 1
    end
    tallies:flush()
    assert.equal(30000, dict:llen("tally queue"))
    assert.equal(10, metrics:snapshot()[1].samples[1].value)
  end)

  it("have an order that is turned away once, with its amount in its own currency", function()
    local tallies = worker()
    turn_away(tallies, { order = "1", key = "a", amount = "100", currency = "CNY" })
    turn_away(tallies, { order = "1", key = "b", amount = "100", currency = "CNY" })
    turn_away(tallies, { order = "1", identity = "other", amount = "5", currency = "cny" })
    turn_away(tallies, { key = "1", amount = "999999999999", currency = "JPY" })
    turn_away(tallies, { order = "2", amount = "7" })
    a_second_later(tallies)
    assert.same({
      "100 bank payment_turned_away CNY 2 105",
      "100 bank payment_turned_away JPY 1 999999999999",
      "100 bank payment_turned_away XXX 1 7",
    }, calls[1].lines)
  end)

  it("have a payment without its amount where that cannot be added up", function()
    local tallies = worker()
    turn_away(tallies, { order = "1", currency = "CNY" })
    turn_away(tallies, { order = "2", amount = "1000000000000", currency = "CNY" })
    turn_away(tallies, { order = "3", amount = "1", currency = "a b\nc" })
    a_second_later(tallies)
    assert.same({ "100 bank payment_turned_away  3 0" }, calls[1].lines)
  end)

  it("do not grow with the currencies that clients make up", function()
    local tallies = worker()
    for number = 100, 199 do
      turn_away(tallies, { order = "o" .. number, amount = "1", currency = tostring(number) })
    end
    a_second_later(tallies)
    assert.equal(33, #calls[1].lines)
    assert.equal("100 bank payment_turned_away  68 0", calls[1].lines[1])
  end)
end)
