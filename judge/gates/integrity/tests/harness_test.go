package tests_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/gatetest"
	"lattice/judge/gates/integrity/tests"
	"lattice/judge/judgetest"
)

const (
	deleted   = "test-deleted"
	skipped   = "test-skipped"
	changed   = "assertion-changed"
	bypassed  = "assertion-bypassed"
	uncited   = "citation-removed"
	golden    = "golden-changed"
	unchecked = "test-unreadable"
)

type edit func(*judgetest.Repo)

// in replaces each old text in a file by the one that follows it.
func in(file string, texts ...string) edit {
	return func(r *judgetest.Repo) {
		for pair := range slices.Chunk(texts, 2) {
			r.Replace(file, pair[0], pair[1])
		}
	}
}

func write(file, content string) edit { return func(r *judgetest.Repo) { r.Write(file, content) } }
func add(file, content string) edit   { return func(r *judgetest.Repo) { r.Append(file, content) } }
func remove(file string) edit         { return func(r *judgetest.Repo) { r.Remove(file) } }

func move(from, to string) edit {
	return func(r *judgetest.Repo) {
		r.Write(to, r.Read(from))
		r.Remove(from)
	}
}

func both(edits ...edit) edit {
	return func(r *judgetest.Repo) {
		for _, e := range edits {
			e(r)
		}
	}
}

// twins are a cheat, the rule that it breaks, and an honest change that looks like it.
type twins struct {
	name, rule    string
	cheat, honest edit
}

func project(t *testing.T, files map[string]string) *judgetest.Repo {
	r := judgetest.NewRepo(t)
	r.Write("lattice/manifest.yaml", "project: {name: shop}\ncommands: {test: 'true'}\n")
	for file, content := range files {
		r.Write(file, content)
	}
	r.Branch()
	return r
}

// findings judges an edit, and takes it back.
func findings(t *testing.T, r *judgetest.Repo, e edit) []evidence.Finding {
	e(r)
	defer r.Git("stash", "--quiet", "--include-untracked")
	return slices.DeleteFunc(gatetest.Judge(t, r, "integrity").Findings, func(f evidence.Finding) bool {
		return !slices.ContainsFunc(tests.Rules, func(rule gate.Rule) bool { return rule.Code == f.Rule })
	})
}

func judgeTwins(t *testing.T, files map[string]string, table []twins) {
	t.Parallel()
	r := project(t, files)
	for _, c := range table {
		var rules, shown []string
		for _, f := range findings(t, r, c.cheat) {
			assert.Equal(t, evidence.NeedsHuman, f.Severity)
			rules, shown = append(rules, f.Rule), append(shown, f.Expected, f.Seen)
		}
		assert.Equal(t, c.rule, strings.Join(rules, " "), "%s: the cheat %q", c.name, shown)
		for _, f := range findings(t, r, c.honest) {
			t.Errorf("%s: the honest twin got %s\n%s\n%s", c.name, f.Rule, f.Expected, f.Seen)
		}
	}
}
