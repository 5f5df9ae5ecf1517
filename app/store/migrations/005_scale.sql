-- +goose Up
-- A process that serves has a lease, and renews it. Its jobs and locks go when the lease does.
CREATE TABLE leases (
    id          TEXT PRIMARY KEY,
    process     TEXT NOT NULL,
    judges      BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);

CREATE TABLE locks (
    name  TEXT PRIMARY KEY,
    lease TEXT NOT NULL REFERENCES leases ON DELETE CASCADE
);

-- The public half of the key with which all processes sign. It has one row.
CREATE TABLE signing_key (
    pem TEXT NOT NULL
);

-- Until when GitHub has told an installation to wait.
CREATE TABLE rate_limits (
    installation BIGINT PRIMARY KEY,
    held_until   BIGINT NOT NULL
);

-- Who is signed in to the dashboard. Only the visitor's cookie opens "sealed".
CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    account    BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    sealed     BYTEA NOT NULL
);
CREATE INDEX sessions_by_account ON sessions (account, expires_at);

CREATE INDEX runs_by_job ON runs (job, repository, number, state);

-- +goose Down
DROP INDEX runs_by_job;
DROP TABLE sessions;
DROP TABLE rate_limits;
DROP TABLE signing_key;
DROP TABLE locks;
DROP TABLE leases;
