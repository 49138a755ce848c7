local Deferred = require("switchback.guard.deferred")

describe("deferred writes", function()
  local now_s, timers, counts, deferred
  local real_ngx = _G.ngx

  local function run_timer(exiting)
    table.remove(timers, 1)(exiting)
  end

  local function succeeding()
    return true
  end

  local function failing()
    return false
  end

  before_each(function()
    now_s, timers, counts = 0, {}, { queued = 0, written = 0, dropped = 0 }
    _G.ngx = {
      now = function()
        return now_s
      end,
      timer = {
        at = function(_, callback)
          timers[#timers + 1] = callback
          return true
        end,
      },
    }
    deferred = Deferred.new(function(result)
      counts[result] = counts[result] + 1
    end)
  end)

  after_each(function()
    _G.ngx = real_ngx
  end)

  it("are not held up by one that always fails, which is dropped in the end", function()
    deferred:add(failing)
    deferred:add(succeeding)
    run_timer()
    run_timer()
    assert.same({ queued = 2, written = 1, dropped = 0 }, counts)

    now_s = 601
    run_timer()
    assert.equal(1, counts.dropped)
    assert.same({}, timers)
  end)

  it("are bounded, and share one timer", function()
    for _ = 1, 10001 do
      deferred:add(failing)
    end
    assert.same({ queued = 10000, written = 0, dropped = 1 }, counts)
    assert.equal(1, #timers)
  end)

  it("get a last try when the worker exits, and do not keep it alive", function()
    deferred:add(succeeding)
    deferred:add(failing)
    run_timer(true)
    assert.equal(1, counts.written)
    assert.same({}, timers)
  end)
end)
