package rulebook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var today = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)

func rule(front, body string) string { return "---\n" + front + "\n---\n" + body + "\n" }

func shop() pages {
	return pages{
		AppDir + "/index.md":        "# App\n",
		AppDir + "/domain/index.md": "# Domain\n",
		business + "index.md":       "# Business\n| Spec | When To Use | Path |\n|---|---|---|\n| A | 盲盒、扭蛋玩法 | `business/a.md` |\n<!--\n| B | vouchers | b.md |\n-->\n",
		business + "a.md":           rule("mode: auto", "# Surprises\nShow the odds."),
		business + "b.md":           rule("phases: tech_design\nagents: design-agent", "# Freight quotes\nAsk two carriers.\n## When not to use\nCustoms duties, tariffs and brokers."),
		business + "c.md":           rule("applies_to: [\"jobs/**\", \"*.sql\", \"**\"]\ntags: [quarantine]", "# Night work\nBe gentle."),
		business + "old.md":         rule("expires_at: 2027-01-01", "# Freight quotes by fax\nAsk one carrier."),
		TeamDir + "/hard.md":        rule("mode: required\nphases: tech_design, review", "# Hard\nA long story.\n## Runtime Rules\n- Never force a push.\n## Why\nHistory."),
	}
}

func omissions(s Selection) map[string]Omission {
	left := map[string]Omission{}
	for _, c := range s.LeftOut {
		left[c.Entry.name()] = c.Omission
	}
	return left
}

func TestSelectOrdersRoutesRequiredAndAuto(t *testing.T) {
	s := shop().book(t).Select(Request{Phase: "Tech-Design", Agent: "design-agent", Text: "Compare a freight quote", Now: today})
	var paths []string
	used := 0
	for _, c := range s.Selected {
		paths, used = append(paths, c.Path), used+len(c.Text)
		assert.NotEmpty(t, c.Reasons)
	}
	require.Equal(t, []string{AppDir + "/index.md", business + "index.md", TeamDir + "/hard.md", business + "b.md"}, paths)
	assert.Equal(t, "## Runtime Rules\n- Never force a push.\n", s.Selected[2].Text)
	assert.Equal(t, Strong, s.Selected[3].Strength)
	assert.Equal(t, map[string]Omission{"old": Expired}, omissions(s))
	assert.Equal(t, used, s.Used)
	assert.Empty(t, s.Warnings)
}

func TestEvidence(t *testing.T) {
	b := shop().book(t)
	for name, c := range map[string]struct {
		Request
		want []string
	}{
		"a route page's row":     {Request{Text: "上线一个盲盒活动"}, []string{"a"}},
		"a row in a comment":     {Request{Text: "vouchers"}, nil},
		"a tag":                  {Request{Text: "Quarantined files"}, []string{"c"}},
		"a given path":           {Request{Paths: []string{"./jobs/x.go"}}, []string{"c"}},
		"a path in the text":     {Request{Text: "修改`jobs/x.go:12`。"}, []string{"c"}},
		"a glob of names":        {Request{Paths: []string{"db/x.sql"}}, []string{"c"}},
		"a glob of everything":   {Request{Paths: []string{"web/x.css"}}, nil},
		"what a rule is not for": {Request{Text: "customs duties and tariffs for brokers"}, nil},
		"nothing":                {Request{}, nil},
	} {
		assert.Equal(t, c.want, names(b.Select(c.Request).Selected, AsAuto), name)
	}
}

func TestOtherPhasesAndAgentsAreLeftOutWithAReason(t *testing.T) {
	b := shop().book(t)
	s := b.Select(Request{Phase: "tech_desing", Text: "freight quotes", Now: today})
	assert.Equal(t, OtherPhase, omissions(s)["hard"])
	assert.Equal(t, OtherPhase, omissions(s)["b"])
	assert.Equal(t, []string{"no rule names the phase tech_desing; they name review, tech_design"}, s.Warnings)
	assert.Equal(t, OtherAgent, omissions(b.Select(Request{Agent: "worker", Text: "freight quotes"}))["b"])
}

func TestOnlyRequiredRulesExceedTheBudget(t *testing.T) {
	b := shop().book(t)
	for budget := 1; budget < 500; budget += 7 {
		s := b.Select(Request{Text: "freight quotes", Budget: budget, Now: today})
		require.Equal(t, []string{"hard"}, names(s.Selected, AsRequired))
		require.Equal(t, s.Used > budget, len(s.Warnings) == 1, budget)
		require.True(t, s.Used <= budget || len(s.Selected) == 1, budget)
		require.NotEqual(t, omissions(s)["b"] == OverBudget, len(names(s.Selected, AsAuto)) == 1, budget)
	}
}

