local lanes = require("switchback.live.lanes")

describe("lanes", function()
  it("are shared by routes with the same path, and are few however many routes there are", function()
    local routes = { { path = "/pay" }, {}, { path = "/pay" } }
    for index = 1, 100 do
      routes[#routes + 1] = { path = "/shop/" .. index }
    end
    local by_path, names = lanes.of_routes(routes)
    assert.equal(8, #names)
    assert.are_not.equal(by_path["/pay"], by_path["/shop/1"])
    assert.is_nil(by_path["/shop/6"])
  end)

  it("take on another lane's pause only when it is the channel's own fault", function()
    local doubt = { lane = "reads", channel = "bank", every_lane = false }
    local fault = { lane = "reads", channel = "wechat", every_lane = true }
    assert.same(
      { reads = { bank = doubt, wechat = fault }, writes = { wechat = fault } },
      lanes.spread({ "reads", "writes" }, { doubt, fault })
    )
  end)
end)
