local Reader = require("switchback.request.payment")
local cases = require("cases")
local cjson = require("cjson")
local currencies = require("switchback.request.currencies")
local described = require("request.described")
local use_plain_digests = require("request.plain_digests")

describe("currencies", function()
  for _, case in ipairs(cases("exponents")) do
    it(case.name, function()
      assert.equal(case.exponent, currencies.exponent(case.currency))
    end)
  end
end)

describe("a payment's amount", function()
  use_plain_digests()

  local function read(unit, text, currency)
    local reader = Reader.new({
      key_header = "Key",
      amount_field = "amount",
      amount_unit = unit,
      currency_field = "currency",
    })
    local request = described(("POST /?amount=%s&currency=%s"):format(text, currency), { "Key: k" })
    local intent, refusal = reader:intent(request, false)
    return intent and intent.amount or cjson.decode(refusal.body).detail:match("^the field amount (.*)")
  end

  for _, case in ipairs({
    { "major", "1000", "JPY", "1000" },
    { "major", "1000.00", "jpy", "1000" },
    { "major", "1.234", "KWD", "1234" },
    { "major", "1.5", "414", "1500" },
    { "major", "1.5", "CNY", "150" },
    { "major", "1.5", "POINTS", "150" },
    { "major", "1.5", "", "150" },
    { "minor", "1234", "KWD", "1234" },
    { "major", "10.5", "JPY", "has too many decimals: JPY has no decimals" },
    { "major", "1.2345", "KWD", "has too many decimals: KWD has 3 decimals" },
    { "major", "1.234", "", "has too many decimals: an amount without a currency has 2 decimals" },
    { "major", "1234567890123456", "KWD", "is not an amount in major units" },
    { "major", "ten", "JPY", "is not an amount in major units" },
    { "minor", "1.5", "KWD", "is not an amount in minor units" },
  }) do
    it(("of %s '%s' in %s units gives: %s"):format(case[2], case[3], case[1], case[4]), function()
      assert.equal(case[4], read(case[1], case[2], case[3]))
    end)
  end
end)
