-- +goose Up
ALTER TABLE pulls ADD COLUMN head_label TEXT NOT NULL DEFAULT '';
ALTER TABLE pulls ADD COLUMN by_bot BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE pulls ADD COLUMN merged BOOLEAN NOT NULL DEFAULT FALSE;

-- Each pull request's count of retries, as JSON.
CREATE TABLE ledgers (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    ledger     TEXT NOT NULL,
    PRIMARY KEY (repository, number)
);

-- The branch, commits and changes by which a pull request's work is known again in another.
CREATE TABLE marks (
    repository BIGINT NOT NULL,
    mark       TEXT NOT NULL,
    number     BIGINT NOT NULL,
    PRIMARY KEY (repository, mark, number)
);
CREATE INDEX marks_by_pull ON marks (repository, number);
INSERT INTO marks SELECT repository, 'commit ' || head_sha, number FROM pulls WHERE escalation <> 'null';

-- The escalations that a maintainer has lifted, which pass to no further pull request.
CREATE TABLE lifted_escalations (
    repository BIGINT NOT NULL,
    id         TEXT NOT NULL,
    PRIMARY KEY (repository, id)
);

-- +goose Down
DROP TABLE lifted_escalations;
DROP TABLE marks;
DROP TABLE ledgers;
ALTER TABLE pulls DROP COLUMN merged;
ALTER TABLE pulls DROP COLUMN by_bot;
ALTER TABLE pulls DROP COLUMN head_label;
