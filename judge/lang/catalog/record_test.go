package catalog_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

func TestRunnersThatTestsStartAreLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- inner.sh --
set -e
go test ./inner | grep -q '^ok'
pytest -q inner | grep -q '1 passed'
env -u NODE_TEST_CONTEXT node --test inner/a.test.mjs | grep -q 'pass 1'
-- inner/a_test.go --
package inner
import "testing"
func TestInner(t *testing.T) { if testing.Verbose() { t.Fail() } }
-- inner/test_inner.py --
def test_inner(): pass
-- inner/a.test.mjs --
import test from "node:test";
test("inner", () => {});
-- outer_test.go --
package outer
import ("os/exec"; "testing")
func TestOuter(t *testing.T) { if out, err := exec.Command("bash", "inner.sh").CombinedOutput(); err != nil { t.Fatal(string(out)) } }
-- test_outer.py --
import subprocess, pytest
def test_outer():
    subprocess.run(["bash", "inner.sh"], check=True)
    assert pytest.main(["inner"]) == 0
-- outer.test.mjs --
import { execSync } from "node:child_process";
import test from "node:test";
test("outer", () => { execSync("bash inner.sh"); });
`)
	p.record("go test . && pytest test_outer.py && node --test outer.test.mjs").expect(t, 0, `
		outer.test.mjs:3 [outer] passed
		outer_test.go:3 [TestOuter] passed
		test_outer.py:2 [test_outer] passed`)
}

func TestDamagedResultsAreRefused(t *testing.T) {
	t.Parallel()
	write := func(content string) func(string) error {
		return func(file string) error { return os.WriteFile(file, []byte(content), 0o644) }
	}
	p := newProject(t, "-- test_a.py --\ndef test_a(): pass\n")
	for name, c := range map[string]struct {
		leave func(file string) error
		want  string
	}{
		"link":      {func(file string) error { return os.Symlink(filepath.Join(p.root, "test_a.py"), file) }, "not a regular file"},
		"fifo":      {func(file string) error { return syscall.Mkfifo(file, 0o644) }, "not a regular file"},
		"cut short": {write(`{"File": "test_a.py", "Na`), "damaged"},
		"long line": {write(strings.Repeat(" ", lang.MaxRecordBytes+1)), "larger than 1 MiB"},
		"status":    {write(`{"File": "test_a.py", "Names": ["test_a"], "Status": "fine"}`), "unknown status"},
		"huge": {func(file string) error {
			require.NoError(t, write("")(file))
			return os.Truncate(file, lang.MaxResultBytes+1)
		}, "larger than 128 MiB"},
		"folder moved out": {func(file string) error {
			require.NoError(t, os.Remove(filepath.Dir(file)))
			return os.Symlink(p.root, filepath.Dir(file))
		}, "escapes"},
	} {
		recorder, dir := p.recorder()
		require.NoError(t, c.leave(filepath.Join(dir, "pytest", lang.ResultsFolder, "a.jsonl")), name)
		_, err := recorder.Outcomes()
		require.ErrorContains(t, err, c.want, name)
	}
}
