package adopt_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/adopt"
	"lattice/judge/judgetest"
)

// faults lists the checks that are not ok, as "status name: message".
func faults(t *testing.T, dir string) []string {
	diagnosis, err := adopt.Doctor(t.Context(), dir)
	require.NoError(t, err)
	var found []string
	for _, check := range diagnosis.Checks {
		if check.Status != adopt.OK {
			assert.NotEmpty(t, check.Fix, check.Message)
			found = append(found, string(check.Status)+" "+check.Name+": "+check.Message)
		}
	}
	assert.Equal(t, !slices.ContainsFunc(found, func(line string) bool { return strings.HasPrefix(line, "fail") }), diagnosis.Ready)
	return found
}

func TestDoctor(t *testing.T) {
	rules := func(text string) func(*judgetest.Repo) {
		return func(r *judgetest.Repo) { r.Append(judgetest.Manifest, text); r.Commit("Change the rules") }
	}
	for want, damage := range map[string]func(*judgetest.Repo){
		"":                                    func(*judgetest.Repo) {},
		"fail git: this branch has no commit": func(r *judgetest.Repo) { r.Git("checkout", "--orphan", "new") },
		"fail git: this branch cannot be":     func(r *judgetest.Repo) { r.Git("checkout", "--orphan", "new"); r.Commit("Start again") },
		"fail git: there is no default":       func(r *judgetest.Repo) { r.Git("branch", "--move", "work") },
		"fail manifest: there is no":          func(r *judgetest.Repo) { r.Remove(judgetest.Manifest) },
		"fail manifest: git ignores": func(r *judgetest.Repo) {
			r.Git("rm", "--cached", judgetest.Manifest)
			r.Write(".gitignore", "manifest.yaml\n")
		},
		"fail manifest: lattice/manifest.yaml:4": rules("jugde: {}\n"),
		"warn manifest: main has another":        func(r *judgetest.Repo) { r.Append(judgetest.Manifest, "# New.\n") },
		"fail commands: lint needs no-such-linter": func(r *judgetest.Repo) {
			r.Write("Makefile", "lint:\n\tno-such-linter .\n")
			rules("  lint: make lint\n")(r)
		},
		"warn commands: lint needs no-such-linter":    rules("  lint: no-such-linter\njudge: { lint: warn }\n"),
		"warn commands: build needs no-such-compiler": rules("  build: no-such-compiler\njudge: { image: 'golang:1.24' }\n"),
		"warn tools: the tool db fails":               rules("tools: { required: [{ name: db, check: 'false' }] }\njudge: { image: 'golang:1.24' }\n"),
		"fail commands: build runs a script":          rules("  build: npm run build\n"),
		"fail commands: build watches":                rules("  build: node --watch a.js\n"),
		"warn runners: integration-test starts no":    rules("  integration_test: node check.js\n"),
		"fail tools: the required tool db":            rules("tools: { required: [{ name: db, check: 'false' }, { name: sh, check: 'true' }] }\n"),
		"fail projects: the project web":              rules("judge: { projects: [{ dir: web, commands: { build: 'true' } }] }\n"),
		"fail specs: " + judgetest.FineSpec:           func(r *judgetest.Repo) { r.Write(judgetest.FineSpec, "---\nstatus: drafted\n") },
		"warn specs: specs.paths: design/*.md match":  rules("specs: { paths: [design/*.md] }\n"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := judgetest.Library(t)
			r.Commit("Start")
			damage(r)
			if found := faults(t, r.Dir); want == "" {
				assert.Empty(t, found)
			} else if assert.Len(t, found, 1) {
				assert.Contains(t, found[0], want)
			}
		})
	}
}

func TestDoctorRunsNoCommand(t *testing.T) {
	t.Parallel()
	r := judgetest.Library(t)
	r.Append(judgetest.Manifest, "  build: touch ran\njudge: { setup: touch ran }\n")
	r.Commit("Start")
	assert.Empty(t, faults(t, r.Dir))
	assert.NoFileExists(t, filepath.Join(r.Dir, "ran"))
}
