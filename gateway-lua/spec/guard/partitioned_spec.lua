-- The guard's real modules and scripts on three partitions, with a switch of request at every call to Redis.

local ClaimLog = require("switchback.guard.claim_log")
local Payments = require("payment.payments")
local clear = require("table.clear")
local lfs = require("lfs")
local shared_dict = require("shared_dict")
local without_timers = require("guard.without_timers")

local COUNT = 3
local MODULES = { "batches", "deferred", "attempts", "bindings", "partitioned" }

describe("the guard on a cluster", function()
  local real_ngx, folder, shards, guard, later = _G.ngx, nil, nil, nil, nil

  local now_s = 1700000000

  ---Names end in the number of their partition.
  local function partition_of(_, text)
    return tonumber(text:sub(-1))
  end

  local function client_of(shard)
    return {
      load = function() end,
      wait_for_check = function() end,
      run = function(_, script, arguments)
        local texts = {}
        for i, argument in ipairs(arguments) do
          texts[i] = tostring(argument)
        end
        local _ = coroutine.running() and coroutine.yield()
        if shard.is_down then
          return nil, "down", false
        end
        local reply = shard.redis:run(script, unpack(texts))
        _ = coroutine.running() and coroutine.yield()
        return reply
      end,
    }
  end

  local function recall(name)
    local all = { records = {}, retention_ms = Payments.RETENTION_MS }
    for _, shard in ipairs(shards) do
      for _, json in ipairs(shard:recall(name).records) do
        all.records[#all.records + 1] = json
      end
    end
    return all
  end

  local function nothing() end

  before_each(function()
    folder, shards, later = os.tmpname(), {}, {}
    assert(os.remove(folder) and lfs.mkdir(folder))
    local redis, logs = { partitions = {}, partition_of = partition_of, load = nothing }, {}
    for i = 1, COUNT do
      shards[i] = Payments.new()
      redis.partitions[i], logs[i] = client_of(shards[i]), ClaimLog.new(folder, i)
    end
    _G.ngx = {
      now = function()
        return now_s
      end,
      update_time = nothing,
      sleep = function(seconds)
        local until_s = now_s + seconds
        while coroutine.running() and now_s < until_s do
          coroutine.yield()
        end
        now_s = math.max(now_s, until_s)
      end,
      var = { request_id = "0123456789ab" },
      worker = { exiting = nothing },
      log = nothing,
    }
    for _, name in ipairs(MODULES) do
      package.loaded["switchback.guard." .. name] = nil
    end
    without_timers(later)
    local metrics = {
      counter = function()
        return { add = nothing }
      end,
    }
    local deps = { settings = { name = "one" }, redis = redis, dict = shared_dict(), metrics = metrics }
    guard = require("switchback.guard.partitioned").new(deps, logs, recall)
    for i = 1, COUNT do
      guard.partitions[i].keeper:round()
    end
  end)

  after_each(function()
    _G.ngx = real_ngx
    for _, name in ipairs(MODULES) do
      package.loaded["switchback.guard." .. name] = nil
    end
    for name in lfs.dir(folder) do
      os.remove(folder .. "/" .. name)
    end
    lfs.rmdir(folder)
  end)

  local function claim(key, order)
    local intent = { key = key, order = order, fingerprint = key .. " " .. tostring(order) }
    for _ = 1, 3 do
      local verdict, subject = guard:claim(intent, "alpha", Payments.TIMEOUT_MS)
      if verdict ~= "recall" then
        return verdict, subject
      end
      intent.recalled = recall(intent)
      intent.recalled.question = subject
    end
    return "unavailable"
  end

  local function finish(request)
    local _, verdict
    while coroutine.status(request) ~= "dead" do
      _, verdict = coroutine.resume(request)
    end
    return verdict
  end

  local function pay(key, order, status)
    local verdict, attempt = claim(key, order)
    assert.equal("claimed", verdict)
    guard:finish(attempt, { status = status, channel = "alpha" })
    return attempt
  end

  ---As the leader does, once the gateway has given back all that it has.
  local function check(number)
    local shard = shards[number]
    local check_of = shard:instance()
    if not check_of.check.passed_ms and (check_of.gateways.one or {}).has_given_back then
      shard:recover()
      shard.redis:call("HSET", "hc:pay:check", "unbound_ms", "0")
    end
  end

  local function recover(number)
    guard.partitions[number].keeper:round()
    check(number)
  end

  it("refuses a key for a second order, and leaves no trace of it there", function()
    pay("k1", "o2", "SUCCEEDED")

    local verdict, holder = claim("k1", "o3")

    assert.same({ "key_reused", "o2" }, { verdict, holder.order })
    assert.same({}, shards[3]:changes())
    assert.equal("key_reused", (claim("k1", nil)))
    assert.equal("claimed", (claim("other1", "o3")))
    assert.equal("o2", guard:lookup({ key = "k1" }).record.order)
  end)

  it("lets a released key take another order, which learns where the key has been", function()
    pay("k1", "o2", "RELEASED")

    local verdict, attempt = claim("k1", "o3")

    assert.equal("claimed", verdict)
    assert.same({ alpha = true }, shards[3]:record(attempt.id).key_was_on)
  end)

  it("does not move that attempt once the key's earlier one is reported paid", function()
    local earlier = pay("k1", "o2", "RELEASED")
    local _, attempt = claim("k1", "o3")
    assert.is_true(guard:pin(attempt, "beta"))

    shards[2]:observe("callback", "SUCCEEDED", { attempt = earlier.id })

    assert.is_false(guard:pin(attempt, "gamma"))
  end)

  it("claims nothing while the key's shard is down", function()
    shards[1].is_down = true

    assert.equal("unavailable", (claim("k1", "o2")))

    assert.same({}, shards[2]:changes())
    assert.equal("claimed", (claim("k3", "o2")))
  end)

  it("aborts a claim that was slow, if its key has meanwhile taken another order", function()
    local slow = coroutine.create(claim)
    -- Up to the reply of its binding.
    coroutine.resume(slow, "k1", "o2")
    coroutine.resume(slow)
    pay("k1", "o3", "SUCCEEDED")

    assert.equal("key_reused", finish(slow))
    assert.equal("claimed", (claim("other1", "o2")))
  end)

  it("lets a rival wait for a claim that is still on its way", function()
    local first, rival = coroutine.create(claim), coroutine.create(claim)
    coroutine.resume(first, "k1", "o2")
    coroutine.resume(first)
    for _ = 1, 50 do
      coroutine.resume(rival, "k1", "o3")
    end

    assert.equal("claimed", finish(first))
    now_s = now_s + 1
    assert.equal("key_reused", finish(rival))
  end)

  it("gives a lost binding back from the claim log of another partition", function()
    pay("k1", "o2", "SUCCEEDED")

    shards[1]:lose_redis()
    recover(1)

    assert.equal("key_reused", (claim("k1", "o3")))
  end)

  it("asks the journal about a key while its partition's bindings are refilled", function()
    pay("k1", "o2", "SUCCEEDED")
    shards[2]:drain()
    for _ = 1, 3 do
      guard.partitions[2].keeper:round()
    end
    assert.is_nil(io.open(folder .. "/claims-2.closed") or io.open(folder .. "/claims-2.open"))

    shards[1]:lose_redis()
    recover(1)

    assert.equal("key_reused", (claim("k1", "o3")))
  end)

  it("does not send on a binding that the gateway's log was given back without", function()
    local old = shards[1].redis
    shards[1]:lose_redis()
    recover(1)
    -- The old primary still answers this worker.
    shards[1].redis = old

    assert.equal("unavailable", (claim("k1", "o2")))
  end)

  it("never sends a key with two orders, nor an order twice, whatever interleaves or is lost", function()
    local sent_in_all, refused_in_all = 0, 0
    for seed = 1, 150 do
      math.randomseed(seed)
      local holders, tasks = {}, {}
      local function customer()
        local key = ("s%d-k%d"):format(seed, math.random(COUNT))
        local order = math.random(6) > 1 and ("s%d-o%d-%d"):format(seed, math.random(2), math.random(COUNT))
          or nil
        local verdict, attempt = claim(key, order)
        refused_in_all = refused_in_all + (verdict == "key_reused" and 1 or 0)
        if verdict == "claimed" then
          assert(not holders[key] and not holders[order or key], "sent twice with seed " .. seed)
          holders[key], holders[order or key], sent_in_all = true, true, sent_in_all + 1
          coroutine.yield()
          local is_released = math.random(2) == 1
          if is_released then
            holders[key], holders[order or key] = nil, nil
          end
          guard:finish(attempt, { status = is_released and "RELEASED" or "SUCCEEDED", channel = "alpha" })
        end
      end
      local function loss()
        local number = math.random(COUNT)
        shards[number]:lose_redis()
        recover(number)
      end
      for i = 1, 12 do
        tasks[i] = { run = coroutine.create(i == 1 and loss or customer), from = math.random(60) }
      end
      for step = 1, math.huge do
        local at = math.random(#tasks)
        -- With most seeds, some claims are quick and some are not.
        now_s = now_s + (seed % 4 + 1) * 0.003
        if step >= tasks[at].from then
          assert(coroutine.resume(tasks[at].run))
          local _ = coroutine.status(tasks[at].run) == "dead" and table.remove(tasks, at)
        end
        if not tasks[1] then
          break
        end
      end
      for _, write in ipairs(later) do
        write()
      end
      clear(later)
      -- The next seed starts with short logs.
      for number = 1, COUNT do
        recover(number)
        shards[number]:drain()
        for _ = 1, 3 do
          recover(number)
        end
      end
    end
    assert.is_true(sent_in_all > 100 and refused_in_all > 100)
  end)
end)

describe("in a cluster", function()
  local Bindings = dofile("lib/switchback/guard/bindings.lua")

  ---CRC-32, which nginx has built in.
  local function crc32(text)
    local crc = -1
    for at = 1, #text do
      crc = bit.bxor(crc, text:byte(at))
      for _ = 1, 8 do
        crc = bit.bxor(bit.rshift(crc, 1), bit.band(0xEDB88320, -bit.band(crc, 1)))
      end
    end
    return bit.bnot(crc) % 2 ^ 32
  end

  for _, case in ipairs(require("cases")("partitions")) do
    it(case.name, function()
      local env = setmetatable({ require = function() end, ngx = { crc32_long = crc32 } }, { __index = _G })
      local Client = setfenv(assert(loadfile("lib/switchback/redis/client.lua")), env)()
      local redis = { partitions = { ("."):rep(24):byte(1, -1) } }

      assert.equal(case.partition, Client.partition_of(redis, case.record.order or case.record.key))
      assert.same(case.names, Bindings.names_of(case.record))
    end)
  end
end)
