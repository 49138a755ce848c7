local stored_answer = require("switchback.guard.stored_answer")

describe("a stored answer", function()
  it("comes back as it was, whatever its body and headers hold", function()
    for _, headers in ipairs({ {}, { Location = "https://a/b", Empty = "", Link = { "1", "2", "3" } } }) do
      local answer = { status = 302, headers = headers, body = "\n\nName:value\n\0\255" }
      assert.same(answer, stored_answer.decode(assert(stored_answer.encode(answer))))
    end
  end)

  it("holds no cookie", function()
    local answer = { status = 200, headers = { ["SET-COOKIE"] = { "a=secret", "b=secret" } }, body = "" }
    assert.equal("200\n\n", stored_answer.encode(answer))
  end)
end)
