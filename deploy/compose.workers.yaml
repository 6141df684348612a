# Web replicas and workers on PostgreSQL and Redis. Route to it as to compose.yaml.
x-mentoring: &mentoring
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: postgres,bullmq,sentry,apprise
  restart: unless-stopped
  init: true
  stop_grace_period: 40s
  cap_drop: [ALL]
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    MENTORING_DATABASE_URL: postgresql://mentoring:${POSTGRES_PASSWORD:?}@postgres/mentoring
    MENTORING_QUEUE_URL: redis://redis:6379
    MENTORING_BASE_URL: ${MENTORING_BASE_URL:?}
    MENTORING_MAIL_FROM: ${MENTORING_MAIL_FROM:?}
    MENTORING_SMTP_HOST: ${MENTORING_SMTP_HOST:-}
    MENTORING_SMTP_PORT: ${MENTORING_SMTP_PORT:-}
    MENTORING_SMTP_USER: ${MENTORING_SMTP_USER:-}
    MENTORING_SMTP_PASSWORD: ${MENTORING_SMTP_PASSWORD:-}
    MENTORING_SMTP_HELO: ${MENTORING_SMTP_HELO:-}
    MENTORING_SMTP_URL: ${MENTORING_SMTP_URL:-}
    MENTORING_ALERT_URL: ${MENTORING_ALERT_URL:-}
    MENTORING_PING_URL: ${MENTORING_PING_URL:-}
    MENTORING_SENTRY_DSN: ${MENTORING_SENTRY_DSN:-}
    MENTORING_SENTRY_CRONS: ${MENTORING_SENTRY_CRONS:-}
    MENTORING_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7

services:
  web:
    <<: *mentoring
    expose: ["8000"]
    deploy:
      replicas: 2

  worker:
    <<: *mentoring
    command: [mentoring, worker]
    # The image's check asks a web server, which a worker does not have.
    healthcheck:
      disable: true
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mentoring
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the temporary server of a first start already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mentoring]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that the database cannot rebuild, so it saves nothing.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]

volumes:
  postgres:
