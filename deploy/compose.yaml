# One server on SQLite. Coolify adds the Traefik routes itself; for your own Traefik, add compose.traefik.yaml.
# It has no `name:`, which would leave existing installs' volumes behind. New ones get theirs from .env.example.
services:
  web:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 40s
    expose: ["8000"]
    volumes: ["data:/data"]
    cap_drop: [ALL]
    environment:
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
      MENTORING_BACKUP_DIR: /data/backups
      # No port is published, so requests come only from the proxy, on one of Docker's private networks.
      MENTORING_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7

volumes:
  data:
