local Facts = require("switchback.observe.facts")
local cjson = require("cjson")
local workers = require("workers")

describe("the survey's facts", function()
  it("reports at the next turn what another worker counted during a report", function()
    for seed = 1, 100 do
      math.randomseed(seed)
      local facts, last = Facts.new(workers.shared_dict()), nil
      local function report()
        last = facts:report(60) or last
      end
      workers.at_once(report, function()
        facts:add("fields", "POST /pay", "new")
      end)
      report()
      assert.same({ ["POST /pay\tnew\t\t"] = 1 }, cjson.decode(last).rows, "seed " .. seed)
    end
  end)
end)
