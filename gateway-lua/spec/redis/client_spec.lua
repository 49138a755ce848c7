describe("a write that one of two replicas confirms late", function()
  local OLD, NEW = "10.0.0.1", "10.0.0.2"

  --- Each view is what one of three Sentinels says after the write; the others are down.
  local function write_while_sentinels_say(...)
    local views = { ... }
    local link = {
      evalsha = function()
        return "written"
      end,
      wait = function(_, wanted, timeout_ms)
        return timeout_ms > 100 and wanted or 1
      end,
    }
    package.loaded["switchback.redis.connection"] = {
      open = function()
        return link
      end,
      release = function() end,
    }
    package.loaded["switchback.redis.sentinels"] = nil
    package.loaded["switchback.redis.client"] = nil
    local redis = { prefix = "", timeout_ms = 1000, sentinel = { nodes = { {}, {}, {} } } }
    local client = require("switchback.redis.client").new({ settings = { redis = redis } })
    client.scripts.claim = {}
    client.sentinels.primary = function()
      return { host = OLD, config_epoch = 1, replicas = 2 }
    end
    client.sentinels.ask_all = function()
      return views
    end
    return client:run("claim", {}, {
      replicas = function()
        return 2
      end,
    })
  end

  it("counts when too few Sentinels answer", function()
    assert.equal("written", write_while_sentinels_say({ host = OLD, config_epoch = 1 }))
  end)

  -- WAIT does not name the replicas: one that the Sentinels have yet to find may stand in for the promoted one.
  it("does not count once a failover has begun", function()
    for _, view in ipairs({
      { host = OLD, config_epoch = 1, failing_over = true },
      { host = NEW, config_epoch = 2 },
    }) do
      assert.same({ nil, "the primary is being replaced", true }, { write_while_sentinels_say(view) })
    end
  end)
end)
