-- Counts the runs of each repository without sorting.

-- +goose Up
CREATE INDEX history_figures_by_repository ON history_figures (repository, day, author, agent, pass, fail, escalation);

-- +goose Down
DROP INDEX history_figures_by_repository;
