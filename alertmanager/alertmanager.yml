route:
  # Choose one of the receivers below, and fill it in. To use two at once, move their *_configs
  # under one name.
  receiver: webhook
  group_by: [alertname]
  group_wait: 5m
  group_interval: 30m
  repeat_interval: 24h
  routes:
    # A page that follows a recovery notice waits for group_interval, so that is short too.
    - matchers: [severity = P0]
      group_wait: 0s
      group_interval: 2s
      repeat_interval: 30m
    # Long enough for an alert that names the cause to arrive and inhibit these.
    - matchers: [severity = P1]
      group_wait: 30s
      group_interval: 1m
      repeat_interval: 4h

inhibit_rules:
  - source_matchers: [alertname = AllChannelsDown]
    target_matchers:
      - alertname =~ "RouteWithoutChannel|RouteFailing|ChannelDown|ChannelFailingOnRoute|ChannelDeclining|ChannelFailureRateHigh"
  - source_matchers: [alertname = RouteWithoutChannel]
    target_matchers: ['alertname =~ "ChannelFailingOnRoute|ChannelDeclining"']
    equal: [route]
  - source_matchers: [alertname = ChannelDown]
    target_matchers: ['alertname =~ "ChannelFailingOnRoute|ChannelDeclining|ChannelFailureRateHigh"']
    equal: [channel]
  - source_matchers: [alertname = RedisDown]
    target_matchers:
      - alertname =~ "MetricsAbsent|RoutingTableStale|GatewayTableStale|GatewaySilent|GuardUnavailable"
  - source_matchers: [alertname = DaemonDown]
    target_matchers: [alertname = MetricsAbsent]
  - source_matchers: [alertname = RoutingTableStale]
    target_matchers: [alertname = GatewayTableStale]
  - source_matchers: [alertname = DatabaseDown]
    target_matchers: [alertname = JournalLagging]
  - source_matchers: [alertname = OutboxDeadLetters]
    target_matchers: [alertname = OutboxLagging]
    equal: [receiver]

receivers:
  - name: webhook
    webhook_configs:
      - url: http://127.0.0.1:5001/alerts

  - name: pagerduty
    pagerduty_configs:
      - url: https://events.pagerduty.com/v2/enqueue
        # Relative to the working folder. Outside Compose, give the whole path.
        routing_key_file: secrets/pagerduty.key
        description: "{{ .GroupLabels.alertname }}: {{ (index .Alerts 0).Annotations.summary }}"
        severity: >-
          {{ if eq .CommonLabels.severity "P0" }}critical{{
          else if eq .CommonLabels.severity "P1" }}error{{ else }}warning{{ end }}

  # A WeCom application. Alertmanager takes its secret only inline.
  - name: wecom
    wechat_configs:
      - api_url: https://qyapi.weixin.qq.com/cgi-bin/
        corp_id: YOUR_CORP_ID
        agent_id: "1000002"
        api_secret: YOUR_APPLICATION_SECRET
        to_user: "@all"
        send_resolved: true
        message: |-
          {{ range .Alerts -}}
          [{{ if eq .Status "resolved" }}RESOLVED{{ else }}{{ .Labels.severity }}{{ end }}] {{ .Labels.alertname }}: {{ .Annotations.summary }}
          {{ .Annotations.runbook_url }}
          {{ end }}

  # The daemon relays to these three, as paging.robots.dingtalk, .feishu and .wecom, and wants a
  # token with the scope `operate`. A dead daemon relays nothing, so add a second receiver.
  - name: dingtalk
    webhook_configs:
      - url: http://daemon:9100/v1/paging/dingtalk
        http_config: &daemon-token
          authorization: {credentials_file: secrets/switchback.token}

  - name: feishu
    webhook_configs:
      - url: http://daemon:9100/v1/paging/feishu
        http_config: *daemon-token

  - name: wecom-robot
    webhook_configs:
      - url: http://daemon:9100/v1/paging/wecom
        http_config: *daemon-token
