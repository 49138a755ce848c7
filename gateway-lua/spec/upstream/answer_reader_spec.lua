local Reader = require("switchback.upstream.answer_reader")

describe("an answer that trickles in", function()
  local real_ngx = _G.ngx

  after_each(function()
    _G.ngx = real_ngx
  end)

  it("is given up at the deadline, although each byte comes soon after the last", function()
    local now_ms, timeout_ms, socket = 0, nil, {}
    _G.ngx = {
      now = function()
        return now_ms / 1000
      end,
    }
    function socket.settimeout(_, ms)
      timeout_ms = ms
    end
    function socket.receiveany()
      now_ms = now_ms + math.min(300, timeout_ms)
      if timeout_ms < 300 then
        return nil, "timeout"
      elseif now_ms > 60000 then
        return nil, "closed"
      end
      return "H"
    end

    local answer, err = Reader.new(socket, 2000):head("POST")

    assert.same({ nil, "timeout", 2000 }, { answer, err, now_ms })
  end)
end)
