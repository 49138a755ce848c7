local Facts = require("switchback.observe.facts")
local Observer = require("switchback.observe")
local cjson = require("cjson")
local described = require("request.described")
local new_decider = require("request.new_decider")
local new_digest = require("observe.new_digest")
local shared_dict = require("shared_dict")
local workers = require("workers")

local SEEDS = 100

describe("writes that several workers observe at once", function()
  local payments = { order_field = "order", amount_field = "fee" }
  local decider = new_decider({
    { method = "POST", path = "/pay", action = "pay" },
    { method = "POST", path = "/refund", action = "refund" },
    { action = "pass" },
  }, payments, { id_field = "no", amount_field = "fee", currency_spellings = {} })
  local real_ngx, observer, facts, effects = _G.ngx, nil, nil, nil

  local function nothing() end

  setup(function()
    _G.ngx = { sha1_bin = new_digest(), encode_base64 = tostring, update_time = nothing }
  end)

  teardown(function()
    _G.ngx = real_ngx
  end)

  local function start(seed)
    math.randomseed(seed)
    facts, effects = Facts.new(shared_dict()), {}
    local function count_effect(_, _, _, effect)
      effects[effect] = (effects[effect] or 0) + 1
    end
    observer = Observer.new({
      settings = { admin = { token_sha256 = "" }, payments = payments },
      routes = { all = { { action = "refund", mode = "observe" } } },
      dict = workers.shared_dict(),
      locks = workers.shared_dict(),
      survey_facts = facts,
      metrics = {
        counter = function(_, name)
          return { add = name == "switchback_observed_total" and count_effect or nothing }
        end,
      },
      chooser = {
        rehearse = function()
          return "wechat"
        end,
      },
      live = { lane = nothing },
      guard = { note_payment_path = nothing, note_unguarded = nothing },
    })
  end

  local function write(target, key)
    return function()
      local request = described("POST " .. target, { key and "Idempotency-Key: " .. key })
      local plan = decider:decide(request)
      local dispatch = { plan = plan, payment = "SUCCEEDED", would_be_late = nothing }
      observer:count(observer:rehearse(request, plan), dispatch)
    end
  end

  local function surveyed(fact)
    return cjson.decode((assert(facts:report(math.huge)))).rows["POST /api/pay\t" .. fact .. "\t\t"]
  end

  local function in_any_order(behaviour, test)
    it(behaviour, function()
      for seed = 1, SEEDS do
        start(seed)
        test("seed " .. seed)
      end
    end)
  end

  in_any_order("are one order that came again", function(seed)
    local click = write("/api/pay?order_no=A1")
    workers.at_once(click, click, click)
    assert.same({ 3, 1, 1 }, { surveyed("writes"), surveyed("new"), surveyed("again") }, seed)
  end)

  in_any_order("would have claimed an order once", function(seed)
    workers.at_once(write("/pay?order=A1"), write("/pay?order=A1"))
    assert.equal(1, effects.guarded, seed)
  end)

  in_any_order("would have claimed an order once, whatever their keys", function(seed)
    workers.at_once(write("/pay?order=A1", "K1"), write("/pay?order=A1", "K2"))
    assert.same({ guarded = 1, second_key = 1 }, effects, seed)
  end)

  in_any_order("would have given a key to one order", function(seed)
    workers.at_once(write("/pay?order=A1", "K1"), write("/pay?order=A2", "K1"))
    assert.same({ guarded = 1, key_reused = 1 }, effects, seed)
  end)

  in_any_order("would not have refunded more than was paid", function(seed)
    write("/pay?order=A1&fee=10")()
    local function refund(number)
      return write("/refund?order=A1&fee=4&no=" .. number)
    end
    workers.at_once(refund(1), refund(2), refund(3))
    refund(4)()
    assert.same({ guarded = 1, refund_guarded = 2, refund_exceeds_payment = 2 }, effects, seed)
  end)
end)
