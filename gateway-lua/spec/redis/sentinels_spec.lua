local cases = require("cases")

local function sentinels_that_say(answers)
  package.loaded["switchback.redis.connection"] = {
    open = function(_, node)
      return {
        sentinel = function()
          return setmetatable({ ["num-slaves"] = "2" }, { __index = answers[node.place] })
        end,
        array_to_hash = function(_, reply)
          return reply
        end,
      }
    end,
    release = function() end,
  }
  package.loaded["switchback.redis.sentinels"] = nil
  local nodes = {}
  for place in ipairs(answers) do
    nodes[place] = { place = place }
  end
  local sentinels = require("switchback.redis.sentinels").new({ nodes = nodes })
  sentinels.following = true
  return sentinels
end

describe("among Sentinels, whichever is asked first,", function()
  for _, case in ipairs(cases("sentinels")) do
    it(case.name, function()
      for _ in ipairs(case.answers) do
        table.insert(case.answers, table.remove(case.answers, 1))

        local primary = sentinels_that_say(case.answers):primary()

        assert.equal(case.primary, primary.host .. ":" .. primary.port)
      end
    end)
  end
end)

describe("a primary", function()
  local function answer(flags)
    return { ip = "10.0.0.1", port = "6379", ["config-epoch"] = "1", flags = flags }
  end

  it("that was held to be down before a write is doubted after it, and trusted for the next", function()
    local answers = { answer("s_down,o_down,master") }
    local sentinels = sentinels_that_say(answers)
    local primary = sentinels:primary()
    answers[1] = answer("master")

    assert.equal("the primary is being replaced", sentinels:doubt(primary))
    assert.is_nil(sentinels:doubt(sentinels:primary()))
  end)
end)
