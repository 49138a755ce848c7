local transitions = require("switchback.guard.transitions")

local DEADLINE_MS, GRACE_MS, LONG_AFTER_MS = 5000, 3000, 60000

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local function merged(defaults, given)
  for name, value in pairs(given or {}) do
    defaults[name] = value
  end
  return defaults
end

local function attempt(state, fields)
  local record = {
    attempt = "a1",
    state = state,
    channel = "alpha",
    amount = "100",
    currency = "CNY",
    deadline_ms = DEADLINE_MS,
  }
  return merged(record, fields)
end

--- The decision in a word: the next state or the conflict, or else the result.
local function decide(record, source, status, fields, now_ms)
  local observation = merged({ source = source, status = status, grace_ms = GRACE_MS, age_ms = 0 }, fields)
  local decision = transitions.decide(record, observation, now_ms or LONG_AFTER_MS)
  assert.equal(decision.conflict ~= nil, decision.result == "conflict")
  assert.equal((decision.state or decision.closes_conflict or false) ~= false, decision.result == "applied")
  return decision.state or decision.conflict or decision.result, decision.closes_conflict or false
end

local STATUSES = words("UNKNOWN PENDING SUCCEEDED FAILED CANCELLED RELEASED NOT_FOUND")
local SOURCES = words("answer abort callback report statement query close operator")
local SIGNS = { ["-"] = "ignored", ["="] = "unchanged", ["!"] = "late_success" }

-- What each status does: the next state, "=" for nothing new, "-" for ignored, "!" for a conflict.
local MOVES = [[
                       UNKNOWN  PENDING  SUCCEEDED  FAILED  CANCELLED  RELEASED  NOT_FOUND
  IN_FLIGHT answer     UNKNOWN  PENDING  SUCCEEDED  FAILED  CANCELLED  RELEASED  -
  IN_FLIGHT abort      -        -        -          -       -          RELEASED  -
  IN_FLIGHT callback   -        PENDING  SUCCEEDED  FAILED  CANCELLED  -         -
  IN_FLIGHT report     -        -        SUCCEEDED  -       -          -         -
  IN_FLIGHT statement  -        -        SUCCEEDED  -       -          -         -
  IN_FLIGHT query      -        -        -          -       -          -         -
  IN_FLIGHT close      -        -        -          -       -          -         -
  IN_FLIGHT operator   -        -        SUCCEEDED  -       -          -         -
  UNKNOWN   answer     =        PENDING  SUCCEEDED  FAILED  CANCELLED  RELEASED  -
  UNKNOWN   abort      =        -        -          -       -          RELEASED  -
  UNKNOWN   callback   =        PENDING  SUCCEEDED  FAILED  CANCELLED  -         -
  UNKNOWN   report     =        PENDING  SUCCEEDED  FAILED  CANCELLED  -         -
  UNKNOWN   statement  =        PENDING  SUCCEEDED  FAILED  CANCELLED  -         -
  UNKNOWN   query      =        PENDING  SUCCEEDED  FAILED  CANCELLED  -         RELEASED
  UNKNOWN   close      =        PENDING  SUCCEEDED  FAILED  RELEASED   -         RELEASED
  UNKNOWN   operator   =        PENDING  SUCCEEDED  FAILED  CANCELLED  RELEASED  -
  PENDING   answer     -        =        -          -       -          -         -
  PENDING   abort      -        =        -          -       -          -         -
  PENDING   callback   -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  PENDING   report     -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  PENDING   statement  -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  PENDING   query      -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  PENDING   close      -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  PENDING   operator   -        =        SUCCEEDED  FAILED  CANCELLED  -         -
  SUCCEEDED anyone     -        -        =          -       -          -         -
  FAILED    anyone     -        -        !          =       -          -         -
  CANCELLED anyone     -        -        !          -       =          -         -
  RELEASED  anyone     -        -        !          -       -          =         -
]]

describe("a payment", function()
  for line in MOVES:gmatch("\n([^\n]+)") do
    local row = words(line)
    local state, who = row[1], row[2]

    it(("that is %s moves as the table says on news from %s"):format(state, who), function()
      for _, source in ipairs(who == "anyone" and SOURCES or { who }) do
        local expected, decided = {}, {}
        for column, status in ipairs(STATUSES) do
          expected[status] = SIGNS[row[column + 2]] or row[column + 2]
          decided[status] = decide(attempt(state), source, status)
        end
        assert.same(expected, decided, source)
      end
    end)
  end

  for _, case in ipairs({
    -- state, conflict, holds its order, may leave Redis
    { "IN_FLIGHT", "no", true, false },
    { "UNKNOWN", "no", true, true },
    { "PENDING", "no", true, true },
    { "PENDING", "an open", true, false },
    { "SUCCEEDED", "no", true, true },
    { "SUCCEEDED", "an open", true, false },
    { "FAILED", "no", false, true },
    { "FAILED", "an open", true, false },
    { "FAILED", "a closed", false, true },
    { "CANCELLED", "no", false, true },
    { "RELEASED", "no", false, true },
    { "RELEASED", "an open", true, false },
  }) do
    local state, conflict, holds, leaves = unpack(case)
    local name = "that is %s with %s conflict %s its order and %s leave Redis"

    it(name:format(state, conflict, holds and "holds" or "frees", leaves and "may" or "may not"), function()
      local record = attempt(state, {
        conflict = conflict ~= "no" and "late_success" or nil,
        conflict_closed_ms = conflict == "a closed" and 1 or nil,
      })

      assert.same({ holds, leaves }, { transitions.holds_order(record), transitions.may_leave(record) })
    end)
  end
end)

