local decider = require("request.new_decider")
local described = require("request.described")
local use_plain_digests = require("request.plain_digests")

describe("a request's segment", function()
  local shop = decider({
    { path = "/one", action = "pay", segment_by = { "scheme" } },
    { path = "/two", action = "pay", segment_by = { "card.scheme", "country" } },
  })

  use_plain_digests()

  for _, case in ipairs({
    { "/one", '{"scheme":"visa"}', "visa" },
    { "/one", '{"scheme":"银联"}', "银联" },
    { "/one", '{"scheme":622848}', "622848" },
    { "/one?scheme=visa", "{}", "visa" },
    { "/two", '{"card":{"scheme":"visa"},"country":"US"}', "visa/US" },
    { "/two", '{"country":"US"}', "-/US" },
    { "/two", "{}" },
    { "/one", '{"scheme":""}' },
    { "/one", '{"scheme":["visa"]}' },
    { "/one", '{"scheme":"visa","scheme":"amex"}' },
    { "/one", '{"scheme":"a\\u0000b"}' },
    { "/one", '{"scheme":"' .. ("x"):rep(65) .. '"}' },
    { "/one", '{"scheme":"4242424242424242"}' },
    { "/one", '{"scheme":"4242 4242 4242 4242"}' },
  }) do
    it(("is %s for %s %s, which is never refused"):format(case[3], case[1], case[2]), function()
      local headers = { "Idempotency-Key: k", "Content-Type: application/json" }
      local plan = shop:decide(described("POST " .. case[1], headers, case[2]))

      assert.is_nil(plan.refusal)
      assert.equal(case[3], plan.segment)
    end)
  end
end)
