package postgrestest

import (
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const repeated = "postgres:"

var shared = sync.OnceValues(func() (*Server, error) { return Start(Options{}) })

// URL returns an empty database, on a server that the process's tests share.
func URL(t testing.TB) string {
	t.Helper()
	server, err := shared()
	require.NoError(t, err)
	url, err := server.NewDatabase(t.Context())
	require.NoError(t, err)
	return url
}

// Chosen reports whether a test that suits either database is to use Postgres:
// under Repeat, or with LATTICE_TEST_DATABASE=postgres.
func Chosen(t testing.TB) bool {
	return os.Getenv("LATTICE_TEST_DATABASE") == "postgres" || strings.Contains(t.Name(), "/"+repeated)
}

// Address returns an empty database of the chosen kind.
func Address(t testing.TB) string {
	t.Helper()
	if Chosen(t) {
		return URL(t)
	}
	return filepath.Join(t.TempDir(), "new", "lattice.db")
}

// Repeat runs tests once more, with Postgres chosen.
func Repeat(t *testing.T, tests ...func(*testing.T)) {
	t.Parallel()
	for _, test := range tests {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(repeated+strings.TrimPrefix(path.Ext(name), "."), test)
	}
}
