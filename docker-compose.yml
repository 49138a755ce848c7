# Switchback in front of the sandbox, with paging and a dashboard. See docs/docker.md.
name: switchback

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  # Docker's default keeps every line for ever.
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}

x-health: &health
  interval: 5s
  timeout: 3s
  retries: 5
  start_period: 30s

x-switchback: &switchback
  <<: *service
  init: true
  stop_grace_period: 30s
  environment:
    SWITCHBACK_CONFIG: /etc/switchback/switchback.yml
    SWITCHBACK_ADMIN_TOKEN: ${SWITCHBACK_ADMIN_TOKEN:?set it in .env, see docs/docker.md}
    REDIS_PASSWORD: &redis-password ${REDIS_PASSWORD:?set it in .env, see docs/docker.md}
    TZ: ${TZ:-UTC}

services:
  # It waits for nothing: routing goes on without Redis or the daemon.
  gateway:
    <<: *switchback
    build: {context: ., dockerfile: docker/Dockerfile, target: gateway}
    hostname: gateway
    ports: ["127.0.0.1:8080:8080"]
    networks: [default, redis]
    volumes:
      - ./docker/config:/etc/switchback:ro
      - gateway:/var/lib/switchback
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:8080/_switchback/ready"]

  daemon:
    <<: *switchback
    build: {context: ., dockerfile: docker/Dockerfile, target: daemon}
    hostname: daemon
    ports: ["127.0.0.1:9100:9100"]
    networks: [default, redis]
    volumes:
      - ./docker/config:/etc/switchback:ro
      - daemon:/var/lib/switchback
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:9100/readyz"]

  redis:
    <<: *service
    image: redis:7.2.12-bookworm
    command:
      [redis-server, --requirepass, *redis-password, --appendonly, "yes", --appendfsync, always,
       --maxmemory, 1gb, --maxmemory-policy, noeviction, --save, ""]
    environment:
      REDISCLI_AUTH: *redis-password
    networks: [redis]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  prometheus:
    <<: *service
    image: prom/prometheus:v2.53.4
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    # Alertmanager looks for routing_key_file and the like here, not beside its configuration.
    working_dir: /etc/alertmanager
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9093/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.4.12
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # It has no account, so no password. Whoever reaches the port may look, as at Prometheus.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/switchback/switchback.json
      # By default, each of these calls a server on the internet.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
    volumes:
      - ./grafana:/etc/grafana/switchback:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/switchback.yml:ro
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/switchback.yml:ro
    healthcheck:
      <<: *health
      # With no volume, each new container first builds its database.
      start_period: 3m
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  sandbox:
    <<: *service
    build: {context: ., dockerfile: docker/Dockerfile, target: sandbox}
    command: [--bind, 0.0.0.0, --host, sandbox]
    ports: ["127.0.0.1:9001:9001"]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fs, "http://127.0.0.1:9001/"]

networks:
  redis: {internal: true}

volumes:
  gateway:
  daemon:
  redis:
  prometheus:
  alertmanager:
