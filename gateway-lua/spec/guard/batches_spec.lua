describe("batches", function()
  local semaphores, sent, batches

  local function submit(call)
    local caller = coroutine.wrap(function()
      local batch, place = batches:submit(call)
      return batch.reply and batch.reply[place] or batch.err
    end)
    caller()
    return caller
  end

  before_each(function()
    semaphores, sent = setmetatable({}, { __mode = "v" }), {}
    local Semaphore = { post = function() end }
    -- Like compiled code, a waiter keeps no hold on its semaphore.
    function Semaphore.wait()
      return coroutine.yield()
    end
    package.loaded["ngx.semaphore"] = {
      new = function()
        local semaphore = setmetatable({}, { __index = Semaphore })
        table.insert(semaphores, semaphore)
        return semaphore
      end,
    }
    package.loaded["switchback.guard.batches"] = nil
    batches = require("switchback.guard.batches").new(function(calls)
      table.insert(sent, table.concat(calls))
      return coroutine.yield()
    end)
  end)

  it("take the calls that come while one is under way, and give each its own reply", function()
    local a, b, c = submit("a"), submit("b"), submit("c")
    assert.same({ "a" }, sent)

    assert.equal("A", a({ "A" }))
    b()
    assert.same({ "a", "bc" }, sent)
    assert.equal("B", b({ "B", "C" }))
    assert.equal("C", c())
  end)

  it("keep the semaphore that they wait on after its own batch has gone", function()
    local a, b = submit("a"), submit("b")
    a({ "A" })

    collectgarbage()

    assert.is_table(semaphores[1])
    b()
    assert.equal("timeout", b(nil, "timeout"))
  end)
end)
