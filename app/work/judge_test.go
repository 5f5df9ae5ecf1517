package work

import (
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/store"
)

func TestAPublishedFailureDoesNotSayWhereTheDatabaseIs(t *testing.T) {
	_, err := pgx.Connect(t.Context(), "postgres://owner@/verdicts?host="+t.TempDir())
	require.ErrorContains(t, err, "user=owner")
	published := func(cause error) string { return failure(target{}, store.Pull{}, store.Run{}, cause).Error.Message }
	assert.Equal(t, "the service's database failed, and its log says how", published(fmt.Errorf("could not fetch the commits: %w", err)))
	assert.Equal(t, "no such commit", published(errors.New("no such commit")))
}
