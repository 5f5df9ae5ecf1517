package change_test

import (
	"os"
	"testing"

	"lattice/judge"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}
