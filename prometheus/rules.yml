# P0 pages at once, P1 after a short wait, and P2 is for working hours.
# Without Alertmanager, the daemon raises some of these itself; tests/daemon.yml holds both to the
# same cases.
groups:
  # The daemon also sends these five straight to Alertmanager. Their labels must stay the same as
  # its own, so that Alertmanager sees one alert. When no daemon can tell, the last value stands:
  # losing sight of an emergency must not announce its end.
  - name: switchback-direct
    rules:
      - record: switchback:all_channels_down
        expr: max(switchback_all_channels_down) or switchback:all_channels_down

      - alert: AllChannelsDown
        expr: switchback:all_channels_down == 1
        labels: {severity: P0}
        annotations:
          summary: No payment channel is in rotation
          runbook_url: docs/runbook.md#allchannelsdown

      # A route that is no longer configured ends its alert, once a daemon can tell.
      - record: switchback:route_without_channel
        expr: |
          max by (route) (switchback_route_without_channel)
          or (switchback:route_without_channel unless on () switchback_all_channels_down)

      # It does not begin while all channels are down: it could be sent before AllChannelsDown
      # inhibits it.
      - alert: RouteWithoutChannel
        expr: |
          (switchback:route_without_channel == 1 unless on () switchback:all_channels_down == 1)
          or (
            switchback:route_without_channel == 1
            and on (route) ALERTS{alertname="RouteWithoutChannel"}
          )
        labels: {severity: P0}
        annotations:
          summary: "Route {{ $labels.route }} has no channel in rotation"
          runbook_url: docs/runbook.md#routewithoutchannel

      - record: switchback:route_failing
        expr: |
          max by (route) (switchback_route_failing and on (instance) switchback_redis_up == 1)
          or (
            switchback:route_failing
            unless on () (switchback_gateways > 0 and switchback_redis_up == 1)
          )

      - alert: RouteFailing
        expr: switchback:route_failing == 1
        labels: {severity: P0}
        annotations:
          summary: "The newest payments on route {{ $labels.route }} have all failed"
          runbook_url: docs/runbook.md#routefailing

      - record: switchback:conflicts_open
        expr: |
          max(switchback_payment_conflicts_open and switchback_database_up == 1)
          or switchback:conflicts_open

      - alert: PaymentConflict
        expr: switchback:conflicts_open > 0
        labels: {severity: P0}
        annotations:
          summary: A payment is in conflict; a customer may have paid twice
          runbook_url: docs/runbook.md#paymentconflict

      - record: switchback:refund_conflicts_open
        expr: |
          max(switchback_refund_conflicts_open and switchback_database_up == 1)
          or switchback:refund_conflicts_open

      - alert: RefundConflict
        expr: switchback:refund_conflicts_open > 0
        labels: {severity: P0}
        annotations:
          summary: A refund is in conflict; a customer may have been refunded too much
          runbook_url: docs/runbook.md#refundconflict

  - name: switchback-channels
    rules:
      # Lasts five minutes longer, for the channel to recover from the work done on it.
      - record: switchback:channel_in_maintenance
        expr: max by (channel) (max_over_time(switchback_channel_state{state="MAINTENANCE"}[5m])) == 1

      - alert: ChannelDown
        expr: |
          max by (channel) (
            switchback_channel_state{state=~"DEGRADED|RECOVERING"}
            and on (instance) switchback_redis_up == 1
          ) == 1
          unless on (channel) switchback:channel_in_maintenance
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: "Channel {{ $labels.channel }} is out of rotation"
          runbook_url: docs/runbook.md#channeldown

      - alert: ChannelFailingOnRoute
        expr: |
          max by (route, channel) (
            switchback_route_channel_suspended and on (instance) switchback_redis_up == 1
          ) == 1
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: "Channel {{ $labels.channel }} fails on route {{ $labels.route }}"
          runbook_url: docs/runbook.md#channelfailingonroute

      - alert: ChannelDeclining
        expr: |
          max by (route, channel) (
            switchback_route_channel_declining and on (instance) switchback_redis_up == 1
          ) == 1
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: "Channel {{ $labels.channel }} approves almost nothing on route {{ $labels.route }}"
          runbook_url: docs/runbook.md#channeldeclining

      - alert: BackendInstanceFailing
        expr: max by (backend) (switchback_backend_suspended and on (instance) switchback_redis_up == 1) == 1
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: "The payment service at {{ $labels.backend }} fails while other instances work"
          runbook_url: docs/runbook.md#backendinstancefailing

      - alert: ChannelFailureRateHigh
        expr: |
          sum by (channel) (rate(switchback_requests_total{outcome=~"failure|not_sent"}[2m]))
          / sum by (channel) (rate(switchback_requests_total[2m])) > 0.01
          unless on (channel) switchback:channel_in_maintenance
        for: 5m
        labels: {severity: P1}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the attempts on {{ $labels.channel }} fail"
          runbook_url: docs/runbook.md#channelfailureratehigh

      - alert: ProviderDown
        expr: |
          min by (channel, probe_type) (switchback_probe_verdict{verdict="down"}) == 1
          unless on (channel) switchback:channel_in_maintenance
        for: 1m
        labels: {severity: P2}
        annotations:
          summary: "The provider of {{ $labels.channel }} fails its {{ $labels.probe_type }} probe"
          runbook_url: docs/runbook.md#providerdown

      - alert: ProviderCredentialsRejected
        expr: |
          max by (channel, probe_type) (switchback_probe_verdict{verdict="credentials"}) == 1
          unless on (channel) switchback:channel_in_maintenance
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "The provider of {{ $labels.channel }} rejects our credentials or clock"
          runbook_url: docs/runbook.md#providercredentialsrejected

      - alert: ProviderRateLimited
        expr: |
          max by (channel, probe_type) (switchback_probe_verdict{verdict="rate_limited"}) == 1
          unless on (channel) switchback:channel_in_maintenance
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: "The provider of {{ $labels.channel }} rate-limits our probes"
          runbook_url: docs/runbook.md#providerratelimited

      - alert: ProbeWithoutVerdict
        expr: |
          max by (channel, probe_type) (switchback_probe_verdict{verdict=~"rejected|inconclusive"}) == 1
          unless on (channel) switchback:channel_in_maintenance
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "The {{ $labels.probe_type }} probe of {{ $labels.channel }} says nothing of its health"
          runbook_url: docs/runbook.md#probewithoutverdict

      - alert: ProviderCertificateExpiring
        expr: |
          min by (channel, certificate) (switchback_provider_certificate_expiry_timestamp_seconds)
          - time() < 14 * 86400
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "The {{ $labels.certificate }} certificate of {{ $labels.channel }} expires within 14 days"
          runbook_url: docs/runbook.md#providercertificateexpiring

      - alert: ProviderKeyFilesUnusable
        expr: switchback_provider_key_files_valid == 0
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: "The key files of {{ $labels.channel }} cannot be used on {{ $labels.instance }}"
          runbook_url: docs/runbook.md#providerkeyfilesunusable

      - alert: CallbacksRefused
        expr: |
          sum by (channel) (
            increase(switchback_callbacks_total{result=~"forged|stale|foreign|malformed|unavailable"}[10m])
          ) > 5
          unless sum by (channel) (increase(switchback_callbacks_total{result=~"applied|duplicate"}[10m])) > 0
        for: 5m
        labels: {severity: P1}
        annotations:
          summary: "Callbacks of {{ $labels.channel }} arrive and none is accepted"
          runbook_url: docs/runbook.md#callbacksrefused

  - name: switchback-processes
    rules:
      - alert: DaemonDown
        expr: up{job="switchback"} == 0
        for: 30s
        labels: {severity: P1}
        annotations:
          summary: "The daemon at {{ $labels.instance }} does not answer"
          runbook_url: docs/runbook.md#daemondown

      - alert: MetricsAbsent
        expr: absent(payment_channel_alive)
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: No daemon reports on the channels
          runbook_url: docs/runbook.md#metricsabsent

      - alert: RedisDown
        expr: max(switchback_redis_up) == 0
        for: 30s
        labels: {severity: P0}
        annotations:
          summary: No daemon reaches Redis; guarded payments are refused
          runbook_url: docs/runbook.md#redisdown

      # From 90%, the daemon lets journalled payments leave early.
      - alert: RedisNearlyFull
        expr: |
          max(
            switchback_redis_memory_used_bytes / (switchback_redis_memory_max_bytes > 0)
            and switchback_redis_up == 1
          ) > 0.8
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "Redis uses {{ $value | humanizePercentage }} of its maxmemory"
          runbook_url: docs/runbook.md#redisnearlyfull

      - alert: DatabaseDown
        expr: switchback_database_up == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "The daemon at {{ $labels.instance }} cannot reach the database"
          runbook_url: docs/runbook.md#databasedown

      - alert: RoutingTableStale
        expr: min(switchback_routing_table_age_seconds) > 30
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: No leader has confirmed the routing table for 30 seconds
          runbook_url: docs/runbook.md#routingtablestale

      - alert: GatewayTableStale
        expr: min by (gateway) (switchback_gateway_table_age_seconds) > 30
        for: 15s
        labels: {severity: P1}
        annotations:
          summary: "Gateway {{ $labels.gateway }} routes by a stale table"
          runbook_url: docs/runbook.md#gatewaytablestale

      - alert: GatewaySilent
        expr: min by (gateway) (switchback_gateway_heartbeat_age_seconds) > 30
        for: 30s
        labels: {severity: P2}
        annotations:
          summary: "Gateway {{ $labels.gateway }} has stopped reporting"
          runbook_url: docs/runbook.md#gatewaysilent

      - alert: NoGateway
        expr: max(switchback_gateways and switchback_redis_up == 1) == 0
        for: 30s
        labels: {severity: P1}
        annotations:
          summary: No gateway reports to Redis
          runbook_url: docs/runbook.md#nogateway

  - name: switchback-payments
    rules:
      # Every daemon repeats the gateways' counters, so they are counted once before they are summed.
      - record: switchback:guard_requests:rate5m
        expr: sum by (result) (max without (instance) (rate(switchback_guard_requests_total[5m])))

      - alert: GuardUnavailable
        expr: |
          sum(rate(switchback_guard_requests_total{result="unavailable"}[1m])) > 0
          or sum(rate(switchback_refund_requests_total{result="unavailable"}[1m])) > 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: The guard is unavailable and refuses payments or refunds
          runbook_url: docs/runbook.md#guardunavailable

      - alert: ClaimLogUnwritable
        expr: sum(increase(switchback_guard_unkept_total[5m])) > 0
        labels: {severity: P2}
        annotations:
          summary: A gateway cannot write its claim log
          runbook_url: docs/runbook.md#claimlogunwritable

      - alert: GuardRefusalsHigh
        expr: |
          sum(switchback:guard_requests:rate5m{result=~"bad_request|key_reused"})
          / sum(switchback:guard_requests:rate5m) > 0.05
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "The guard refuses {{ $value | humanizePercentage }} of payments as malformed"
          runbook_url: docs/runbook.md#guardrefusalshigh

      - alert: OrderLockContention
        expr: |
          sum(switchback:guard_requests:rate5m{result="order_locked"})
          / sum(switchback:guard_requests:rate5m) > 0.05
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "{{ $value | humanizePercentage }} of payments find their order locked"
          runbook_url: docs/runbook.md#orderlockcontention

      - alert: UnguardedPayments
        expr: sum by (route) (rate(switchback_guard_unguarded_total[10m])) > 0
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: "Requests without a key reach a payment path on route {{ $labels.route }}"
          runbook_url: docs/runbook.md#unguardedpayments

      - alert: UnknownPaymentsMany
        expr: max by (channel) (switchback_payments_unknown) > 20
        for: 2m
        labels: {severity: P1}
        annotations:
          summary: "{{ $value }} payments on {{ $labels.channel }} are UNKNOWN"
          runbook_url: docs/runbook.md#unknownpaymentsmany

      - alert: UnknownPaymentOld
        expr: max by (channel) (switchback_payments_unknown_oldest_age_seconds) > 15 * 60
        labels: {severity: P1}
        annotations:
          summary: "A payment on {{ $labels.channel }} has been UNKNOWN for over 15 minutes"
          runbook_url: docs/runbook.md#unknownpaymentold

      - alert: UnknownRefundOld
        expr: max by (channel) (switchback_refunds_unknown_oldest_age_seconds) > 15 * 60
        labels: {severity: P1}
        annotations:
          summary: "A refund has been UNKNOWN for over 15 minutes (channel: {{ $labels.channel }})"
          runbook_url: docs/runbook.md#unknownrefundold

      - alert: RefundStuck
        expr: max by (channel) (switchback_refunds_stuck) > 0
        labels: {severity: P1}
        annotations:
          summary: "A refund did not reach the customer, and must be sent on (channel: {{ $labels.channel }})"
          runbook_url: docs/runbook.md#refundstuck

      - alert: JournalLagging
        expr: min(switchback_journal_lag_seconds and switchback_redis_up == 1) > 10
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "The journal is {{ $value | humanizeDuration }} behind"
          runbook_url: docs/runbook.md#journallagging

      - alert: JournalSplit
        expr: max(switchback_journal_split) == 1
        labels: {severity: P1}
        annotations:
          summary: The daemons of one Redis use different databases
          runbook_url: docs/runbook.md#journalsplit

  - name: switchback-bookkeeping
    rules:
      - alert: OutboxDeadLetters
        expr: max by (receiver) (switchback_outbox_dead_letters) > 0
        labels: {severity: P1}
        annotations:
          summary: "{{ $value }} events for {{ $labels.receiver }} are no longer being tried"
          runbook_url: docs/runbook.md#outboxdeadletters

      # With the default retries, an event takes a day to become a dead letter.
      - alert: OutboxLagging
        expr: max by (receiver) (switchback_outbox_oldest_age_seconds) > 15 * 60
        labels: {severity: P2}
        annotations:
          summary: "An event for {{ $labels.receiver }} has waited for over 15 minutes"
          runbook_url: docs/runbook.md#outboxlagging

      - alert: ReconciliationDifferences
        expr: max by (channel) (switchback_reconciliation_open_differences) > 0
        labels: {severity: P2}
        annotations:
          summary: "The statements of {{ $labels.channel }} differ from the journal in {{ $value }} places"
          runbook_url: docs/runbook.md#reconciliationdifferences

      - alert: ReconciliationMissed
        expr: max by (channel) (switchback_reconciliation_overdue_days) > 0
        for: 15m
        labels: {severity: P2}
        annotations:
          summary: "{{ $value }} days of {{ $labels.channel }} have not been reconciled"
          runbook_url: docs/runbook.md#reconciliationmissed
