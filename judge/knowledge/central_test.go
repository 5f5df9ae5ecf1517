package knowledge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/judgetest"
	"lattice/judge/knowledge"
	"lattice/judge/manifest"
)

const sharedLesson = "Round the invoice once, on the total, or it loses a cent."

func projectHolding(t *testing.T, name, page string) *judgetest.Repo {
	r := judgetest.NewRepo(t)
	r.Write(manifest.Path, "project: {name: "+name+", language: go}\npipeline: {steps: [{name: test, run: 'true'}]}\n")
	r.Write(pitfalls, page)
	r.Commit("Learn")
	return r
}

func TestProposingToTheCentralRepository(t *testing.T) {
	t.Setenv("GIT_AUTHOR_NAME", "maintainer")
	t.Setenv("GIT_AUTHOR_EMAIL", "maintainer@example.invalid")
	page := pageFrom(t, sharedLesson, failures["rounding"])
	central := judgetest.NewRepo(t)
	d := newDesk(t)
	d.Manifest.CentralRepo = central.Dir
	d.write(pitfalls, page)
	propose := func(name, owner string, provenIn ...string) (knowledge.Decision, error) {
		return with(d, func(p *knowledge.Project) (knowledge.Decision, error) {
			return p.Propose(t.Context(), name, knowledge.Proposal{Owner: owner, Source: "incident 41"}, provenIn, nil)
		})
	}
	const name = "20260710T093000Z-7"
	refuses := func(reason, name, owner string, provenIn ...string) {
		t.Helper()
		before, refs := d.files(), central.Git("for-each-ref")
		_, err := propose(name, owner, provenIn...)
		require.ErrorContains(t, err, reason)
		assert.Equal(t, before, d.files())
		assert.Equal(t, refs, central.Git("for-each-ref"))
	}
	billing := projectHolding(t, "billing", pageFrom(t, "Round an invoice once, on its total: each line loses a cent.")).Dir
	refuses("no commit on its default branch", name, "payments", billing)

	central.Write("README.md", "# Knowledge\n")
	central.Write("projects/shop/pitfalls.md", page)
	tip := central.Commit("Start")
	refuses("needs --owner", name, " ", billing)
	refuses("promote it here first", "one", "payments", billing)
	refuses("only shop holds this lesson", name, "payments")
	refuses("only shop holds this lesson", name, "payments", projectHolding(t, "Shop", page).Dir)
	refuses("holds no current lesson", name, "payments", projectHolding(t, "auth", pageFrom(t, "Round the clock, sessions expire.")).Dir)
	refuses("holds no current lesson", name, "payments", projectHolding(t, "old", page+"\nexpires_at: 2026-01-01\n").Dir)

	hook := filepath.Join(central.Dir, ".git/hooks/pre-receive")
	require.NoError(t, os.MkdirAll(filepath.Dir(hook), 0o755))
	require.NoError(t, os.WriteFile(hook, []byte("#!/bin/sh\necho closed today >&2; exit 1\n"), 0o755))
	refuses("closed today", name, "payments", billing)
	require.NoError(t, os.Remove(hook))

	central.Write("projects/till/pitfalls.md", shellEntry("implementation", "- Guidance: "+sharedLesson))
	require.NotEqual(t, tip, central.Commit("Copy the till's knowledge"))
	tip = central.Git("rev-parse", "main")
	decision, err := propose(name, "payments", billing)
	require.NoError(t, err)
	branch := decision.Central.Branch
	assert.Equal(t, tip, central.Git("rev-parse", "main"))
	assert.Equal(t, tip, central.Git("rev-parse", branch+"^"))
	assert.Equal(t, decision.Target, strings.TrimSpace(central.Git("diff", "--name-only", "main", branch)))
	proposed := central.Git("show", branch+":"+decision.Target)
	for _, part := range []string{`owner: "payments"`, "**Source**: `incident 41`", "**Proven in**: `shop, billing, till`", sharedLesson} {
		assert.Contains(t, proposed, part)
	}
	assert.Equal(t, []string{"rounding"}, citing(files{pitfalls: proposed}))
	assert.Contains(t, d.files()[decision.File], `"action": "propose"`)

	refuses("proposed already", name, "payments")
	central.Git("merge", "--quiet", branch)
	refuses("holds this lesson already", name, "payments")
}
