-- The clock, the dice and the Redis that all actors share. Each actor is a coroutine.

local FakeRedis = require("payment.fake_redis")
local cjson = require("cjson")

local World = { TIMEOUT_MS = 5000, GRACE_MS = 3000, QR_LIFE_MS = 15000 }
World.__index = World

local FAULTS_MS = 60 * 1000
local GIVE_UP_MS = 3600 * 1000

World.sleep = coroutine.yield

function World.new(seed)
  local self = setmetatable({
    state = seed * 7919 % 2147483646 + 1,
    now_ms = 1700000000000,
    queue = {},
    -- How many actors the run still waits for.
    busy = 0,
    seen = {},
    -- How often Redis has lost what the journal may lack.
    losses = 0,
  }, World)
  self.calm_from_ms = self.now_ms + FAULTS_MS
  self.redis = FakeRedis.new(self)
  self.redis.policy = self:pick({ "noeviction", "volatile-lru", "volatile-lru", "allkeys-lru" })
  self.retention_ms = self:pick({ 300, 3000, 20000 })
  self.can_ask = self:chance(65)
  self.channels_err = self:chance(30)
  return self
end

--- From 1 to n. Its own generator, so that no other spec and no version of LuaJIT changes a run.
function World:random(n)
  self.state = self.state * 48271 % 2147483647
  return self.state % n + 1
end

function World:chance(percent)
  return self:random(100) <= percent
end

function World:pick(list)
  return list[self:random(#list)]
end

function World:is_calm()
  return self.now_ms >= self.calm_from_ms
end

function World:fault(percent)
  return not self:is_calm() and self:chance(percent)
end

--- Between two steps of one actor: a moment, or now and then long enough for anything to happen.
function World:lag(percent, longest_ms)
  World.sleep(self:random(self:fault(percent) and longest_ms or 5))
end

function World:count(event)
  self.seen[event] = (self.seen[event] or 0) + 1
end

--- For the scripts that take one JSON object and answer with another.
function World:run(script, argument)
  return cjson.decode(self.redis:run(script, cjson.encode(argument)))
end

--- The queue has the next to wake at its end.
function World:schedule(actor, delay_ms)
  local queue, at_ms = self.queue, self.now_ms + delay_ms
  local place = #queue
  while place > 0 and queue[place].at_ms <= at_ms do
    queue[place + 1], place = queue[place], place - 1
  end
  actor.at_ms, queue[place + 1] = at_ms, actor
end

function World:spawn(delay_ms, action, ...)
  local thread = coroutine.create(function(...)
    World.sleep()
    action(...)
  end)
  coroutine.resume(thread, ...)
  self.busy = self.busy + 1
  self:schedule({ thread = thread }, delay_ms)
end

--- For an actor that never ends, and so is not waited for.
function World:forever(longest_pause_ms, step, subject)
  self:spawn(0, function()
    while true do
      step(subject)
      World.sleep(self:random(longest_pause_ms))
    end
  end)
  self.busy = self.busy - 1
end

---@param unfinished fun(): string? what the run must still wait for, besides its actors
function World:play(unfinished)
  while self.busy > 0 or unfinished() do
    local actor = table.remove(self.queue)
    self.now_ms = actor.at_ms
    if self.now_ms > self.calm_from_ms + GIVE_UP_MS then
      error((unfinished() or "a customer or some news") .. " still waits an hour after the last fault", 0)
    end
    local ok, delay_ms = coroutine.resume(actor.thread)
    if not ok then
      error(debug.traceback(actor.thread, delay_ms), 0)
    elseif delay_ms then
      self:schedule(actor, delay_ms)
    else
      self.busy = self.busy - 1
    end
  end
end

return World
