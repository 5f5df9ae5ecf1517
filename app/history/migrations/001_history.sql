-- Only what SQLite and Postgres share. Times are microseconds since 1970, and
-- days are whole UTC days since then.
--
-- No index of history_runs or of the daily tables starts with the repository.
-- A viewer may read nearly all of them, and the planner would then sort every
-- row where it can walk an index in the order of the answer.

-- +goose Up
CREATE TABLE history_repositories (
    id   BIGINT PRIMARY KEY,
    name TEXT NOT NULL
);

-- One narrow row for each run. The columns from "changes" on are what the run
-- adds to its day, given the other runs of its change.
CREATE TABLE history_runs (
    id          TEXT NOT NULL,
    repository  BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL,
    change      TEXT NOT NULL,
    head_sha    TEXT NOT NULL,
    author      TEXT NOT NULL,
    agent       TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    facts       TEXT NOT NULL,
    changes     BIGINT NOT NULL DEFAULT 0,
    first_pass  BIGINT NOT NULL DEFAULT 0,
    with_spec   BIGINT NOT NULL DEFAULT 0,
    greens      BIGINT NOT NULL DEFAULT 0,
    retries     BIGINT NOT NULL DEFAULT 0,
    escalations BIGINT NOT NULL DEFAULT 0,
    waivers     BIGINT NOT NULL DEFAULT 0,
    escaped     BIGINT NOT NULL DEFAULT 0,
    lessons     BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (id, repository)
);
CREATE INDEX history_runs_by_time ON history_runs (ended_at, id, repository, author, agent, verdict);
CREATE INDEX history_runs_by_change ON history_runs (change, repository, ended_at, id);
CREATE INDEX history_runs_by_commit ON history_runs (head_sha);

CREATE TABLE history_records (
    run        TEXT NOT NULL,
    repository BIGINT NOT NULL,
    source     TEXT NOT NULL,
    revisions  TEXT NOT NULL,
    claim      TEXT NOT NULL,
    record     TEXT NOT NULL,
    envelope   TEXT NOT NULL,
    PRIMARY KEY (run, repository)
);

-- The logs of a run, as gzipped JSON. The content is NULL once it is pruned.
CREATE TABLE history_logs (
    run        TEXT NOT NULL,
    repository BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    content    BYTEA,
    PRIMARY KEY (run, repository)
);
CREATE INDEX history_logs_by_age ON history_logs (ended_at) WHERE content IS NOT NULL;

-- The specs whose criteria a run judged.
CREATE TABLE history_specs (
    run        TEXT NOT NULL,
    repository BIGINT NOT NULL,
    spec       TEXT NOT NULL,
    ended_at   BIGINT NOT NULL,
    author     TEXT NOT NULL,
    agent      TEXT NOT NULL,
    PRIMARY KEY (run, repository, spec)
);
CREATE INDEX history_specs_by_name ON history_specs (repository, spec, ended_at, run, author, agent);

CREATE TABLE history_outcomes (
    id         TEXT NOT NULL,
    repository BIGINT NOT NULL,
    run        TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    type       TEXT NOT NULL,
    document   TEXT NOT NULL,
    PRIMARY KEY (id, repository)
);
CREATE INDEX history_outcomes_by_run ON history_outcomes (run, repository, type);

-- The daily tables are rebuilt from history_runs, one day of one repository at a time.
CREATE TABLE history_days (
    day         BIGINT NOT NULL,
    repository  BIGINT NOT NULL,
    author      TEXT NOT NULL,
    agent       TEXT NOT NULL,
    runs        BIGINT NOT NULL,
    passed      BIGINT NOT NULL,
    changes     BIGINT NOT NULL,
    first_pass  BIGINT NOT NULL,
    with_spec   BIGINT NOT NULL,
    greens      BIGINT NOT NULL,
    retries     BIGINT NOT NULL,
    escalations BIGINT NOT NULL,
    waivers     BIGINT NOT NULL,
    escaped     BIGINT NOT NULL,
    lessons     BIGINT NOT NULL
);
CREATE INDEX history_days_whole ON history_days (
    day, repository, author, agent, runs, passed, changes, first_pass, with_spec, greens, retries, escalations, waivers, escaped, lessons
);

CREATE TABLE history_blocks (
    day        BIGINT NOT NULL,
    gate       TEXT NOT NULL,
    category   TEXT NOT NULL,
    repository BIGINT NOT NULL,
    author     TEXT NOT NULL,
    agent      TEXT NOT NULL,
    blocks     BIGINT NOT NULL
);
CREATE INDEX history_blocks_whole ON history_blocks (day, gate, category, repository, author, agent, blocks);

-- +goose Down
DROP TABLE history_blocks;
DROP TABLE history_days;
DROP TABLE history_outcomes;
DROP TABLE history_specs;
DROP TABLE history_logs;
DROP TABLE history_records;
DROP TABLE history_runs;
DROP TABLE history_repositories;
