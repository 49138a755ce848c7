local Stickiness = require("switchback.choice.stickiness")
local shared_dict = require("shared_dict")

describe("an unguarded order", function()
  local BOTH = { has_channel = { bank = true, card = true } }
  local stickiness

  local function send_to(channel)
    stickiness:take("order", BOTH, function()
      return channel
    end)
  end

  local function told(route)
    local seen
    stickiness:take("order", route or BOTH, function(...)
      seen = { ... }
    end)
    return seen
  end

  before_each(function()
    stickiness = Stickiness.new(shared_dict(), shared_dict())
  end)

  it("remembers who has declined it, for the path of the first decline", function()
    local real_ngx = _G.ngx
    _G.ngx = setmetatable({ crc32_short = string.len }, { __index = real_ngx })
    finally(function()
      _G.ngx = real_ngx
    end)
    local function decline(channel, path)
      send_to(channel)
      stickiness:note_decline("order", channel, path)
    end
    local function told_on(path)
      local seen
      stickiness:take("order", BOTH, function(...)
        seen = { ... }
      end, path)
      return seen
    end

    decline("bank", "/pay")
    decline("card", "/pay")
    decline("card", "/pay")
    assert.same({ "card", false, { bank = true, card = true } }, told_on("/pay"))
    assert.same({ "card", false }, told_on("/query"))

    decline("card", "/query")
    assert.same({ "card", false }, told_on("/query"))
    assert.same({ "card", false, { bank = true, card = true } }, told_on("/pay"))
  end)

  it("has no channel until it is sent", function()
    assert.same({}, told())
    assert.same({}, told())
  end)

  it("may have been charged until each of its attempts is cleared", function()
    send_to("bank")
    send_to("bank")
    stickiness:clear("order", "bank")
    assert.same({ "bank", true }, told())

    stickiness:clear("order", "bank")
    assert.same({ "bank", false }, told())
  end)

  it("follows an attempt whose channel the guard chose", function()
    send_to("bank")
    stickiness:note("order", "card")
    assert.same({ "card", true }, told())

    stickiness:clear("order", "card")
    assert.same({ "bank", true }, told())
  end)

  it("belongs to a channel that may have charged, rather than to a later one that has not", function()
    send_to("bank")
    send_to("card")
    stickiness:clear("order", "card")

    assert.same({ "bank", true }, told())
  end)

  it("is known to have failed, and stays where it is", function()
    send_to("bank")
    assert.is_false(stickiness:has_failed("order"))
    stickiness:note_failure("order")
    send_to("bank")

    assert.is_true(stickiness:has_failed("order"))
    assert.same({ "bank", true }, told())
  end)

  it("is free on a route without its channel, and remembered for the way back", function()
    send_to("bank")
    assert.same({}, told({ has_channel = { wallet = true } }))
    send_to("wallet")

    assert.same({ "bank", true }, told())
  end)
end)
