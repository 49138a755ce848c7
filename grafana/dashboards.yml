apiVersion: 1
providers:
  - name: Switchback
    type: file
    options:
      path: /etc/grafana/switchback