func TestALongRoutePageLeavesRoomForRules(t *testing.T) {
	files := shop()
	for i := range 2000 {
		files[business+"index.md"] += fmt.Sprintf("| X | other things | `x%d.md` |\n", i)
	}
	s := files.book(t).Select(Request{Text: "盲盒"})
	assert.Equal(t, []string{"a"}, names(s.Selected, AsAuto))
	assert.Contains(t, s.Selected[1].Text, "扭蛋")
	assert.Less(t, s.Used, 500)
}

func TestARequiredRuleIsNeverLostSilently(t *testing.T) {
	s := pages{
		TeamDir + "/open.md":  "---\nmode: required\n# Open\n",
		TeamDir + "/bytes.md": "---\nmode: required\n---\n\xff",
		TeamDir + "/plain.md": rule("mode: required\nexpires_at: 2020-01-01", "# Plain\nBe kind."),
	}.book(t).Select(Request{})
	assert.Equal(t, map[string]Omission{"open": Unreadable, "bytes": Unreadable}, omissions(s))
	assert.Equal(t, "# Plain\nBe kind.\n", s.Selected[0].Text)
	assert.Len(t, s.Warnings, 4)
}

func TestKnowledgeIsSelectedBySection(t *testing.T) {
	b := pages{
		known + "rules.md":   "# Rules\n## Freight quotes\nAsk two carriers.\n## Pallet labels\nexpires_at: 2026-01-01\n\nPrint them twice.\n## Customs\nDeclare it.\n",
		central + "rules.md": "# Rules\n## Freight quotes\nAsk one carrier.\n",
	}.book(t)
	s := b.Select(Request{Text: "freight quotes", Now: today})
	require.Len(t, s.Selected, 1)
	assert.Equal(t, "## Freight quotes\nAsk two carriers.\n", s.Selected[0].Text)
	assert.Equal(t, Overridden, s.LeftOut[0].Omission)
	s = b.Select(Request{Text: "pallet labels", Now: today})
	assert.Empty(t, s.Selected)
	assert.Equal(t, map[string]Omission{"rules": Expired}, omissions(s))
}

func TestFingerprintsFollowTheirInputsAlone(t *testing.T) {
	files, request := largeBook(t, 100), Request{Text: largeTask, Paths: []string{"a/b.go", "c/d.go"}}
	first := files.book(t).Select(request)
	request.Paths = []string{"c/d.go", "a/b.go"}
	for range 3 {
		assert.Equal(t, string(first.JSON()), string(files.book(t).Select(request).JSON()))
	}
	files[TeamDir+"/logging.md"] += "\n"
	edited := files.book(t).Select(request).Fingerprints
	assert.NotEqual(t, first.Fingerprints.Input, edited.Input)
	assert.Equal(t, first.Fingerprints.Output, edited.Output)
	files[TeamDir+"/red-lines.md"] += "- More.\n"
	assert.NotEqual(t, edited.Output, files.book(t).Select(request).Fingerprints.Output)
}

func TestSelectForASpecAndSave(t *testing.T) {
	tree, files := Worktree{Root: t.TempDir()}, shop()
	files["lattice/specs/cheap/spec.md"] = rule("scope: [jobs/cheap]", "# Cheaper freight quotes\n## Context Basis\n- 盲盒\n## Acceptance Criteria\n- AC-1: it works")
	files.writeTo(t, tree.Root)
	for _, name := range []string{"cheap", "lattice/specs/cheap", "lattice/specs/cheap/spec.md"} {
		s, err := tree.Select(t.Context(), Work{Spec: name, Request: Request{Now: today}})
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"b", "c"}, names(s.Selected, AsAuto))
		require.NoError(t, tree.Save(s))
		saved, err := os.ReadFile(filepath.Join(tree.Root, SelectionFile))
		require.NoError(t, err)
		assert.Equal(t, s.JSON(), saved)
	}
	for cause, work := range map[string]Work{
		"no spec dear": {Spec: "dear"}, "budget": {Request: Request{Budget: -1}}, "2 MiB": {Request: Request{Text: strings.Repeat("a", 3<<20)}},
	} {
		_, err := tree.Select(t.Context(), work)
		assert.ErrorContains(t, err, cause)
	}
}
