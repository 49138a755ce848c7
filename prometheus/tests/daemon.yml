# promtool test rules prometheus/tests/*.yml
# The alerts that the daemon also raises itself. promtool runs these cases on the rules, and
# SharedCasesTest runs them on the daemon's conditions. The daemon looks once for each value, and a check
# comes a minute after a change, since the rules wait longer than the daemon.
# AllChannelsDown and RouteWithoutChannel need no case: their rules read the daemon's verdict.
rule_files: [../rules.yml]
evaluation_interval: 15s
tests:
  - name: a channel is down while it is degraded or recovering, and in no other state
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_channel_state{channel="a",state="DEGRADED"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="b",state="RECOVERING"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="c",state="ACTIVE"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="d",state="RAMPING"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="e",state="UNKNOWN"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="f",state="FORCED_OFF"}', values: 1x1}
      - {series: 'switchback_channel_state{channel="g",state="MAINTENANCE"}', values: 1x1}
    promql_expr_test:
      - expr: &firing >-
          max without (alertstate) (
            ALERTS{alertstate="firing", alertname!="MetricsAbsent"})
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="ChannelDown",severity="P1",channel="a"}', value: 1}
          - {labels: '{alertname="ChannelDown",severity="P1",channel="b"}', value: 1}

  - name: a channel has five minutes to recover from maintenance
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE"}', values: 1 0x8}
      - {series: 'switchback_channel_state{channel="bank",state="DEGRADED"}', values: 0 1x8}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="ChannelDown",severity="P1",channel="bank"}', value: 1}

  - name: what a gateway finds failing pages until it works
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_route_failing{route="wallet"}', values: 1 1 0}
      - {series: 'switchback_route_channel_suspended{route="cards",channel="bank"}', values: 1 1 0}
      - {series: 'switchback_backend_suspended{backend="10.0.0.2:9000"}', values: 1 1 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="RouteFailing",severity="P0",route="wallet"}', value: 1}
          - {labels: '{alertname="ChannelFailingOnRoute",severity="P1",route="cards",channel="bank"}', value: 1}
          - {labels: '{alertname="BackendInstanceFailing",severity="P1",backend="10.0.0.2:9000"}', value: 1}
      - expr: *firing
        eval_time: 2m
        exp_samples: []

  - name: a channel that declines pages until it approves
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_route_channel_declining{route="cards",channel="bank"}', values: 1 1 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="ChannelDeclining",severity="P1",route="cards",channel="bank"}', value: 1}
      - expr: *firing
        eval_time: 2m
        exp_samples: []

  - name: Redis is down until it answers
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 0 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="RedisDown",severity="P0"}', value: 1}
      - expr: *firing
        eval_time: 2m
        exp_samples: []

  - name: one conflict pages
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_database_up', values: 1x1}
      - {series: 'switchback_payment_conflicts_open', values: 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="PaymentConflict",severity="P0"}', value: 1}

  - name: an UNKNOWN payment is old after more than 15 minutes
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_payments_unknown_oldest_age_seconds{channel="bank"}', values: 900 901}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="UnknownPaymentOld",severity="P1",channel="bank"}', value: 1}

  - name: refunds page under their own names, also those that have no channel
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_database_up', values: 1x1}
      - {series: 'switchback_refund_conflicts_open', values: 0 1}
      - {series: 'switchback_refunds_unknown_oldest_age_seconds{channel="none"}', values: 900 901}
      - {series: 'switchback_refunds_stuck{channel="wechat"}', values: 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="RefundConflict",severity="P0"}', value: 1}
          - {labels: '{alertname="RefundStuck",severity="P1",channel="wechat"}', value: 1}
          - {labels: '{alertname="UnknownRefundOld",severity="P1",channel="none"}', value: 1}

  - name: one dead letter pages, and so does one difference
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x9}
      - {series: 'switchback_outbox_dead_letters{receiver="shop"}', values: 0 1}
      - {series: 'switchback_reconciliation_open_differences{channel="bank"}', values: 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="OutboxDeadLetters",severity="P1",receiver="shop"}', value: 1}
          - {labels: '{alertname="ReconciliationDifferences",severity="P2",channel="bank"}', value: 1}

  - name: the database is down until it answers
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x19}
      - {series: 'switchback_database_up', values: 0 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="DatabaseDown",severity="P1"}', value: 1}
      - expr: *firing
        eval_time: 2m
        exp_samples: []

  - name: Redis is nearly full above 80%, and the journal lags above 10 seconds
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x19}
      - {series: 'switchback_redis_memory_max_bytes', values: 100x4}
      - {series: 'switchback_redis_memory_used_bytes', values: 80 80 81 81 80}
      - {series: 'switchback_journal_lag_seconds', values: 10 10 11 11 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="RedisNearlyFull",severity="P1"}', value: 1}
          - {labels: '{alertname="JournalLagging",severity="P1"}', value: 1}
      - expr: *firing
        eval_time: 4m
        exp_samples: []

  - name: the last gateway is missed until one reports
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x19}
      - {series: 'switchback_gateways', values: 1 0 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="NoGateway",severity="P1"}', value: 1}
      - expr: *firing
        eval_time: 3m
        exp_samples: []

  - name: the guard's refusals page when they go on, and not for one burst
    interval: 15s
    input_series:
      - {series: 'switchback_redis_up', values: 1x24}
      - {series: 'switchback_guard_requests_total{result="unavailable"}', values: 0 9x8 10 11 12 13 14 15 16 17x8}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="GuardUnavailable",severity="P1"}', value: 1}
      - expr: *firing
        eval_time: 6m
        exp_samples: []

  - name: rejected credentials page until they are taken
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x19}
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="credentials"}', values: 1 1 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 0m
        exp_samples: []
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="ProviderCredentialsRejected",severity="P1",channel="wechat",probe_type="http"}', value: 1}
      - expr: *firing
        eval_time: 2m
        exp_samples: []

  - name: an overdue day has 15 minutes to be reconciled
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up', values: 1x19}
      - {series: 'switchback_reconciliation_overdue_days{channel="bank"}', values: 1x15 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 14m
        exp_samples: []
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="ReconciliationMissed",severity="P2",channel="bank"}', value: 1}
      - expr: *firing
        eval_time: 16m
        exp_samples: []
