global:
  scrape_interval: 5s
  evaluation_interval: 5s
  # If you add external_labels, repeat them under paging.labels in switchback.yml. Otherwise a
  # direct page and its rule are two alerts, and page twice.

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # List every daemon. Gateways are not scraped: each daemon serves the metrics of all of them.
  - job_name: switchback
    static_configs:
      - targets: ["daemon:9100"]
