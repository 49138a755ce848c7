-- What befalls Redis, however far behind the journal is.

local FakeRedis = require("payment.fake_redis")
local World = require("payment.simulation.world")

local faults = {}

local function replace(world, redis, event)
  redis.policy = world.redis.policy
  world.redis, world.losses = redis, world.losses + 1
  world:count(event)
end

function faults.lose_data(world)
  World.sleep(world:random(40000))
  while not world:is_calm() do
    if world:chance(40) then
      replace(world, FakeRedis.new(world), "Redis lost its disk")
    else
      local replica = world.redis:copy()
      World.sleep(world:random(3000))
      replace(world, replica, "Redis failed over")
    end
    World.sleep(world:random(world:pick({ 5000, 60000, 60000 })))
  end
end

local function evict_volatile(world)
  local redis, keys = world.redis, {}
  for key in pairs(redis.expires_ms) do
    keys[#keys + 1] = redis:find(key) and key
  end
  table.sort(keys)
  local percent = world:pick({ 10, 50, 100 })
  for _, key in ipairs(keys) do
    if world:chance(percent) then
      redis:evict(key)
      world:count("evicted with a TTL")
    end
  end
end

local function evict_any(world)
  local percent = world:pick({ 2, 20, 60 })
  for _, key in ipairs(world.redis:keys()) do
    if world:chance(percent) then
      world.redis:evict(key)
      world:count("evicted whatever its TTL")
    end
  end
  world.losses = world.losses + 1
end

function faults.evict(world)
  local policy = world.redis.policy
  while policy ~= "noeviction" and not world:is_calm() do
    if policy == "allkeys-lru" then
      World.sleep(world:random(30000))
      evict_any(world)
    else
      World.sleep(world:random(2000))
      evict_volatile(world)
    end
  end
end

return faults
