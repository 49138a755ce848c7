local Facts = require("switchback.observe.facts")
local Survey = require("switchback.observe.survey")
local cjson = require("cjson")
local described = require("request.described")
local new_digest = require("observe.new_digest")
local shared_dict = require("shared_dict")
local writes = require("switchback.observe.writes")

describe("the survey", function()
  local digests, counts, counted, survey, now_s

  before_each(function()
    digests, counts, now_s = shared_dict(), shared_dict(), 0
    counted = Facts.new(counts)
    survey = Survey.new(digests, new_digest(), counted)
  end)

  local function see(path, body, answer, channel)
    local request = described("POST " .. path, { "Content-Type: application/json" }, cjson.encode(body))
    local fields = assert(writes.fields(request))
    survey:count({
      method = "POST",
      path = path,
      fields = fields,
      order = writes.order(path, fields),
      is_routed = channel ~= nil,
      effect = channel and "routed" or "passed",
      channel = channel,
      answer = {
        status = 200,
        content_type = "application/json",
        body = cjson.encode(answer or { code = 0 }),
      },
    })
  end

  local function report()
    now_s = now_s + 60
    return cjson.decode((assert(counted:report(now_s))))
  end

  ---The counts of one fact, by the rest of their rows.
  local function facts(fact)
    local found = {}
    for row, count in pairs(report().rows) do
      local endpoint, kind, subject, detail = row:match("^(.-)\t(.-)\t(.-)\t(.*)$")
      if kind == fact then
        found[fact == "writes" and endpoint or (subject .. " " .. detail):match("^(.-)%s*$")] = count
      end
    end
    return found
  end

  it("counts each order once, however often it comes again or changes channel", function()
    for _, channel in ipairs({ "bank", "bank", "wechat", "bank" }) do
      see("/pay", { order_no = "A1" }, nil, channel)
    end
    see("/pay", { order_no = "A2" }, nil, "bank")
    see("/pay", { order_no = "A2" }, nil, "bank")
    see("/pay", { order_no = "A3" }, nil, "bank")

    assert.same(
      { { [""] = 3 }, { [""] = 2 }, { [""] = 1 } },
      { facts("new"), facts("again"), facts("moved") }
    )
    assert.same({ changed_channel = 2, same_channel = 2 }, facts("retry"))
  end)

  it("takes an order's query for no retry, and notes where the order came first", function()
    see("/pay", { order_no = "A1" })
    see("/pay/query", { order_no = "A1" })

    assert.same({}, facts("retry"))
    assert.same({ ["POST /pay"] = 1 }, facts("after"))
  end)

  it("names the fields in which a retry differs", function()
    see("/pay", { order_no = "A1", amount = 5, sign = "x" })
    see("/pay", { order_no = "A1", amount = 5, sign = "y", coupon = "z" })

    assert.same({ sign = 1, coupon = 1 }, facts("differs"))
  end)

  it("keeps an answer's codes and tone", function()
    see("/pay", { order_no = "A1" }, { code = 1007002003, msg = "订单已过期" })
    see(
      "/pay",
      { order_no = "A2" },
      { code = 0, data = { errCode = "SYSTEMERROR", code = "FREETEA", url = "x" } }
    )

    assert.same(
      { ["code=1007002003 200 refusal bare"] = 1, ["code=0 data.errCode=SYSTEMERROR 200"] = 1 },
      facts("answer")
    )
  end)

  for name, part in pairs({
    out_refund_no = "number",
    mchRefundNo = "number",
    merchantRefundId = "number",
    refund_id = "number",
    out_request_no = "number",
    channelRefundNo = "possible_number",
    refund_fee = "amount",
    refundAmount = "amount",
    ["amount.refund"] = "amount",
    ["refund.amount"] = "amount",
    amount = "plain_amount",
    total_fee = "other_amount",
    ["amount.total"] = "other_amount",
    refund_total = "other_amount",
    refund_description = false,
    notify_url = false,
  }) do
    it(("takes a refund's %s for %s"):format(name, part or "nothing"), function()
      see("/refund", { order_no = "A1", [name] = "30" })

      assert.same(part and { [name .. " " .. part] = 1 } or {}, facts("refund_part"))
    end)
  end

  it("notes a refund's decimals, and a number that another order had", function()
    see("/refund", { order_no = "A1", refund_no = "1", refund_fee = "0.50", refund_fee_type = "CNY" })
    see("/refund", { order_no = "A1", refund_no = "1" })
    assert.same({}, facts("shared"))
    see("/refund", { order_no = "A2", refund_no = "1" })

    assert.same({ refund_no = 1 }, facts("shared"))
    assert.same({ refund_fee = 1 }, facts("decimal"))
    assert.same({ ["refund_no number"] = 3, ["refund_fee amount"] = 1 }, facts("refund_part"))
  end)

  for name, part in pairs({
    amount = "sum",
    total_fee = "sum",
    payAmount = "sum",
    ["amount.total"] = "sum",
    ["amount.value"] = "sum",
    fee = "other",
    price = "other",
    coupon_amount = "other",
    ["item.amount"] = "other",
    subject = false,
  }) do
    it(("takes a payment's %s for %s"):format(name, part or "nothing"), function()
      see("/pay", { order_no = "A1", [name] = "30" })

      assert.same(part and { [name .. " " .. part] = 1 } or {}, facts("amount"))
    end)
  end

  it("notes a payment's decimals, and the values that the guard could not read", function()
    see("/pay", { order_no = "A1", amount = "1.005", currency = "KWD" })
    assert.same({}, facts("fine"))
    see("/pay", { order_no = "A2", amount = "1.005" })
    see("/pay", { order_no = "A3", amount = "1,00", currency = "euro", price_id = "price_7" })

    assert.same({ { amount = 2 }, { amount = 1 } }, { facts("decimal"), facts("fine") })
    assert.same({ ["amount sum"] = 2, ["amount odd"] = 1 }, facts("amount"))
    assert.same({ ["currency code"] = 1, ["currency odd"] = 1 }, facts("currency"))
  end)

  it("takes neither the payment's nor the provider's number for a refund's reference", function()
    local answer = { payOrderId = "P000001", refundOrderId = "R000001", refund_id = "5000001" }
    see("/refund", { order_no = "A1" }, answer)

    assert.same({ ["refundOrderId likely"] = 1, ["refund_id possible"] = 1 }, facts("reference"))
  end)

  it("writes an unknown word down only once it has come with three orders", function()
    for _, order in ipairs({ "A1", "A1", "A1", "A2", "A3" }) do
      see("/teahouse/v2/pay", { order_no = order })
    end

    assert.same({ ["POST /?/v2/pay"] = 4, ["POST /teahouse/v2/pay"] = 1 }, facts("writes"))
  end)

  it("keeps nothing of a customer who comes again and again", function()
    local PATHS =
      { "/users/alice/pay", "/users/alice-shop/pay", "/pay/alice", "/pay/user42", "/pay/alice@example.com" }
    for number = 1, 20 do
      local order = "7700" .. math.ceil(number / 2)
      for _, path in ipairs({ "/orders/" .. order .. "/pay", "/pay/4111111111111111", unpack(PATHS) }) do
        see(path, {
          order_no = order,
          name = "alice",
          card = "4111111111111111",
          ["4111111111111111"] = number,
          metadata = { alice = number, ["13800138000"] = { order_id = order } },
        }, {
          code = tostring(9900000 + math.ceil(number / 2)),
          errcode = "alice",
          result_code = "13800138000",
          status = order,
          error = "alice has no money",
          data = { alice = { errcode = 1, payOrderId = "P" .. order } },
        })
      end
    end

    local kept = { cjson.encode(report()) }
    for key, value in pairs(digests.values) do
      kept[#kept + 1] = key .. tostring(value)
    end
    assert.same(
      { ["POST /orders/{order}/pay"] = 20, ["POST /users/*/pay"] = 40, ["POST /pay/*"] = 80 },
      facts("writes")
    )
    for _, secret in ipairs({ "alice", "4111", "7700", "9900", "13800", "user42", "money" }) do
      assert.is_nil(table.concat(kept):find(secret), secret)
    end
  end)

  it("stops growing in a flood, says so, and still counts payments", function()
    local function flood(from)
      for number = from, from + 599 do
        local word = tostring(number):gsub("%d", function(digit)
          return string.char(97 + digit)
        end)
        for _ = 1, 3 do
          see("/x" .. word, { amount = 1 })
        end
        see("/pay", { order_no = "A" .. number }, { code = number })
      end
      return #counts.get_keys()
    end

    assert.equal(flood(1000), flood(2000))
    assert.is_true(report().dropped > 0)
    see("/charge", { order_no = "B1" })
    assert.equal(1, facts("writes")["POST /charge"])
    assert.equal(1200, facts("writes")["POST /pay"])
  end)

  it("is reported when it changes, and now and then in case Redis has lost it", function()
    report()
    assert.is_nil(counted:report(now_s + 1))
    see("/pay", {})
    assert.is_string(counted:report(now_s + 2))
    assert.is_string(counted:report(now_s + 12))
  end)
end)
