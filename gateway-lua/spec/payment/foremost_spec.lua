local cases = require("cases")
local transitions = require("switchback.guard.transitions")

describe("among an order's attempts", function()
  for _, case in ipairs(cases("foremost")) do
    it(case.name, function()
      assert.equal(case.foremost, transitions.foremost(case.attempts).attempt)
    end)
  end

  it("only those on a channel count when one is named", function()
    local attempts = {
      { attempt = "a1", state = "FAILED", channel = "alpha", created_ms = 1 },
      { attempt = "a2", state = "SUCCEEDED", channel = "beta", created_ms = 2 },
    }

    assert.equal("a1", transitions.foremost(attempts, "alpha").attempt)
    assert.is_nil(transitions.foremost(attempts, "gamma"))
  end)

  it("the later claim speaks when two were made in one millisecond", function()
    local attempts = {
      { attempt = "a1", state = "FAILED", created_ms = 1 },
      { attempt = "a2", state = "FAILED", created_ms = 1 },
    }

    assert.equal("a2", transitions.foremost(attempts).attempt)
  end)
end)
