# Laid over the sandbox's file. Every wait is shortened, so that a minute holds what a day would.
gateway: {workers: 2, timeout: 3s, access_log: "off"}
channels:
  alipay:
    provider: {unpaid_lifetime: 8s}
health:
  probe_interval: 1s
  fast_interval: 200ms
  trade_interval: 10s
  window: 6s
  recovery: {tcp: 2, http: 2, trade: 1}
  ramp: 1s
  relapse_wait: 1s
  max_relapse_wait: 2s
payments:
  retention: 20s
  query_after: [1s, 2s]
  max_query_wait: 4s
  query_rate: 100
  query_timeout: 2s
  not_found_grace: 2s
  pending_expiry: 8s
outbox:
  retry_after: [1s, 1s, 2s, 2s, 5s, 5s, 10s, 10s]
ledger: {enabled: true}
