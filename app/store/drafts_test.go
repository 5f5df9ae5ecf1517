package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/store"
)

func TestARunFromTheFirstSchemaCanBeLearntFrom(t *testing.T) {
	ctx, pull := t.Context(), store.Pull{Repository: 1, Number: 7}
	upgraded := upgradedFrom(t, `INSERT INTO runs VALUES
		('red', 1, 7, 0, 1, 'abc', 'main', '', 'judged', 1, '{"run_id":"red","findings":[{"severity":"fail"}]}'),
		('green', 1, 7, 1, 2, 'def', 'main', '', 'judged', 2, '{"run_id":"green","findings":[{"severity":"advice","seen":"\"severity\":\"fail\""}]}')`)

	report, err := upgraded.BlockedReport(ctx, pull)
	require.NoError(t, err)
	assert.Equal(t, "red", report.RunID)
	kept, err := upgraded.LearnDraft(ctx, pull)
	require.NoError(t, err)
	assert.Zero(t, kept)

	draft := store.LearnDraft{Markdown: "# Draft", EscalatedAt: time.Unix(1_800_000_000, 0).UTC()}
	require.NoError(t, upgraded.SaveLearnDraft(ctx, "red", draft))
	kept, err = upgraded.LearnDraft(ctx, pull)
	require.NoError(t, err)
	assert.Equal(t, draft, kept)
}
