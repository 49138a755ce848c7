# promtool test rules prometheus/tests/*.yml
# A check without exp_alerts asserts that the alert is quiet.
rule_files: [../rules.yml]
evaluation_interval: 15s
tests:
  - name: an outage pages at once, outlasts the daemon, and ends when a daemon says so
    interval: 1m
    input_series:
      - {series: 'switchback_all_channels_down{instance="a"}', values: 0 1 stale _x9 0}
    alert_rule_test:
      - {alertname: AllChannelsDown, eval_time: 45s}
      - alertname: AllChannelsDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P0}
            exp_annotations:
              summary: No payment channel is in rotation
              runbook_url: docs/runbook.md#allchannelsdown
      - alertname: AllChannelsDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: P0}
            exp_annotations:
              summary: No payment channel is in rotation
              runbook_url: docs/runbook.md#allchannelsdown
      - {alertname: AllChannelsDown, eval_time: 12m}

  - name: a conflict pages until it is closed, and a daemon without its database is not believed
    interval: 1m
    input_series:
      - {series: 'switchback_payment_conflicts_open{instance="a"}', values: 0 1 1 1 1}
      - {series: 'switchback_database_up{instance="a"}', values: 1 1 0 0 0}
      - {series: 'switchback_payment_conflicts_open{instance="b"}', values: 0 0 0 1 0}
      - {series: 'switchback_database_up{instance="b"}', values: 1 0 0 1 1}
    alert_rule_test:
      - {alertname: PaymentConflict, eval_time: 45s}
      - alertname: PaymentConflict
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: P0}
            exp_annotations:
              summary: A payment is in conflict; a customer may have paid twice
              runbook_url: docs/runbook.md#paymentconflict
      - {alertname: PaymentConflict, eval_time: 4m}
