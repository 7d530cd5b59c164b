# One machine's stack, with no logins: docker compose --file deploy/compose.yaml up --build
name: turnout

services:
  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # A client is sent on to the advertised address, so the host and the containers need one each.
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      # By default, groups and transactions need three brokers.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]

  # It publishes no port, so that `--scale worker=N` works. It waits for Kafka by itself.
  worker: &turnout
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: turnout:0.1.0
    pull_policy: build
    restart: unless-stopped
    depends_on: [kafka]
    environment: &settings
      TURNOUT_BOOTSTRAP_SERVERS: kafka:19092
      # Passed on from your shell, where they are set.
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      TURNOUT_HOURLY_BUDGET_USD:
    init: true
    stop_grace_period: 45s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # With `--profile server`, and TURNOUT_SERVER_TOKEN set in your shell.
  server:
    <<: *turnout
    profiles: [server]
    # The same build. Two services that build at once cannot share a tag.
    image: turnout-server
    command: [serve, --host, 0.0.0.0, --data-dir, /home/turnout]
    ports: ["127.0.0.1:8787:8787"]
    environment:
      <<: *settings
      TURNOUT_SERVER_TOKEN:
      # The image's health check asks this port.
      TURNOUT_METRICS_PORT: 8787
    volumes: ["server:/home/turnout"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.3.1
    restart: unless-stopped
    depends_on: [prometheus]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/decisions.json
    volumes:
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro

volumes:
  kafka:
  prometheus:
  server:
