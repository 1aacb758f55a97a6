# Slotsheet on PostgreSQL and Redis, behind Caddy. docs/deployment.md says how to start it.
name: slotsheet

x-slotsheet: &slotsheet
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    SLOTSHEET_URL: https://${DOMAIN:?Set DOMAIN in deploy/.env}
    DATABASE_URL: postgres://slotsheet:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/slotsheet
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 60s # the turns in hand, then the tables

services:
  web:
    <<: *slotsheet
    command: serve --host 0.0.0.0 --no-worker
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      start_period: 60s

  worker:
    <<: *slotsheet
    command: worker
    deploy:
      replicas: 2

  postgres:
    image: postgres:15
    command: postgres -c max_connections=200 -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: slotsheet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, slotsheet]
      interval: 3s
      retries: 20
    restart: unless-stopped

  redis:
    image: redis:7.2
    command: [redis-server, --save, ""] # it only wakes workers, so it keeps nothing
    restart: unless-stopped

  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  database:
  certificates:
