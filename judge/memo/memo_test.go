package memo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/memo"
)

func TestOnlyAWholeAndLastingAnswerIsReused(t *testing.T) {
	store := memo.Store(t.TempDir())
	ask := func(answer string, lasting bool, question ...string) string {
		return memo.Value(store, func() (string, bool) { return answer, lasting }, question...)
	}
	ask("passing", false, "q")
	ask("not text: \xff", true, "q")
	assert.Equal(t, "first", ask("first", true, "q"))
	assert.Equal(t, "first", ask("second", true, "q"))
	assert.Equal(t, "other", ask("other", false, "q", ""))

	files, err := filepath.Glob(filepath.Join(string(store), "*/*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	content, err := os.ReadFile(files[0])
	require.NoError(t, err)
	content[len(content)-2] = 'X'
	require.NoError(t, os.WriteFile(files[0], content, 0o600))
	assert.Equal(t, "third", ask("third", true, "q"))

	for i := range 60 {
		ask("more", true, fmt.Sprint(i))
	}
	assert.Len(t, memo.Idle(filepath.Dir(files[0]), 0), 48)
}

func TestWhatIsDerivedIsKeptByQuestionAndContent(t *testing.T) {
	store := memo.Store(t.TempDir())
	derive := func(question, content, answer string, err error) string {
		got, _ := store.Derive(question, []byte(content), func([]byte) ([]byte, error) { return []byte(answer), err })
		return string(got)
	}
	derive("q", "a", "failed", os.ErrDeadlineExceeded)
	derive("q", "a", string(make([]byte, 1<<20)), nil)
	assert.Equal(t, []string{"1", "1", "3", "4"}, []string{derive("q", "a", "1", nil), derive("q", "a", "2", nil), derive("q", "b", "3", nil), derive("r", "a", "4", nil)})
}

func TestASieveForgetsWhatIsNoLongerMet(t *testing.T) {
	store := memo.Store(t.TempDir())
	for _, run := range [][]string{{"old", "steady"}, {"steady", "new"}} {
		sieve := store.Sieve("q")
		for _, blob := range run {
			sieve.Drop(blob)
		}
		sieve.Keep()
	}
	sieve := store.Sieve("q")
	assert.Equal(t, []bool{false, true, true}, []bool{sieve.Empty("old"), sieve.Empty("steady"), sieve.Empty("new")})
	assert.False(t, store.Sieve("another").Empty("steady"))
}
