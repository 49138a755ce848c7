local cjson = require("cjson")

describe("an answer that Redis cannot take yet", function()
  -- Without the modules that it requires, which need nginx.
  local Attempts =
    setfenv(assert(loadfile("lib/switchback/guard/attempts.lua")), { require = function() end })()

  for is_unkept, expected in pairs({ [true] = { "claim" }, [false] = {} }) do
    it("gives back its claim once, if the claim log lacks it: " .. tostring(is_unkept), function()
      local given, attempt = {}, { record = "claim", is_unkept = is_unkept or nil }
      local attempts = { observe = function() end, keeper = { last_given = function() end } }
      function attempts.keeper.give_back(_, record)
        given[#given + 1] = record
        return true
      end

      for _ = 1, 2 do
        assert.is_nil(Attempts.report(attempts, attempt, "{}"))
      end

      assert.same(expected, given)
      assert.equal(is_unkept or nil, attempt.is_unkept, "for Redis may lose it again")
    end)
  end

  for _, case in ipairs({
    { "is dropped if its attempt is gone although the log has been given back", "new", nil, 0 },
    { "gives back its claim if that is gone, and the log has yet to be given back", "old", nil, 1 },
    { "gives back its claim if that is gone, and the log never had it", "new", true, 1 },
  }) do
    local name, last_given, is_unkept, expected = case[1], case[2], case[3], case[4]

    it(name, function()
      local given, attempts = 0, { keeper = {} }
      function attempts.observe()
        return { result = "missing", check = "new" }
      end
      function attempts.keeper.last_given()
        return last_given
      end
      function attempts.keeper.give_back()
        given = given + 1
        return true
      end

      local reply =
        Attempts.report(attempts, { record = "claim", check = "old", is_unkept = is_unkept }, "{}")

      assert.same({ expected, expected == 0 }, { given, reply ~= nil })
    end)
  end
end)

describe("a batch of observations", function()
  local PAID, OPEN = '{"attempt":"a","state":"SUCCEEDED"}', '{"attempt":"c","detail":"x,\\"record\\":"}'
  local real_batches, kept, observe_all

  before_each(function()
    real_batches, kept = package.loaded["switchback.guard.batches"], nil
    package.loaded["switchback.guard.batches"] = {
      new = function(send)
        return { send = send }
      end,
    }
    local Attempts = dofile("lib/switchback/guard/attempts.lua")
    function observe_all(lines)
      local redis = { load = function() end }
      function redis.run()
        return table.concat(lines, "\n")
      end
      local keeper = {
        keep = function(_, records)
          kept = records
        end,
      }
      local calls = {}
      for i = 1, #lines do
        calls[i] = { "{}", "" }
      end
      local metrics = { counter = function() end }
      return Attempts.new({ redis = redis, metrics = metrics }, keeper).observations.send(calls)
    end
  end)

  after_each(function()
    package.loaded["switchback.guard.batches"] = real_batches
  end)

  it("gives each its own record or none, and keeps those records", function()
    local replies = observe_all({
      '{"result":"missing","check":"7"}',
      '{"result":"applied","entry":"1-0","record":' .. PAID .. "}",
      '{"result":"unverified"}',
      '{"result":"ignored","reason":' .. cjson.encode('a,"record":\n') .. ',"record":' .. OPEN .. "}",
    })

    assert.same(
      { { result = "missing", check = "7" }, { record = PAID }, { result = "unverified" }, { record = OPEN } },
      replies
    )
    assert.same({ PAID, OPEN }, kept)
  end)
end)
