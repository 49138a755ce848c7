local RateLimit = require("switchback.choice.rate_limit")
local shared_dict = require("shared_dict")
local workers = require("workers")

local SEEDS = 100

describe("a channel's max_rate", function()
  local function new_limit(dict, requests)
    return RateLimit.new(dict, "bank", { requests = requests, period_s = 1 })
  end

  for requests, expected in pairs({ [1] = 1, [3] = 3, [5] = 5, [1000] = 5 }) do
    it(("of %d admits %d of five workers that come at once"):format(requests, expected), function()
      for seed = 1, SEEDS do
        math.randomseed(seed)
        local limit, admitted = new_limit(workers.shared_dict(), requests), 0
        local function pay()
          if limit:has_room() and limit:take() then
            admitted = admitted + 1
          end
        end
        workers.at_once(pay, pay, pay, pay, pay)
        assert.equal(expected, admitted, "seed " .. seed)
        assert.equal(requests > expected, limit:has_room(), "seed " .. seed)
      end
    end)
  end

  it("admits one more for each request that is a period old", function()
    local dict, lives = shared_dict(), {}
    local add = dict.add
    function dict.add(_, key, value)
      local is_added, err = add(dict, key, value)
      lives[#lives + 1] = is_added and key or nil
      return is_added, err
    end
    local limit = new_limit(dict, 3)
    assert.same({ true, true, true, false }, { limit:take(), limit:take(), limit:take(), limit:take() })
    for oldest = 1, 7 do
      dict:delete(lives[oldest])
      assert.same({ true, false }, { limit:take(), limit:take() })
    end
  end)
end)
