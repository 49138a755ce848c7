# promtool test rules prometheus/tests/*.yml
# A check without exp_alerts asserts that the alert is quiet.
rule_files: [../rules.yml]
evaluation_interval: 15s
tests:
  - name: dead letters are reported until they are retried
    interval: 1m
    input_series:
      - {series: 'switchback_outbox_dead_letters{receiver="orders",instance="a"}', values: 0 3 0}
      - {series: 'switchback_outbox_dead_letters{receiver="orders",instance="b"}', values: 0 3 0}
    alert_rule_test:
      - {alertname: OutboxDeadLetters, eval_time: 0m}
      - alertname: OutboxDeadLetters
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P1, receiver: orders}
            exp_annotations:
              summary: 3 events for orders are no longer being tried
              runbook_url: docs/runbook.md#outboxdeadletters
      - {alertname: OutboxDeadLetters, eval_time: 2m}

  - name: an event waits
    interval: 1m
    input_series:
      - {series: 'switchback_outbox_oldest_age_seconds{receiver="orders"}', values: 900 960}
    alert_rule_test:
      - {alertname: OutboxLagging, eval_time: 0m}
      - alertname: OutboxLagging
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P2, receiver: orders}
            exp_annotations:
              summary: An event for orders has waited for over 15 minutes
              runbook_url: docs/runbook.md#outboxlagging

  - name: differences are reported until they are fixed or accepted
    interval: 1m
    input_series:
      - {series: 'switchback_reconciliation_open_differences{channel="wechat",instance="a"}', values: 0 2 0}
      - {series: 'switchback_reconciliation_open_differences{channel="wechat",instance="b"}', values: 0 2 0}
    alert_rule_test:
      - {alertname: ReconciliationDifferences, eval_time: 0m}
      - alertname: ReconciliationDifferences
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat}
            exp_annotations:
              summary: The statements of wechat differ from the journal in 2 places
              runbook_url: docs/runbook.md#reconciliationdifferences
      - {alertname: ReconciliationDifferences, eval_time: 2m}

  - name: a restarted daemon has time to catch up on its days
    interval: 1m
    input_series:
      - {series: 'switchback_reconciliation_overdue_days{channel="wechat"}', values: 2x16}
      - {series: 'switchback_reconciliation_overdue_days{channel="bank"}', values: 2x4 0x11}
    alert_rule_test:
      - {alertname: ReconciliationMissed, eval_time: 4m}
      - alertname: ReconciliationMissed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat}
            exp_annotations:
              summary: 2 days of wechat have not been reconciled
              runbook_url: docs/runbook.md#reconciliationmissed
