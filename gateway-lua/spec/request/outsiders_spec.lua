local outsiders = require("switchback.request.outsiders")

describe("a request", function()
  it("is from inside if its peer has a private address", function()
    local peers = "127.0.0.1 10.1.2.3 172.16.0.1 172.31.9.9 192.168.1.1 100.64.0.1 100.127.0.1 ::1 fd00::7"
    for peer in (peers .. " ::ffff:10.0.0.1 unix:"):gmatch("%S+") do
      assert.is_false(outsiders.sent(peer, {}), peer)
    end
  end)

  it("is from outside if its peer has any other", function()
    local peers = "203.0.113.7 172.15.0.1 172.32.0.1 100.63.0.1 100.128.0.1 110.0.0.1 2001:db8::1 fd::1 ::12"
    for peer in (peers .. " ::ffff:203.0.113.7"):gmatch("%S+") do
      assert.is_true(outsiders.sent(peer, {}), peer)
    end
  end)

  it("is from outside if a proxy names a public or a hidden client, whatever that client adds", function()
    for _, headers in ipairs({
      { ["x-forwarded-for"] = "203.0.113.7" },
      { ["x-forwarded-for"] = "10.0.0.1, 203.0.113.7, 10.0.0.2" },
      { ["x-forwarded-for"] = { "10.0.0.1", "203.0.113.7" } },
      { ["x-forwarded-for"] = "unknown" },
      { ["x-real-ip"] = "203.0.113.7" },
      { forwarded = 'for=10.0.0.1, proto=https;For="[2001:db8::1]:4711"' },
    }) do
      assert.is_true(outsiders.sent("10.0.0.9", headers))
    end
  end)

  it("is from inside through a proxy that names a private client", function()
    assert.is_false(outsiders.sent("10.0.0.9", {
      ["x-forwarded-for"] = "10.0.0.1:5000, 192.168.0.2",
      forwarded = 'for="[::1]:80";by=203.0.113.7',
    }))
  end)
end)
