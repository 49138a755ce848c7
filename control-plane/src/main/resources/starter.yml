# Switchback. Every key is described in docs/configuration.md.
# Any value may use ${ENV} or ${file:PATH}. After an edit: switchback reload
data_dir: ./data

gateway:
  listen: 127.0.0.1:8080
  backend: http://127.0.0.1:9000 # your payment service; it reads X-Payment-Channel
  timeout: 10s
  mode: enforce # observe: forward unchanged, and record what enforcing would change

admin:
  listen: 127.0.0.1:9100 # console, API and metrics; the token is in data/admin.token

# Without this section, `switchback up` runs a private Redis.
# redis:
#   url: redis://127.0.0.1:6379/0

channels:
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
  key_header: Idempotency-Key # a request that has this header is never charged twice
  # order_field: out_trade_no
  # Asked when a payment's result is unknown:
  # status_url: http://127.0.0.1:9000/status/{key}
