# The production set-up: PostgreSQL, Redis, a web server and workers. See docs/operations.md.
name: openclaw-parity

x-product: &product
  build: .
  env_file: .env
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

x-settings: &settings
  DATABASE_URL: postgres://parity:${POSTGRES_PASSWORD:?put a password of letters and digits in .env}@postgres/parity
  REDIS_URL: redis://redis/0
  OPENCLAW_PARITY_SECRET_KEY: ${OPENCLAW_PARITY_SECRET_KEY:?put 50 or more random characters in .env}

services:
  web:
    <<: *product
    command: [serve, --host, 0.0.0.0, --no-worker]
    environment: *settings
    # Loopback only: the TLS proxy on this machine is the one way in.
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *product
    command: [worker]
    environment: *settings
    healthcheck: { disable: true }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: parity
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, parity]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # Redis only wakes workers, so it keeps nothing on disk.
    command: [redis-server, --save, ""]

volumes:
  database:
