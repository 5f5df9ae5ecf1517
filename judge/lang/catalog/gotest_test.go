package catalog_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

const goModule = "-- go.mod --\nmodule example.com/m\n\ngo 1.22\n"

func TestGoStatuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- a/a_test.go --
package a
import ("fmt"; "testing")
func TestPass(t *testing.T) { fmt.Println("=== RUN   TestNever\n--- PASS: TestNever (0.00s)"); t.Log("hidden") }
func TestFail(t *testing.T) {
	t.Log("only a log")
	t.Errorf("got 1\nwant 2")
}
func TestSkip(t *testing.T) { t.Skip("later") }
func TestAllSkipped(t *testing.T) { t.Run("a b/c", func(t *testing.T) { t.SkipNow() }) }
func TestTable(t *testing.T) {
	for _, name := range []string{"one", "two"} {
		t.Run(name, func(t *testing.T) { t.Parallel(); if name == "two" { t.Fatal("no") } })
	}
}
func TestParentFails(t *testing.T) { t.Run("fine", func(*testing.T) {}); t.Error("parent") }
func TestParentSkips(t *testing.T) { t.Run("fine", func(*testing.T) {}); t.Skip("parent") }
func TestTwice(t *testing.T) {
	t.Run("x", func(t *testing.T) { t.Skip("first") })
	t.Run("x", func(t *testing.T) {})
}
-- a/later_test.go --
//go:build later
package a
import "testing"
func TestNever(t *testing.T) {}
func TestTagged(t *testing.T) {}
-- a/now_test.go --
//go:build !later
package a
import "testing"
func TestTagged(t *testing.T) {}
-- build/b.go --
package build
var X = missing
-- build/b_test.go --
package build
-- exits/e_test.go --
package exits
import ("log"; "testing")
func TestExits(t *testing.T) { log.SetFlags(0); log.Fatal("no database") }
-- main/m_test.go --
package m
import ("testing")
func TestMain(m *testing.M) { panic("no setup") }
-- panics/p.go --
package panics
func Boom() { panic("boom") }
-- panics/p_test.go --
package panics
import "testing"
func TestWaits(t *testing.T) { t.Parallel() }
func TestPanics(t *testing.T) { t.Run("inner", func(*testing.T) { Boom() }) }
func TestAfter(t *testing.T) {}
-- empty/e.go --
package empty
`)
	p.write("a/generated_test.go", "package a\nimport \"testing\"\nfunc TestUncommitted(t *testing.T) {}\n")
	r := p.record("go test ./...")
	r.expect(t, 1, `
		a/a_test.go:3 [TestPass] passed
		a/a_test.go:4 [TestFail] failed a/a_test.go:6: got 1 | want 2
		a/a_test.go:8 [TestSkip] skipped a/a_test.go:8: later
		a/a_test.go:9 [TestAllSkipped > a_b/c] skipped
		a/a_test.go:10 [TestTable > one] passed
		a/a_test.go:10 [TestTable > two] failed a/a_test.go:12: no
		a/a_test.go:15 [TestParentFails] failed a/a_test.go:15: parent
		a/a_test.go:15 [TestParentFails > fine] passed
		a/a_test.go:16 [TestParentSkips > fine] skipped a/a_test.go:16: parent
		a/a_test.go:18 [TestTwice > x] skipped a/a_test.go:18: first
		a/a_test.go:19 [TestTwice > x#01] passed
		a/now_test.go:4 [TestTagged] passed
		build [] broken build/b.go:2: undefined: missing
		exits/e_test.go:3 [TestExits] failed exits/e_test.go:3: no database
		main [] broken main/m_test.go:3: panic: no setup
		panics/p_test.go:4 [TestPanics > inner] failed panics/p.go:2: panic: boom`)
	assert.Contains(t, r.output, "--- FAIL: TestTable (0.00s)\n    --- FAIL: TestTable/two (0.00s)\n        a_test.go:12: no\n")
	assert.Contains(t, r.output, "build/b.go:2:9: undefined: missing\n")
	assert.Contains(t, r.output, "?   \texample.com/m/empty\t[no test files]\n")
	assert.NotContains(t, r.output, "hidden")
}

func TestGoTimeoutAndCount(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- a_test.go --
package a
import ("testing"; "time")
var runs int
func TestSecondTime(t *testing.T) { if runs++; runs == 2 { t.Fatal("second") } }
func TestHangs(t *testing.T) {
	time.Sleep(time.Hour)
}
`)
	p.record("go test -count=3 -run Second; go test -timeout 1s -run Hangs").expect(t, 1, `
		a_test.go:4 [TestSecondTime] failed a_test.go:4: second
		a_test.go:5 [TestHangs] failed a_test.go:6: panic: test timed out after 1s`)
}

func TestGoCommandsKeepTheirOutput(t *testing.T) {
	t.Parallel()
	const archive = `
-- Makefile --
test:
	cd sub && go test ./... -short
-- sub/go.mod --
module example.com/sub
-- sub/a_test.go --
package a
import ("flag"; "testing")
var _ = flag.String("own", "", "")
func TestA(t *testing.T) { t.Log("a log") }
`
	p := newProject(t, archive)
	times := regexp.MustCompile(`\d+\.\d+s|\(cached\)`)
	for _, script := range []string{
		"make test",
		"cd sub && go test",
		"go -C sub test -v . > out.txt; cat out.txt",
		"cd sub && go test a_test.go -own x -v -args -own y",
		"cd sub && GOFLAGS=-v go test -ldflags=-s -coverprofile c.out . && head -1 c.out",
		`cd sub && go test -json . | grep -c '"Action":"pass"'`,
	} {
		r := p.record(script)
		r.expect(t, 0, "sub/a_test.go:4 [TestA] passed")
		assert.Equal(t, times.ReplaceAllString(p.bare(script).output, ""), times.ReplaceAllString(r.output, ""), script)
	}
	for _, script := range []string{"go version", "go -C sub list", "cd sub && go test -list .", "cd sub && go test -count=x"} {
		bare, r := p.bare(script), p.record(script)
		r.expect(t, bare.code, "")
		assert.Equal(t, times.ReplaceAllString(bare.output, ""), times.ReplaceAllString(r.output, ""), script)
	}
}

func TestGoCacheServesOnlyWhatIsSound(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- wanted/w_test.go --
package wanted
import "testing"
func TestWanted(t *testing.T) {}
-- other/o_test.go --
package other
import "testing"
func TestOther(t *testing.T) {}
-- shell/s.go --
package shell
import "os/exec"
func Check() error { return exec.Command("/bin/sh", "../check.sh").Run() }
-- child/c_test.go --
package child
import ("testing"; "example.com/m/shell")
func TestChild(t *testing.T) { if shell.Check() != nil { t.Fatal("check failed") } }
-- path/p_test.go --
package path
import ("os"; "testing")
func TestLooksUp(t *testing.T) { os.Getenv("PATH") }
-- check.sh --
exit 0
`)
	p.wanted = []string{"wanted/w_test.go"}
	p.record("go test ./...").expect(t, 0, "wanted/w_test.go:3 [TestWanted] passed")
	p.write("check.sh", "exit 1")
	r := p.record("go test ./...")
	r.expect(t, 1, `
		child/c_test.go:3 [TestChild] failed child/c_test.go:3: check failed
		wanted/w_test.go:3 [TestWanted] passed`)
	assert.Equal(t, []string{"other\t(cached)"}, regexp.MustCompile(`\w+\t\(cached\)`).FindAllString(r.output, -1))
}

func TestGoOnly(t *testing.T) {
	t.Parallel()
	p := newProject(t, goModule+`
-- a/a_test.go --
package a
import "testing"
func TestOne(t *testing.T) {}
func TestOneMore(t *testing.T) { t.Fail() }
-- b/b_test.go --
package b
import "testing"
func TestOne(t *testing.T) { t.Fail() }
`)
	p.wanted, p.only = nil, []lang.Outcome{{File: "a/a_test.go", Names: []string{"TestOne", "case"}}}
	for range 2 {
		p.record("go test ./... -short").expect(t, 0, "a/a_test.go:3 [TestOne] passed")
	}
}

func TestGoTestify(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- run_test.go --
package a
import ("testing"; "github.com/stretchr/testify/suite")
func TestA(t *testing.T) { suite.Run(t, new(A)) }
func TestB(t *testing.T) { suite.Run(t, &B{}) }
-- suite_test.go --
package a
import "github.com/stretchr/testify/suite"
type A struct{ suite.Suite }
type B struct{ suite.Suite }
func (s *A) TestSame() { s.Run("sub", func() {}) }
func (s *B) TestSame() { s.Equal(1, 2) }
`)
	// This module's own requirements are sure to be in the module cache.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", "..", "..", name))
		require.NoError(t, err)
		p.files[name] = string(content)
		p.write(name, string(content))
	}
	p.record("go test -mod=mod .").expect(t, 1, `
		suite_test.go:5 [TestA > TestSame > sub] passed
		suite_test.go:6 [TestB > TestSame] failed suite_test.go:6: Not equal: | expected: 1 | actual  : 2`)
}
