# A team's cluster on one host. docs/deployment.md says what to put in .env.
name: footnoted

x-password: &password ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}

x-checked: &checked
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 60s

x-footnoted: &footnoted
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [{ path: .env, required: false }]
  # On Linux, this name for the host is not there by itself. A model or a proxy may run on the host.
  extra_hosts: ["host.docker.internal:host-gateway"]
  environment:
    FOOTNOTED_API_KEYS: ${FOOTNOTED_API_KEYS:?set it in .env, as NAME:KEY}
    FOOTNOTED_DATABASE_URL: postgresql://footnoted@postgres/footnoted
    FOOTNOTED_HOME: /data/home
    FOOTNOTED_SEARXNG_URL: http://searxng:8080
    FOOTNOTED_TEMPORAL_UI_URL: ${FOOTNOTED_TEMPORAL_UI_URL:-http://localhost:8233}
    PGPASSWORD: *password
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: default
  volumes:
    - data:/data
    # To search a folder, mount it here and set FOOTNOTED_DOCS=/docs.
    # - ./library:/docs:ro
  depends_on:
    postgres: { condition: service_healthy }
    searxng: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:10
  volumes: ["./deploy:/deploy:ro"]

services:
  gateway:
    <<: *footnoted
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *checked
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8080/readiness")

  worker:
    <<: *footnoted
    command: [worker, --alive-file, /tmp/alive]
    deploy: { replicas: 2 }
    stop_grace_period: 150s # a worker drains for up to two minutes
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, find /tmp/alive -mmin -1 | grep -q .]

  postgres:
    image: postgres:16
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: footnoted
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checked
      # By TCP, since the server that first fills the volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, footnoted]

  temporal-schema:
    <<: *temporal-tools
    entrypoint: [sh, /deploy/temporal-schema.sh]
    environment:
      SQL_PASSWORD: *password
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      BIND_ON_IP: 0.0.0.0
      DB: postgres12
      DB_PORT: 5432
      LOG_LEVEL: warn
      NUM_HISTORY_SHARDS: 64 # can't be changed after the first start
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: footnoted
      POSTGRES_PWD: *password
    volumes: ["./deploy/temporal.yaml:/etc/temporal/config/dynamicconfig/docker.yaml:ro"]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      <<: *checked
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    entrypoint: [sh, /deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

  # It asks for no key, and shows every owner's runs.
  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *checked
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
    depends_on:
      temporal: { condition: service_healthy }

  searxng:
    image: searxng/searxng:${SEARXNG_TAG:-latest} # an old one stops understanding its engines
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it in .env, for example to the output of openssl rand -hex 24}
    volumes:
      - ./deploy/searxng.yml:/etc/searxng/settings.yml:ro
      - searxng:/var/cache/searxng
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/healthz"]

volumes:
  data: # folders' indexes and downloaded models, which can be made again
  postgres:
  searxng:
