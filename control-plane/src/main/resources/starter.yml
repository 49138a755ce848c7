# Switchback. Every key is described in docs/configuration.md.
# Any value may use ${ENV} or ${file:PATH}. After an edit: switchback reload
#
# This file only observes: requests pass unchanged, and nothing is protected. To go on:
#   1. Set gateway.backend and your channels, run `switchback up`, and send payments through it.
#   2. Replace everything from `payments:` down with what `switchback observed --suggest` prints.
#   3. In its outcomes, give declines `payment: FAILED` and paid answers `payment: SUCCEEDED`.
#   4. Run `switchback check`, and mend what it finds.
#   5. Set gateway.mode to enforce, and run `switchback reload`.
data_dir: ./data

gateway:
  listen: 127.0.0.1:8080
  backend: http://127.0.0.1:9000 # your payment service
  timeout: 10s
  mode: observe

admin:
  listen: 127.0.0.1:9100 # console, API and metrics; the token is admin.token in data_dir

# Without this section, `switchback up` runs a private Redis.
# redis:
#   url: redis://127.0.0.1:6379/0

channels: # the service is told which to use in X-Payment-Channel
  wechat:
    weight: 50
    # probes:
    #   tcp: {address: "pay.example.com:443"}
    #   http: {url: "https://pay.example.com/health", expect_status: 200}
  alipay:
    weight: 30
  bank:
    weight: 20

payments:
  order_field: out_trade_no # the request's field that names the order
  # amount_field: total_fee # what is paid, and so the most that can be refunded
  # amount_unit: major # if amounts are written as 9.99, not as 999
  # currency_field: fee_type # needed for yen, or for several currencies
  # Asked when a payment's result is unknown:
  # status_url: http://127.0.0.1:9000/status/{order}

refunds:
  id_field: out_refund_no # without it or an Idempotency-Key, or without its order, a refund gets 400
  # amount_field: refund_fee # what is refunded, not the order's total

routes: # the first match wins, and a path is a prefix
  # - {match: {path: /refunds/notify}, action: pass} # likewise any query that is a POST
  - {match: {method: POST, path: /payments}, action: pay} # never charges an order twice
  - {match: {method: POST, path: /refunds}, action: refund} # never makes a refund twice
  - {match: {path: /}, action: pass} # everything else is left alone
