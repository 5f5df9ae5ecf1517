-- +goose Up
-- The entries of merge queues, each with its latest run.
CREATE TABLE merge_groups (
    repository BIGINT NOT NULL,
    head_sha   TEXT NOT NULL,
    base_ref   TEXT NOT NULL,
    start_sha  TEXT NOT NULL,
    number     BIGINT NOT NULL,
    pull_head  TEXT NOT NULL,
    queued_at  BIGINT NOT NULL,
    deadline   BIGINT NOT NULL,
    live       BOOLEAN NOT NULL,
    ended_at   BIGINT NOT NULL,
    run        TEXT NOT NULL,
    state      TEXT NOT NULL,
    job        BIGINT NOT NULL,
    alarm      BIGINT NOT NULL,
    rules_at   TEXT NOT NULL,
    report     TEXT NOT NULL,
    ahead      TEXT NOT NULL,
    PRIMARY KEY (repository, head_sha)
);
CREATE INDEX merge_groups_by_pull ON merge_groups (repository, number);

-- A commit of the base whose rules are those that the run was given.
ALTER TABLE runs ADD COLUMN rules_at TEXT NOT NULL DEFAULT '';

-- What the verdict's comment was last made to say.
ALTER TABLE pulls ADD COLUMN comment_content TEXT NOT NULL DEFAULT '';

-- The last comparison with GitHub. From here on, the table has every repository of every installation.
ALTER TABLE repositories ADD COLUMN survey TEXT NOT NULL DEFAULT '{}';
ALTER TABLE repositories ADD COLUMN surveyed_at BIGINT NOT NULL DEFAULT 0;
-- When one of its open pull requests last changed, as of that comparison.
ALTER TABLE repositories ADD COLUMN stirred_at BIGINT NOT NULL DEFAULT 0;
-- Earlier commands were not remembered by their comments, and must not be obeyed again.
ALTER TABLE repositories ADD COLUMN commands_after BIGINT NOT NULL DEFAULT 0;
UPDATE repositories SET commands_after = (SELECT COALESCE(MAX(received_at), 0) FROM deliveries);

CREATE INDEX checks_unfinished ON checks (repository) WHERE unsure OR (github_id <> 0 AND status <> 'completed');

-- +goose Down
DROP INDEX checks_unfinished;
ALTER TABLE repositories DROP COLUMN commands_after;
ALTER TABLE repositories DROP COLUMN stirred_at;
ALTER TABLE repositories DROP COLUMN surveyed_at;
ALTER TABLE repositories DROP COLUMN survey;
ALTER TABLE pulls DROP COLUMN comment_content;
ALTER TABLE runs DROP COLUMN rules_at;
DROP TABLE merge_groups;
