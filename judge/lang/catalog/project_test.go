package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

func TestMain(m *testing.M) {
	judge.Helper()
	os.Exit(m.Run())
}

// commit is a lang.Source in memory.
type commit map[string]string

func (c commit) Paths() []string { return slices.Sorted(maps.Keys(c)) }

func (c commit) ID(path string) string {
	if content, found := c[path]; found {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	}
	return ""
}

func (c commit) Read(path string) ([]byte, error) {
	if content, found := c[path]; found {
		return []byte(content), nil
	}
	return nil, os.ErrNotExist
}

func parseArchive(archive string) commit {
	files := commit{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// project is a commit and its checkout.
type project struct {
	t      *testing.T
	files  commit
	root   string
	env    []string
	wanted []string
	only   []lang.Outcome
}

// newProject wants every test file.
func newProject(t *testing.T, archive string) *project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &project{t: t, files: parseArchive(archive), root: root, env: append(os.Environ(), "npm_config_update_notifier=false")}
	for name, content := range p.files {
		p.write(name, content)
	}
	p.wanted = catalog.TestFiles(p.files)
	return p
}

// write changes the checkout alone.
func (p *project) write(name, content string) {
	p.t.Helper()
	file := filepath.Join(p.root, name)
	require.NoError(p.t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(p.t, os.WriteFile(file, []byte(content), 0o755))
}

type ran struct {
	code     int
	output   string
	outcomes []lang.Outcome
}

func (p *project) bare(script string, env ...string) ran {
	p.t.Helper()
	command := exec.Command("bash", "-c", script)
	command.Dir, command.Env = p.root, slices.Concat(p.env, env)
	output, _ := command.CombinedOutput()
	require.NotEqual(p.t, 127, command.ProcessState.ExitCode(), "a tool is missing; `make test` installs it\n%s", output)
	return ran{code: command.ProcessState.ExitCode(), output: string(output)}
}

func (p *project) recorder() (recorder *catalog.Recorder, dir string) {
	p.t.Helper()
	self, err := os.Executable()
	require.NoError(p.t, err)
	dir = filepath.Join(p.t.TempDir(), `it's a "$folder" [1]`)
	require.NoError(p.t, os.Mkdir(dir, 0o755))
	reports, err := os.OpenRoot(p.root)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { require.NoError(p.t, reports.Close()) })
	recorder, err = catalog.Record(catalog.Recording{
		Dir: dir, InsideDir: dir, Checkout: p.root, Self: self, Env: p.env,
		Reports: reports, Source: p.files, Parser: catalog.NewParser(), Wanted: p.wanted, Only: p.only,
	})
	require.NoError(p.t, err)
	return recorder, dir
}

func (p *project) record(script string) ran {
	p.t.Helper()
	recorder, _ := p.recorder()
	result := p.bare(script, recorder.Env()...)
	var err error
	result.outcomes, err = recorder.Outcomes()
	require.NoError(p.t, err, result.output)
	return result
}

// expect takes a line for each outcome: its file, declaration, names, status and problem.
func (r ran) expect(t *testing.T, code int, want string) {
	t.Helper()
	var lines []string
	for _, o := range r.outcomes {
		line := o.File
		if o.Test != nil {
			if o.Test.File != o.File {
				line += "<" + o.Test.File
			}
			line += fmt.Sprint(":", o.Test.Line)
		}
		line += fmt.Sprintf(" [%s] %s", strings.Join(o.Names, " > "), o.Status)
		if o.Problem.Message != "" {
			line += " " + describe(o.Problem)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	require.Equal(t, trimLines(want), strings.Join(lines, "\n"), r.output)
	require.Equal(t, code, r.code, r.output)
}

func describe(d lang.Diagnostic) string {
	return fmt.Sprintf("%s:%d: %s", d.File, d.Line, strings.ReplaceAll(d.Message, "\n", " | "))
}

func trimLines(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n")
}
