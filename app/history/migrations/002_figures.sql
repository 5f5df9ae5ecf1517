-- The shell Lattice's metrics, in a third daily table.

-- +goose Up
CREATE TABLE history_figures (
    day                  BIGINT NOT NULL,
    repository           BIGINT NOT NULL,
    author               TEXT NOT NULL,
    agent                TEXT NOT NULL,
    pass                 BIGINT NOT NULL,
    fail                 BIGINT NOT NULL,
    escalation           BIGINT NOT NULL,
    ac_total             BIGINT NOT NULL,
    ac_covered           BIGINT NOT NULL,
    drift                BIGINT NOT NULL,
    compliance           BIGINT NOT NULL,
    review_passed        BIGINT NOT NULL,
    review_failed        BIGINT NOT NULL,
    review_cannot_verify BIGINT NOT NULL,
    tdd_complete         BIGINT NOT NULL,
    tdd_invalid          BIGINT NOT NULL,
    retry_count          BIGINT NOT NULL,
    retry_runs           BIGINT NOT NULL,
    learn_drafts         BIGINT NOT NULL
);
CREATE INDEX history_figures_by_day ON history_figures (day, repository);

-- +goose Down
DROP TABLE history_figures;
