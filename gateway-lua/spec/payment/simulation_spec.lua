local simulate = require("payment.simulation")

-- SEEDS=1-5000 searches further, and SEEDS=17 replays one run.
local first, last = (os.getenv("SEEDS") or "1-60"):match("^(%d+)%-?(%d*)$")
first, last = tonumber(first), tonumber(last) or tonumber(first)

describe("with retries, lost answers, late news and a Redis that loses data,", function()
  for from = first, last, 20 do
    local to = math.min(from + 19, last)

    it(("every order is charged once and the journal agrees (seeds %d to %d)"):format(from, to), function()
      for seed = from, to do
        local ok, breach = pcall(simulate, seed)

        assert.is_true(ok, ("seed %d: %s"):format(seed, breach))
      end
    end)
  end

  it("a seed replays its run", function()
    assert.same(simulate(1), simulate(1))
  end)

  it("the runs meet every hazard that they are meant to", function()
    local seen = {}
    for seed = 1, 20 do
      for event in pairs(simulate(seed)) do
        seen[event] = true
      end
    end

    for _, event in ipairs({
      "claim repeat",
      "claim order_locked",
      "claim aborted",
      "claim unverified",
      "pinned",
      "gateway died",
      "lease ended",
      "abort RELEASED applied",
      "answer UNKNOWN ignored",
      "callback SUCCEEDED applied",
      "report FAILED ignored",
      "query SUCCEEDED applied",
      "query NOT_FOUND ignored",
      "close NOT_FOUND ignored",
      "close NOT_FOUND applied",
      "close CANCELLED applied",
      "Redis lost",
      "Redis failed over",
      "restored",
    }) do
      assert.is_true(seen[event], event)
    end
  end)
end)
