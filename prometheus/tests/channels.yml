# promtool test rules prometheus/tests/*.yml
# A check without exp_alerts asserts that the alert is quiet.
rule_files: [../rules.yml]
evaluation_interval: 15s
tests:
  - name: a channel is down until it has recovered, unless an operator took it out
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up{instance="a"}', values: 1x9}
      - {series: 'switchback_channel_state{channel="wechat",state="DEGRADED",instance="a"}', values: 0 1 0 0}
      - {series: 'switchback_channel_state{channel="wechat",state="RECOVERING",instance="a"}', values: 0 0 1 0}
      - {series: 'switchback_channel_state{channel="alipay",state="FORCED_OFF",instance="a"}', values: 1x3}
    alert_rule_test:
      - {alertname: ChannelDown, eval_time: 1m}
      - alertname: ChannelDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: P1, channel: wechat}
            exp_annotations:
              summary: Channel wechat is out of rotation
              runbook_url: docs/runbook.md#channeldown
      - {alertname: ChannelDown, eval_time: 3m}

  - name: a channel gets five minutes after maintenance, and a daemon without Redis is not believed
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up{instance="a"}', values: 1x9}
      - {series: 'switchback_redis_up{instance="b"}', values: 0x9}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1 0x8}
      - {series: 'switchback_channel_state{channel="bank",state="DEGRADED",instance="a"}', values: 0 1x8}
      - {series: 'switchback_channel_state{channel="wechat",state="DEGRADED",instance="b"}', values: 1x9}
    alert_rule_test:
      - {alertname: ChannelDown, eval_time: 4m}
      - alertname: ChannelDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: P1, channel: bank}
            exp_annotations:
              summary: Channel bank is out of rotation
              runbook_url: docs/runbook.md#channeldown

  - name: a declining channel is one alert for all daemons, and a daemon without Redis is not believed
    interval: 1m
    input_series:
      - {series: 'switchback_redis_up{instance="a"}', values: 1x9}
      - {series: 'switchback_redis_up{instance="b"}', values: 1 1 0x7}
      - {series: 'switchback_route_channel_declining{route="cards",channel="bank",instance="a"}', values: 1 1 0 0}
      - {series: 'switchback_route_channel_declining{route="cards",channel="bank",instance="b"}', values: 1x3}
      - {series: 'switchback_route_channel_declining{route="cards",channel="acq",instance="a"}', values: 0x3}
    alert_rule_test:
      - {alertname: ChannelDeclining, eval_time: 0m}
      - alertname: ChannelDeclining
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P1, route: cards, channel: bank}
            exp_annotations:
              summary: Channel bank approves almost nothing on route cards
              runbook_url: docs/runbook.md#channeldeclining
      - {alertname: ChannelDeclining, eval_time: 2m}

  - name: failed and unsent attempts count, and declines do not
    interval: 1m
    input_series:
      - {series: 'switchback_requests_total{channel="wechat",outcome="success"}', values: 0+96x9}
      - {series: 'switchback_requests_total{channel="wechat",outcome="failure"}', values: 0+2x9}
      - {series: 'switchback_requests_total{channel="wechat",outcome="not_sent"}', values: 0+2x9}
      - {series: 'switchback_requests_total{channel="alipay",outcome="success"}', values: 0+50x9}
      - {series: 'switchback_requests_total{channel="alipay",outcome="ignored"}', values: 0+50x9}
      - {series: 'switchback_requests_total{channel="bank",outcome="failure"}', values: 0+50x9}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: ChannelFailureRateHigh, eval_time: 5m}
      - alertname: ChannelFailureRateHigh
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: P1, channel: wechat}
            exp_annotations:
              summary: 4% of the attempts on wechat fail
              runbook_url: docs/runbook.md#channelfailureratehigh

  - name: a provider is down only when every daemon finds it so
    interval: 1m
    input_series:
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="down",instance="a"}', values: 1x3}
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="down",instance="b"}', values: 1x3}
      - {series: 'switchback_probe_verdict{channel="alipay",probe_type="http",verdict="down",instance="a"}', values: 1x3}
      - {series: 'switchback_probe_verdict{channel="alipay",probe_type="http",verdict="down",instance="b"}', values: 0x3}
      - {series: 'switchback_probe_verdict{channel="bank",probe_type="http",verdict="down",instance="a"}', values: 1x3}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: ProviderDown, eval_time: 45s}
      - alertname: ProviderDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat, probe_type: http}
            exp_annotations:
              summary: The provider of wechat fails its http probe
              runbook_url: docs/runbook.md#providerdown

  - name: one daemon with wrong credentials is enough
    interval: 1m
    input_series:
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="credentials",instance="a"}', values: 1x3}
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="credentials",instance="b"}', values: 0x3}
      - {series: 'switchback_probe_verdict{channel="bank",probe_type="http",verdict="credentials",instance="a"}', values: 1x3}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: ProviderCredentialsRejected, eval_time: 45s}
      - alertname: ProviderCredentialsRejected
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P1, channel: wechat, probe_type: http}
            exp_annotations:
              summary: The provider of wechat rejects our credentials or clock
              runbook_url: docs/runbook.md#providercredentialsrejected

  - name: a rate limit must last
    interval: 1m
    input_series:
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="rate_limited",instance="a"}', values: 1x9}
      - {series: 'switchback_probe_verdict{channel="alipay",probe_type="http",verdict="rate_limited",instance="a"}', values: 1 1 0 1x6}
      - {series: 'switchback_probe_verdict{channel="bank",probe_type="http",verdict="rate_limited",instance="a"}', values: 1x9}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1x20}
    alert_rule_test:
      - alertname: ProviderRateLimited
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat, probe_type: http}
            exp_annotations:
              summary: The provider of wechat rate-limits our probes
              runbook_url: docs/runbook.md#providerratelimited

  - name: a probe may give no verdict in either way
    interval: 1m
    input_series:
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="rejected",instance="a"}', values: 1x4 0x9}
      - {series: 'switchback_probe_verdict{channel="wechat",probe_type="http",verdict="inconclusive",instance="a"}', values: 0x4 1x9}
      - {series: 'switchback_probe_verdict{channel="alipay",probe_type="http",verdict="passed",instance="a"}', values: 1x14}
      - {series: 'switchback_probe_verdict{channel="bank",probe_type="http",verdict="rejected",instance="a"}', values: 1x14}
      - {series: 'switchback_channel_state{channel="bank",state="MAINTENANCE",instance="a"}', values: 1x20}
    alert_rule_test:
      - {alertname: ProbeWithoutVerdict, eval_time: 9m}
      - alertname: ProbeWithoutVerdict
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat, probe_type: http}
            exp_annotations:
              summary: The http probe of wechat says nothing of its health
              runbook_url: docs/runbook.md#probewithoutverdict

  - name: a certificate with 13 days left is reported, and one with 15 is not
    interval: 1m
    input_series:
      - {series: 'switchback_provider_certificate_expiry_timestamp_seconds{channel="wechat",certificate="merchant"}', values: 1123200x10}
      - {series: 'switchback_provider_certificate_expiry_timestamp_seconds{channel="alipay",certificate="merchant"}', values: 1296000x10}
    alert_rule_test:
      - alertname: ProviderCertificateExpiring
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat, certificate: merchant}
            exp_annotations:
              summary: The merchant certificate of wechat expires within 14 days
              runbook_url: docs/runbook.md#providercertificateexpiring

  - name: key files may be unusable while they are being replaced
    interval: 1m
    input_series:
      - {series: 'switchback_provider_key_files_valid{channel="wechat",instance="a"}', values: 0x6}
      - {series: 'switchback_provider_key_files_valid{channel="alipay",instance="a"}', values: 0 0 1x4}
    alert_rule_test:
      - alertname: ProviderKeyFilesUnusable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: P2, channel: wechat, instance: a}
            exp_annotations:
              summary: The key files of wechat cannot be used on a
              runbook_url: docs/runbook.md#providerkeyfilesunusable

  - name: refused callbacks matter only while none is accepted
    interval: 1m
    input_series:
      - {series: 'switchback_callbacks_total{channel="wechat",result="forged"}', values: 0+9x9}
      - {series: 'switchback_callbacks_total{channel="wechat",result="applied"}', values: 0+0x9}
      - {series: 'switchback_callbacks_total{channel="alipay",result="forged"}', values: 0+9x9}
      - {series: 'switchback_callbacks_total{channel="alipay",result="applied"}', values: 0+1x9}
    alert_rule_test:
      - {alertname: CallbacksRefused, eval_time: 5m}
      - alertname: CallbacksRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: P1, channel: wechat}
            exp_annotations:
              summary: Callbacks of wechat arrive and none is accepted
              runbook_url: docs/runbook.md#callbacksrefused

  - name: what two gateways avoid pages once, and not on the word of a daemon without Redis
    interval: 1m
    input_series:
      - {series: 'switchback_route_channel_suspended{instance="a",gateway="g",route="cards",channel="bank"}', values: 1x3}
      - {series: 'switchback_route_channel_suspended{instance="a",gateway="h",route="cards",channel="bank"}', values: 1x3}
      - {series: 'switchback_backend_suspended{instance="a",gateway="g",backend="10.0.0.2:9000"}', values: 1x3}
      - {series: 'switchback_backend_suspended{instance="a",gateway="h",backend="10.0.0.2:9000"}', values: 1x3}
      - {series: 'switchback_redis_up{instance="a"}', values: 1 1 0 0}
    alert_rule_test:
      - alertname: ChannelFailingOnRoute
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P1, route: cards, channel: bank}
            exp_annotations:
              summary: Channel bank fails on route cards
              runbook_url: docs/runbook.md#channelfailingonroute
      - alertname: BackendInstanceFailing
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: P1, backend: "10.0.0.2:9000"}
            exp_annotations:
              summary: The payment service at 10.0.0.2:9000 fails while other instances work
              runbook_url: docs/runbook.md#backendinstancefailing
      - {alertname: ChannelFailingOnRoute, eval_time: 2m}
      - {alertname: BackendInstanceFailing, eval_time: 2m}