describe("NOT_FOUND", function()
  local over_ms = DEADLINE_MS + GRACE_MS

  for _, case in ipairs({
    { "proves nothing before the deadline", DEADLINE_MS - 1, 0, "ignored" },
    { "proves nothing in the last millisecond of the grace", over_ms - 1, 0, "ignored" },
    { "releases once the grace has passed", over_ms, 0, "RELEASED" },
    { "proves nothing if asked within the grace, however late it comes", over_ms + 9000, 9001, "ignored" },
    { "releases if asked after the grace, however late it comes", over_ms + 9000, 9000, "RELEASED" },
  }) do
    local name, now_ms, age_ms, expected = unpack(case)

    it(name, function()
      for _, source in ipairs({ "query", "close" }) do
        assert.equal(expected, (decide(attempt("UNKNOWN"), source, "NOT_FOUND", { age_ms = age_ms }, now_ms)))
      end
    end)
  end
end)

describe("after an earlier attempt went to alpha,", function()
  local EARLY_MS, OVER_MS = DEADLINE_MS + GRACE_MS - 1, DEADLINE_MS + GRACE_MS

  local function retry(state, fields)
    return attempt(state, merged({ order_was_on = { alpha = true }, updated_ms = 100 }, fields))
  end

  local function unasked(record, source, status, names)
    local decision =
      transitions.decide(record, merged({ source = source, status = status }, names), LONG_AFTER_MS)
    return decision.state or decision.result
  end

  it(
    "no news by order but a success moves the retry there, unless it was asked for after the grace",
    function()
      for _, state in ipairs(words("IN_FLIGHT UNKNOWN PENDING")) do
        for _, status in ipairs(words("PENDING FAILED CANCELLED NOT_FOUND")) do
          local expected = status == state and "unchanged" or "ignored"
          for _, source in ipairs(words("callback report statement")) do
            assert.equal(expected, unasked(retry(state), source, status), source .. status)
          end
          assert.equal(expected, (decide(retry(state), "query", status, {}, EARLY_MS)), status)
          assert.equal(expected, (decide(retry(state), "query", status, { age_ms = 1 }, OVER_MS)), status)
          assert.equal(
            (decide(attempt(state), "query", status, {}, OVER_MS)),
            (decide(retry(state), "query", status, {}, OVER_MS))
          )
        end
        assert.equal("SUCCEEDED", unasked(retry(state), "callback", "SUCCEEDED"))
      end
    end
  )

  for _, case in ipairs({
    { "of a PENDING retry counts at once", "PENDING", "CANCELLED", 0, "CANCELLED" },
    { "that left before the retry was PENDING does not", "PENDING", "CANCELLED", EARLY_MS - 99, "ignored" },
    { "that is answered with a failure does not", "PENDING", "FAILED", 0, "ignored" },
    { "of an UNKNOWN retry, which may yet land, does not", "UNKNOWN", "CANCELLED", 0, "ignored" },
  }) do
    local name, state, status, age_ms, expected = unpack(case)

    it("a close " .. name, function()
      assert.equal(expected, (decide(retry(state), "close", status, { age_ms = age_ms }, EARLY_MS)))
    end)
  end

  it("news by key counts, unless that key went there too", function()
    local same_key = { key_was_on = { alpha = true } }

    assert.equal("FAILED", unasked(retry("UNKNOWN"), "report", "FAILED", { key = "k2" }))
    assert.equal("FAILED", (decide(retry("UNKNOWN"), "query", "FAILED", { by_key = true }, EARLY_MS)))
    assert.equal("ignored", unasked(retry("UNKNOWN", same_key), "report", "FAILED", { key = "k1" }))
    assert.equal(
      "ignored",
      (decide(retry("UNKNOWN", same_key), "query", "FAILED", { by_key = true }, EARLY_MS))
    )
  end)

  it("news of a retry on another channel counts, if it is surely of that channel", function()
    local elsewhere = retry("UNKNOWN", { channel = "beta" })

    assert.equal("FAILED", unasked(elsewhere, "callback", "FAILED"))
    assert.equal("FAILED", (decide(elsewhere, "query", "FAILED", {}, EARLY_MS)))
    assert.equal("ignored", (decide(elsewhere, "query", "FAILED", { of_any_channel = true }, EARLY_MS)))
    assert.equal(
      "FAILED",
      (decide(attempt("UNKNOWN"), "query", "FAILED", { of_any_channel = true }, EARLY_MS))
    )
  end)

  it("the retry's own answer and an operator count", function()
    assert.equal("FAILED", unasked(retry("IN_FLIGHT"), "answer", "FAILED"))
    assert.equal("RELEASED", unasked(retry("UNKNOWN"), "operator", "RELEASED"))
  end)
end)

