package claim_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/claim"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func TestAClaimHoldsUntilItExpires(t *testing.T) {
	board := claim.Open(t.TempDir())
	first, err := board.Take("fines", "T1", "first", time.Hour, noon)
	require.NoError(t, err)

	for _, holder := range []string{"second", "first"} {
		_, err = board.Take("fines", "T1", holder, time.Hour, noon.Add(59*time.Minute))
		require.ErrorIs(t, err, claim.HeldError{Claim: first}, holder)
	}
	require.ErrorContains(t, board.Release("fines", "T1", "second", noon), "claimed by first until 2027-01-04T13:00:00Z")
	require.Error(t, board.Finish("fines", "T1", "second", noon))
	_, err = board.Take("loans", "T1", "second", time.Minute, noon)
	require.NoError(t, err, "ids repeat across specs")

	second, err := board.Take("fines", "T1", "second", time.Hour, noon.Add(time.Hour))
	require.NoError(t, err)
	_, err = board.Renew("fines", "T1", "first", time.Hour, noon.Add(time.Hour))
	require.Error(t, err, "an expired claim is lost")
	claims, err := board.List(noon.Add(time.Hour))
	require.NoError(t, err)
	assert.Equal(t, []claim.Claim{second}, claims)
}

func TestAFinishedTaskIsNotTakenAgainUntilFreed(t *testing.T) {
	board := claim.Open(t.TempDir())
	require.NoError(t, board.Finish("fines", "T1", "first", noon))
	tomorrow := noon.AddDate(0, 0, 1)
	_, err := board.Take("fines", "T1", "second", time.Hour, tomorrow)
	require.ErrorContains(t, err, "was completed by first")
	require.NoError(t, board.Break("fines", "T1", tomorrow))
	_, err = board.Take("fines", "T1", "second", time.Hour, tomorrow)
	require.NoError(t, err)
}

func TestADamagedBoardIsLeftAsItIs(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "lattice", "claims.json")
	require.NoError(t, os.Mkdir(filepath.Dir(file), 0o755))
	require.NoError(t, os.WriteFile(file, []byte("[{"), 0o644))
	_, err := claim.Open(dir).Take("fines", "T1", "first", time.Hour, noon)
	require.ErrorContains(t, err, file+" is damaged")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "[{", string(content))
}
