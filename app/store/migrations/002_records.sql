-- The history has tables and migrations of its own. Judged runs that are not in
-- it yet, such as all those from before it, are copied there at the next sweep.

-- +goose Up
ALTER TABLE runs ADD COLUMN recorded BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX runs_to_record ON runs (repository, number) WHERE state = 'judged' AND NOT recorded;

-- +goose Down
DROP INDEX runs_to_record;
ALTER TABLE runs DROP COLUMN recorded;
