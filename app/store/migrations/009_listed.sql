-- +goose Up
-- The App in whose installations a repository was last listed, and since when it has not been.
ALTER TABLE repositories ADD COLUMN listed_for TEXT NOT NULL DEFAULT '';
ALTER TABLE repositories ADD COLUMN missing_since BIGINT;

-- +goose Down
ALTER TABLE repositories DROP COLUMN missing_since;
ALTER TABLE repositories DROP COLUMN listed_for;
