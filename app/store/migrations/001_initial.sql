-- Only what SQLite and Postgres share. Times are microseconds since 1970.

-- +goose Up
CREATE TABLE deliveries (
    id          TEXT PRIMARY KEY,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);

-- The repositories that have had a run or a warm-up.
CREATE TABLE repositories (
    id           BIGINT PRIMARY KEY,
    installation BIGINT NOT NULL,
    owner        TEXT NOT NULL,
    name         TEXT NOT NULL,
    first_seen   BIGINT NOT NULL,
    warm_queued  BOOLEAN NOT NULL DEFAULT FALSE,
    warm_commit  TEXT NOT NULL DEFAULT ''
);

CREATE TABLE pulls (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    open       BOOLEAN NOT NULL,
    draft      BOOLEAN NOT NULL,
    author     TEXT NOT NULL,
    head_sha   TEXT NOT NULL,
    base_ref   TEXT NOT NULL,
    inputs     TEXT NOT NULL,
    clone_url  TEXT NOT NULL,
    repo_url   TEXT NOT NULL,
    run        TEXT NOT NULL,
    comment    BIGINT NOT NULL,
    escalation TEXT NOT NULL,
    PRIMARY KEY (repository, number)
);
CREATE INDEX pulls_by_head ON pulls (repository, head_sha);
CREATE INDEX pulls_by_base ON pulls (repository, open, base_ref);

CREATE TABLE runs (
    id           TEXT PRIMARY KEY,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    position     BIGINT NOT NULL,
    job          BIGINT NOT NULL,
    head_sha     TEXT NOT NULL,
    base_ref     TEXT NOT NULL,
    description  TEXT NOT NULL,
    state        TEXT NOT NULL,
    published_at BIGINT,
    report       TEXT NOT NULL DEFAULT 'null',
    UNIQUE (repository, number, position)
);

CREATE TABLE approvals (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    digest     TEXT NOT NULL,
    approver   TEXT NOT NULL,
    waiver     BOOLEAN NOT NULL,
    reason     TEXT NOT NULL,
    given_at   BIGINT NOT NULL,
    PRIMARY KEY (repository, number, digest, approver, waiver)
);

-- The newest check run of each name on a commit.
CREATE TABLE checks (
    repository  BIGINT NOT NULL,
    head_sha    TEXT NOT NULL,
    name        TEXT NOT NULL,
    number      BIGINT NOT NULL,
    external_id TEXT NOT NULL,
    github_id   BIGINT NOT NULL,
    status      TEXT NOT NULL,
    annotations BIGINT NOT NULL,
    content     TEXT NOT NULL,
    unsure      BOOLEAN NOT NULL,
    PRIMARY KEY (repository, head_sha, name)
);

-- +goose Down
DROP TABLE checks;
DROP TABLE approvals;
DROP TABLE runs;
DROP TABLE pulls;
DROP TABLE repositories;
DROP TABLE deliveries;
