-- A payment service that does what each request tells it to, so that every proxy meets the same traffic.
-- X-Answer is "STATUS MILLISECONDS". X-Wechat-Answer, if present, is for when the proxy chose wechat.
local channel = ngx.var.http_x_payment_channel
local answer = channel == "wechat" and ngx.var.http_x_wechat_answer or ngx.var.http_x_answer or "200 0"
local status, delay_ms = answer:match("(%d+) (%d+)")
ngx.req.discard_body()
if delay_ms ~= "0" then
  ngx.sleep(delay_ms / 1000)
end
ngx.status = tonumber(status)
ngx.header["X-Served-By"] = channel
ngx.header["Content-Length"] = 2
ngx.print("{}")
