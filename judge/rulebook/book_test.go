package rulebook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

const (
	business = AppDir + "/business/"
	known    = manifest.DefaultKnowledgeDir + "/"
	central  = defaultCentralDir + "/"
)

func TestClassify(t *testing.T) {
	layout := LayoutOf(&manifest.Manifest{KnowledgeDir: "docs/kb", CentralDir: "./vendor/kb/"})
	for file, want := range map[string]string{
		TeamDir + "/index.md": "team route", AppDir + "/profile.md": "app rule", business + "A.MD": "app rule",
		ContextDir + "/README.md": "map route", ContextDir + "/external.md": "map knowledge",
		"docs/kb/decisions/a.md": "project knowledge", "vendor/kb/a.md": "central knowledge",
		"vendor/kb/.remote/a.md": " ", ContextDir + "/drafts/a.md": " ", "docs/kb2/a.md": " ", AppDir + "/.initialized.json": " ",
	} {
		layer, kind, _ := layout.Classify(file)
		assert.Equal(t, want, string(layer)+" "+string(kind), file)
	}
}

func TestFrontMatterHoweverItIsSaved(t *testing.T) {
	const clean = "---\nmode: required\nphases: design,build\nagents: planner\nowner: payments\nexpires_at: 2030-01-05\napplies_to: [\"api/**\", \"*.{sql,ddl}\"]\n---\n# Title\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, source := range map[string]string{
		"clean": clean, "UTF-16": wide, "BOM and CRLF": "\ufeff" + edit("\n", "\r\n"), "empty rows": "\n" + edit("\n", "\n\n"),
		"YAML lists":  edit(" design,build", "\n  - design\n  - 'build' # later", " planner", "\n- planner"),
		"full width":  edit(": ", "：", "design,", "design，", "2030-01-05", "2030年1月5日"),
		"case, notes": edit("mode: required", `Mode: "Required" # keep it short`),
	} {
		e := pages{business + "a.md": source}.book(t).Entries[0]
		assert.Equal(t, Meta{
			HasFrontMatter: true, Mode: Required, Phases: []string{"design", "build"}, Agents: []string{"planner"},
			Owner: "payments", ExpiresAt: "2030-01-05", AppliesTo: []string{"api/**", "*.{sql,ddl}"},
		}, e.Meta, name)
		assert.Equal(t, "# Title\n", e.body(), name)
	}
}

func TestPage(t *testing.T) {
	e := pages{business + "a.md": `# Seats
## 二、设计前确认问题
1. May a seat
   be shared?
   - such as by shifts
2. 是否收费？
## Pre-design questions
| # | Question |
|---|---|
| Q1 | Who pays? |
## 3. Runtime Rules
- See [` + "`roles.md`" + `](../domain/roles.md#owners), [the web](https://example.com/a.md) and ` + "`src/seat.go`, not `GET /seats` or `a/**`" + `.
~~~
## Not a heading
~~~
## Later
`}.book(t).Entries[0]
	p := e.Page()
	assert.Equal(t, "Seats", p.Title)
	assert.Equal(t, []spec.Passage{{Text: "May a seat be shared?", Line: 3}, {Text: "是否收费？", Line: 6}, {Text: "Who pays?", Line: 10}}, p.Questions)
	assert.Equal(t, []int{11, 15}, []int{p.RuntimeRules.Line, p.RuntimeRules.End})
	assert.Equal(t, []Link{
		{Target: "../domain/roles.md#owners", Line: 12, Inline: true, Paths: []string{AppDir + "/domain/roles.md"}, Anchor: "owners"},
		{Target: "src/seat.go", Line: 12, Paths: []string{business + "src/seat.go", "src/seat.go"}},
	}, e.Links())
}

func TestACommitAndItsFolderGiveOneSelection(t *testing.T) {
	root := repository(t, archived(t, "rules.txtar"))
	require.NoError(t, os.Symlink("invoice.md", filepath.Join(root, business, "link.md")))
	commit(t, root)
	repo, err := workspace.OpenLocal(t.Context(), root)
	require.NoError(t, err)
	defer repo.Close()
	tree, err := repo.Tree(t.Context(), "HEAD")
	require.NoError(t, err)
	var selections []string
	for _, files := range []Files{tree, Folder(root)} {
		b, err := Load(files, LayoutOf(nil))
		require.NoError(t, err)
		selections = append(selections, string(b.Select(Request{Text: largeTask + " 发票"}).JSON()))
	}
	assert.Contains(t, selections[0], "invoice.md")
	assert.Equal(t, selections[0], selections[1])
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	assert.Panics(t, func() { inParallel(4, func() func(int) { return func(int) { panic("a bad page") } }) })
}
