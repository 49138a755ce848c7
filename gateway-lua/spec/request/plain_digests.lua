-- Stands in for nginx's digests during the enclosing describe, so that a request's fingerprint can be taken.

local busted = require("busted")

return function()
  local real_ngx = _G.ngx

  busted.setup(function()
    _G.ngx = { sha1_bin = tostring, encode_base64 = tostring }
  end)

  busted.teardown(function()
    _G.ngx = real_ngx
  end)
end
