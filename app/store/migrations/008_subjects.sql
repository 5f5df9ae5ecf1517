-- +goose Up
-- The specs, routes and tables that each open pull request changes.
CREATE TABLE subjects (
    repository BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    base_ref   TEXT NOT NULL,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    PRIMARY KEY (repository, number, kind, name)
);
CREATE INDEX subjects_by_name ON subjects (repository, kind, name);

-- +goose Down
DROP TABLE subjects;
