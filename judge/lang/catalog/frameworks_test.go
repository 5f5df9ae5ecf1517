package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
)

// newNodeProject has the "new" or the "old" packages of the Makefile.
func newNodeProject(t *testing.T, age, archive string) *project {
	t.Helper()
	modules, err := filepath.Abs(filepath.Join("../../../.tools/node", age, "node_modules"))
	require.NoError(t, err)
	require.DirExists(t, modules, "`make test` installs it")
	p := newProject(t, archive)
	require.NoError(t, os.Symlink(modules, filepath.Join(p.root, "node_modules")))
	p.env = append(p.env, "CI=", "NODE_EXTRA_CA_CERTS=", "PATH="+filepath.Join(modules, ".bin")+":"+os.Getenv("PATH"))
	return p
}

// places leaves out the messages, which differ between runners and their versions.
func (r ran) places() string {
	var lines []string
	for _, o := range r.outcomes {
		line := o.File
		if o.Test != nil {
			line += fmt.Sprint(":", o.Test.Line)
		}
		line += fmt.Sprintf(" [%s] %s", strings.Join(o.Names, " > "), o.Status)
		if o.Status == lang.Failed || o.Status == lang.Broken {
			line += fmt.Sprintf(" %s:%d", o.Problem.File, o.Problem.Line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

const frameworkStatuses = `
-- package.json --
{"scripts": {"test": "cd app && $RUNNER"}}
-- app/package.json --
{}
-- app/a.test.js --
it("passes", () => {});
it("fails", () => {
  expect(1).toBe(2);
});
it.skip("skips", () => {});
it.todo("todo");
describe.skip("skipped", () => {
  it("inside", () => {});
});
describe("hook", () => {
  beforeAll(() => { throw new Error("no setup"); });
  it("after it", () => {});
});
it.each([
  [1],
  [2],
])("case %i", () => {});
it.skip("same", () => {});
it("same", () => {});
it.FAILING("known", () => expect(1).toBe(2));
it.concurrent("at once", async () => {});
it("snapshot", () => expect(1).toMatchSnapshot());
function shared() {
  it("twice", () => {});
}
describe("one", shared);
describe.each(["two"])("%s", () => { shared(); });
-- app/only.test.js --
it("left out", () => {});
it.only("chosen", () => {});
-- app/syntax.test.ts --
it("x", () => {});
const = = 1;
-- app/throws.test.js --
const x = 1;
null.y;
`

func TestJestAndVitestStatuses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ age, command, failing string }{
		{"new", "jest -u --reporters=summary", "failing"},
		{"old", "jest --watchAll --maxWorkers=2", "failing"},
		{"new", "vitest run --globals --allowOnly -u --reporter=dot", "fails"},
		{"old", "vitest --globals --allowOnly", "fails"},
	} {
		t.Run(c.age+" "+c.command, func(t *testing.T) {
			t.Parallel()
			p := newNodeProject(t, c.age, strings.NewReplacer("$RUNNER", c.command, "FAILING", c.failing).Replace(frameworkStatuses))
			p.write("app/uncommitted.test.js", `it("x", () => {});`)
			r := p.record("npm test")
			assert.Equal(t, trimLines(`
				app/a.test.js:1 [passes] passed
				app/a.test.js:2 [fails] failed app/a.test.js:3
				app/a.test.js:5 [skips] skipped
				app/a.test.js:6 [todo] skipped
				app/a.test.js:8 [skipped > inside] skipped
				app/a.test.js:12 [hook > after it] failed app/a.test.js:11
				app/a.test.js:14 [case 1] passed
				app/a.test.js:14 [case 2] passed
				app/a.test.js:18 [same] skipped
				app/a.test.js:19 [same] passed
				app/a.test.js:20 [known] expected to fail
				app/a.test.js:21 [at once] passed
				app/a.test.js:22 [snapshot] failed app/a.test.js:22
				app/a.test.js:24 [one > twice] passed
				app/a.test.js:24 [two > twice] passed
				app/only.test.js:1 [left out] skipped
				app/only.test.js:2 [chosen] passed
				app/syntax.test.ts [] broken app/syntax.test.ts:2
				app/throws.test.js [] broken app/throws.test.js:2`), r.places(), r.output)
			assert.Equal(t, 1, r.code)
			assert.NoDirExists(t, filepath.Join(p.root, "app/__snapshots__"))
		})
	}
}

func TestJestAndVitestRetryOnlyTheChosenFilesOfTheirProjects(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"jest", "vitest run"} {
		p := newNodeProject(t, "new", `
-- package.json --
{"jest": {"projects": ["<rootDir>/packages/*"], "collectCoverage": true, "coverageThreshold": {"global": {"lines": 100}}}}
-- vitest.config.mjs --
export default { test: { projects: [{ test: { globals: true, name: "all", include: ["packages/**/*.test.js"] } }] } };
-- packages/a/package.json --
{"name": "a"}
-- packages/a/a+.test.js --
it("a", () => expect(process.env.LATTICE_RECORDING).toBeUndefined());
-- packages/b/package.json --
{"name": "b"}
-- packages/b/b.test.js --
throw new Error("no");
`)
		p.only = []lang.Outcome{{File: "packages/a/a+.test.js", Names: []string{"a"}}}
		p.record(command).expect(t, 0, "packages/a/a+.test.js:1 [a] passed")
	}
}

func TestARunWithNoTestsIsRecordedAndAStoredReportIsNot(t *testing.T) {
	t.Parallel()
	p := newNodeProject(t, "new", `
-- package.json --
{}
-- a.test.js --
it("a", () => {});
`)
	p.bare("vitest run --globals --reporter=blob")
	for command, started := range map[string]bool{
		"jest --passWithNoTests nothing": true, "vitest run --passWithNoTests nothing": true, "vitest --merge-reports": false,
	} {
		recorder, _ := p.recorder()
		r := p.bare(command, recorder.Env()...)
		outcomes, err := recorder.Outcomes()
		require.NoError(t, err)
		assert.Zero(t, r.code, r.output)
		assert.False(t, slices.ContainsFunc(outcomes, func(o lang.Outcome) bool { return o.Status == lang.Passed }), command)
		assert.Equal(t, started, recorder.Started(), command)
	}
}