describe("a success", function()
  local MISMATCHED = { conflict = "amount_mismatch" }
  local REFUNDED = { conflict = "late_success", conflict_closed_ms = 1 }

  for _, case in ipairs({
    { "for the same amount settles", attempt("PENDING"), { amount = "100", currency = "cny" }, "SUCCEEDED" },
    { "for another amount is a conflict", attempt("PENDING"), { amount = "99" }, "amount_mismatch" },
    {
      "under another code of its currency settles",
      attempt("PENDING"),
      { currency = "156", currency_spellings = { ["156"] = true, CNY = true } },
      "SUCCEEDED",
    },
    {
      "under the number of another currency is a conflict",
      attempt("PENDING"),
      { currency = "392", currency_spellings = { ["392"] = true, JPY = true } },
      "amount_mismatch",
    },
    { "in another currency is a conflict", attempt("PENDING"), { currency = "USD" }, "amount_mismatch" },
    {
      "for another amount is a conflict when paid too",
      attempt("SUCCEEDED"),
      { amount = "99" },
      "amount_mismatch",
    },
    {
      "for any amount settles if the claim named none",
      { attempt = "a1", state = "PENDING" },
      { amount = "99" },
      "SUCCEEDED",
    },
    {
      "for the wrong amount opens one conflict",
      attempt("PENDING", MISMATCHED),
      { amount = "99" },
      "unchanged",
    },
    { "without an amount does not outweigh a wrong one", attempt("PENDING", MISMATCHED), {}, "ignored" },
    {
      "for the right amount settles after a wrong one",
      attempt("PENDING", MISMATCHED),
      { amount = "100" },
      "SUCCEEDED",
    },
    { "that is late opens one conflict", attempt("FAILED", { conflict = "late_success" }), {}, "unchanged" },
    { "that was refunded does not open its conflict again", attempt("FAILED", REFUNDED), {}, "unchanged" },
  }) do
    local name, record, paid, expected = unpack(case)

    it(name, function()
      assert.same({ expected, false }, { decide(record, "callback", "SUCCEEDED", paid) })
    end)
  end
end)

describe("an operator", function()
  for _, case in ipairs({
    -- state, conflict, the operator's word, the decision ("applied" keeps the state), closes the conflict
    { "FAILED", "late_success", "SUCCEEDED", "SUCCEEDED", true },
    { "FAILED", "late_success", "CANCELLED", "applied", true },
    { "RELEASED", "late_success", "FAILED", "applied", true },
    { "FAILED", "late_success", "PENDING", "ignored", false },
    { "FAILED", "late_success", "UNKNOWN", "ignored", false },
    { "SUCCEEDED", "never_seen", "SUCCEEDED", "SUCCEEDED", true },
    { "SUCCEEDED", "never_seen", "CANCELLED", "RELEASED", true },
    { "SUCCEEDED", "amount_mismatch", "SUCCEEDED", "SUCCEEDED", true },
    { "SUCCEEDED", "amount_mismatch", "CANCELLED", "CANCELLED", true },
    { "SUCCEEDED", "amount_mismatch", "FAILED", "FAILED", true },
    { "PENDING", "amount_mismatch", "SUCCEEDED", "SUCCEEDED", true },
    { "PENDING", "amount_mismatch", "CANCELLED", "CANCELLED", true },
    { "PENDING", "amount_mismatch", "RELEASED", "ignored", false },
    { "IN_FLIGHT", "amount_mismatch", "FAILED", "ignored", false },
  }) do
    local state, conflict, status, expected, closes = unpack(case)
    local name = "who says %s %s the %s of a payment that is %s"

    it(name:format(status, closes and "closes" or "leaves open", conflict, state), function()
      local record =
        attempt(state, { conflict = conflict, attempt = conflict == "never_seen" and "unseen-1" or nil })

      assert.same({ expected, closes }, { decide(record, "operator", status) })
    end)
  end

  it("alone closes a conflict", function()
    for _, source in ipairs(words("answer abort callback report statement query close")) do
      local record = attempt("FAILED", { conflict = "late_success" })

      assert.same({ "ignored", false }, { decide(record, source, "CANCELLED") }, source)
    end
  end)
end)

describe("the failure of a refund that has succeeded", function()
  local function fails(source, reference)
    local refund = attempt("SUCCEEDED", { kind = "refund", channel_reference = "re_1" })
    return (decide(refund, source, "FAILED", { channel_reference = "re_1", reference = reference }))
  end

  it("is a conflict if the provider tells of it by its own number", function()
    assert.equal("late_failure", fails("callback", "re_1"))
  end)

  it("may otherwise be an earlier try's", function()
    assert.equal("ignored", fails("callback", "5030"))
    assert.equal("ignored", fails("callback", nil))
    assert.equal("ignored", fails("report", "re_1"))
  end)
end)
