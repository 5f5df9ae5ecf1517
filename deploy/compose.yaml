# Lattice with Postgres, on one machine. docs/install.md has the steps.
name: lattice

services:
  lattice:
    image: lattice
    pull_policy: never
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        VERSION: ${VERSION:-devel}
    command: [serve, --config, /etc/lattice/config.yaml]
    environment:
      LATTICE_DATABASE_URL: postgres://lattice@postgres/lattice?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
      LATTICE_SHUTDOWN_GRACE: 60s
      LATTICE_WORKERS: "2"
    ports:
      - 127.0.0.1:8080:8080 # for your proxy, which ends TLS
    volumes:
      - credentials:/etc/lattice:ro
      - data:/var/lib/lattice
    tmpfs: [/tmp]
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
      interval: 15s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 90s
    # Two runs at the sandbox's default limits, a warm-up and the service.
    mem_limit: 13g
    pids_limit: 16384
    read_only: true
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # The sandbox needs these three: Docker's defaults deny it namespaces, mounts and a /proc.
      - seccomp=./seccomp.json
      - apparmor=lattice
      - systempaths=unconfined

  # docker compose run --rm setup --url https://YOUR-HOST --org YOUR-ORG
  setup:
    image: lattice
    pull_policy: never
    profiles: [setup]
    entrypoint: [lattice, setup, --paste, --dir, /etc/lattice]
    command: []
    volumes:
      - credentials:/etc/lattice
    cap_drop: [ALL]

  postgres:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: lattice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      # Over TCP, since the server that the first start sets up with has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lattice]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    shm_size: 256m
    security_opt:
      - no-new-privileges:true

networks:
  database:
    internal: true

volumes:
  credentials:
  data:
  postgres:
