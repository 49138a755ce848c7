local streak = require("switchback.live.streak")

local function sent_at(...)
  local run = streak.new()
  for _, sent_ms in ipairs({ ... }) do
    streak.sent(run, sent_ms, -1)
  end
  return run
end

describe("a streak", function()
  it("is not ended by a slow answer to an older request", function()
    local run = sent_at(10, 20, 30)
    streak.failed(run, 20)
    streak.answered(run, 10)
    assert.equal(2, streak.summary(run).sent)
    assert.equal(1, streak.summary(run).failed)
  end)

  it("leaves out a timeout of a request that a newer one has overtaken", function()
    local run = sent_at(10, 20, 30)
    streak.answered(run, 20)
    streak.failed(run, 10)
    assert.equal(0, streak.summary(run).failed)
  end)

  it("sorts requests that workers report out of order", function()
    assert.equal(40, streak.summary(sent_at(50, 10, 40, 30, 20)).fourth_ms)
  end)

  it("stays small through a long outage, and still counts every request", function()
    local run = streak.new()
    for sent_ms = 1, 5000 do
      streak.sent(run, sent_ms, -1)
    end
    for sent_ms = 1, 5000 do
      streak.failed(run, sent_ms)
    end
    assert.is_true(#run.groups <= 64)
    assert.equal(5000, streak.summary(run).failed)
    assert.equal(1, run.groups[1].at_ms)
  end)

  it("keeps its failures when it gives up on open requests", function()
    local run = sent_at(10, 20, 30)
    streak.failed(run, 20)
    streak.abandon(run, 25)
    assert.equal(2, streak.summary(run).sent)
    assert.equal(1, streak.summary(run).failed)
  end)

  it("is witnessed only once peers have twice succeeded on newer requests", function()
    local run = sent_at(10, 20, 30, 40, 50)
    streak.sent(run, 60, 55)
    assert.is_nil(streak.witnessed(run, 6, 6))
    streak.sent(run, 70, 55)
    assert.is_nil(streak.witnessed(run, 7, 6))
    streak.sent(run, 80, 75)
    assert.same({ 30, 80 }, { streak.witnessed(run, 8, 6) })
  end)
end)
