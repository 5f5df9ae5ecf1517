package projects_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/change"
	"lattice/judge/judgetest"
	"lattice/judge/manifest"
	"lattice/judge/memo"
	"lattice/judge/projects"
	"lattice/judge/workspace"
)

type files = map[string]string

// sharedMemo serves all repositories, so that an answer which is kept under too short a question reaches the wrong one.
var sharedMemo memo.Store

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "memo")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	sharedMemo = memo.Store(dir)
	m.Run()
}

// planner commits some files, and plans for a change to any path.
func planner(t *testing.T, listed string, r *judgetest.Repo) func(changed ...string) projects.Plan {
	rules, err := manifest.Parse([]byte("judge:\n  projects:\n"+strings.ReplaceAll(listed, "}", ", commands: { build: make, test: make test } }")), nil)
	require.NoError(t, err)
	commit := r.Commit("Add the projects")
	local, err := workspace.OpenLocal(t.Context(), r.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { local.Close() })
	tree, err := local.Tree(t.Context(), commit)
	require.NoError(t, err)
	return func(changed ...string) projects.Plan {
		c := &change.Change{Commits: change.Commits{Base: tree, MergeBase: tree, Head: tree}}
		if len(changed) > 0 {
			c.Files = []change.File{{FileChange: workspace.FileChange{OldPath: changed[0], Path: changed[len(changed)-1]}}}
		}
		plan := projects.NewPlan(rules, c, "")
		for range 2 {
			require.Equal(t, plan, projects.NewPlan(rules, c, sharedMemo))
		}
		return plan
	}
}

func repoOf(t *testing.T, content files) *judgetest.Repo {
	r := judgetest.NewRepo(t)
	for file, text := range content {
		r.Write(file, text)
	}
	return r
}

func affected(plan projects.Plan) string {
	return strings.Join(slices.Sorted(maps.Keys(plan.Affected)), " ")
}

func TestDependenciesAreDetected(t *testing.T) {
	for name, content := range map[string]files{
		"go replace":      {"app/go.mod": "module x/app\nreplace y => ../lib\n"},
		"go workspace":    {"lib/go.mod": "module x.io/lib\n", "app/a.go": "package a\nimport \"x.io/lib/part\"\n"},
		"npm workspace":   {"lib/package.json": `{"name": "@x/base"}`, "app/package.json": `{"dependencies": {"@x/base": "*"}}`},
		"undeclared":      {"lib/package.json": `{"name": "base"}`, "app/a.ts": "import a from 'base/part.js'"},
		"relative import": {"app/src/a.js": `require("../../lib/a")`},
		"path in pieces":  {"app/conftest.py": `sys.path.insert(0, os.path.join(here, "..", "lib"))`},
		"editable":        {"app/requirements.txt": "-e ../lib\n"},
		"uv workspace":    {"lib/pyproject.toml": "[project]\nname = 'My_Base'\n", "app/pyproject.toml": "[project]\ndependencies = ['my-base>=1']\n"},
		"python import":   {"lib/src/core/__init__.py": "", "app/a.py": "from core.money import Cents\n"},
		"cargo workspace": {"lib/Cargo.toml": "[package]\nname = 'base'\n", "app/Cargo.toml": "[dependencies]\nbase.workspace = true\n"},
		"maven":           {"lib/pom.xml": "<project><artifactId>base</artifactId></project>", "app/pom.xml": "<project><dependency><artifactId>base</artifactId></dependency></project>"},
		"gradle":          {"lib/build.gradle": "", "app/build.gradle.kts": `implementation(project(":lib"))`},
		"Windows path":    {"app/app.csproj": `<ProjectReference Include="..\lib\lib.csproj" />`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan := planner(t, "  - { dir: top, depends_on: [app] }\n  - { dir: app }\n  - { dir: lib }\n  - { dir: other }\n", repoOf(t, content))
			assert.Equal(t, "app lib top", affected(plan("lib/file")))
			assert.Equal(t, "app top", affected(plan("app/file")))
			var builds []string
			for _, step := range plan("lib/file").Rules.Steps {
				if step.Stem() == "build" {
					builds = append(builds, step.Project)
				}
			}
			assert.Equal(t, []string{"lib", "other", "app", "top"}, builds)
		})
	}
}

func TestFilesOutsideAProject(t *testing.T) {
	plan := planner(t, "  - { dir: a, watches: [guide/] }\n  - { dir: ab }\n  - { dir: c }\n",
		repoOf(t, files{"a/x": "", "ab/x": "", "c/test.js": `read("../CHANGELOG.md"); path.startsWith("../")`}))
	for file, want := range map[string]string{
		"a/README.md": "a", "ab/x": "ab", "README.md": "", "docs/shot.png": "", "LICENSE": "", "guide/start.md": "a", "CHANGELOG.md": "c",
		"Makefile": "a ab c", "docs/openapi.yaml": "a ab c", "requirements.txt": "a ab c", "testdata/page.md": "a ab c", "license.go": "a ab c",
	} {
		assert.Equal(t, want, affected(plan(file)), file)
	}
	assert.Equal(t, "a ab", affected(plan("a/x", "ab/y")), "a rename touches both ends")
	assert.Equal(t, "a ab c", affected(plan()), "with no change, all run")
}

func TestAProjectInsideAnother(t *testing.T) {
	plan := planner(t, "  - { dir: ., language: go }\n  - { dir: web, language: node }\n  - { dir: tools, language: go }\n",
		repoOf(t, files{"main.go": "", "web/src/a/b.js": `import "../util.js"`, "tools/x.go": ""}))
	for file, want := range map[string]string{"main.go": "root tools", "web/a.js": "root web", "schema.json": "root tools web", "README.md": "root"} {
		assert.Equal(t, want, affected(plan(file)), file)
	}
}

func TestALinkMayLeadAnywhere(t *testing.T) {
	r := repoOf(t, files{"a/x": "", "b/x": ""})
	require.NoError(t, os.Symlink("../b/x", filepath.Join(r.Dir, "a/y")))
	assert.Equal(t, "a b", affected(planner(t, "  - { dir: a }\n  - { dir: b }\n", r)("b/x")))
}
