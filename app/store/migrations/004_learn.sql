-- +goose Up
-- The draft that an escalation wrote from this run, and the time of that escalation.
ALTER TABLE runs ADD COLUMN learn_draft TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN learn_draft_for BIGINT;

-- +goose Down
ALTER TABLE runs DROP COLUMN learn_draft_for;
ALTER TABLE runs DROP COLUMN learn_draft;
