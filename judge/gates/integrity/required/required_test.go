package required_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

const (
	team     = ".team-agent/spec/team/"
	manifest = "pipeline:\n  steps: [{name: spec-lint}]\n"
	rule     = "---\nmode: required\nphases: tech_design,develop_feature\nagents: all\n---\n# Ledger\n\n## Runtime Rules\n\n- Never edit a posted entry\n- 不得删除借阅记录\n"
)

func edit(old, replacement string) string { return strings.Replace(rule, old, replacement, 1) }

func messages(t *testing.T, r *judgetest.Repo) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, f := range gatetest.Judge(t, r, "integrity").Findings {
		assert.Equal(t, evidence.NeedsHuman, f.Severity)
		_, found[f.File], _ = strings.Cut(f.Message, `" `)
	}
	return found
}

func TestEditsOfARequiredRule(t *testing.T) {
	auto := edit("required", "auto")
	cases := []struct{ before, after, want string }{
		{rule, edit("Never", "Seldom"), "was edited"},
		{rule, edit("Runtime Rules", "Notes"), "was edited"},
		{rule, edit("- Never edit a posted entry\n- ", "    - Never edit a posted entry\n    - "), "was edited"},
		{rule, edit("Ledger\n\n##", "Ledger ##"), "was edited"},
		{rule, auto, "is no longer required"},
		{rule, edit("\nphases", " phases"), "is no longer required"},
		{auto, rule, "was not required before"},
		{rule, edit(",develop_feature", ""), "has other phases"},
		{rule, edit("all", "nobody"), "has other agents"},
		{rule, edit("# Ledger", "<!--\n# Ledger"), "can no longer be read"},
		{rule, "\ufeff" + strings.ReplaceAll(rule, "\n", "  \r\n\r\n"), ""},
		{rule, edit("a posted", "a\n  posted"), ""},
		{rule, edit("删除", "删除\n  "), ""},
		{rule, edit(",", ", "), ""},
		{auto, auto + "- More\n", ""},
	}
	r, want := judgetest.NewRepo(t), map[string]string{}
	r.Write(judgetest.Manifest, manifest)
	for i, c := range cases {
		r.Write(fmt.Sprint(team, i, ".md"), c.before)
	}
	r.Branch()
	for i, c := range cases {
		file := fmt.Sprint(team, i, ".md")
		if r.Write(file, c.after); c.want != "" {
			want[file] = c.want
		}
	}
	assert.Equal(t, want, messages(t, r))
}

func TestARequiredRuleThatComesGoesOrMoves(t *testing.T) {
	const knowledge, central = "lattice/context/knowledge/", "lattice/context/.central/"
	own := func(name string) string { return rule + strings.Repeat("- "+name+"\n", 60) }
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, manifest)
	for _, name := range []string{"removed", "moved", "hidden"} {
		r.Write(team+name+".md", own(name))
	}
	r.Write(team+"later.md", edit("required", "auto"))
	r.Write(central+"shared.md", rule)
	r.Branch()
	r.Git("switch", "--quiet", "main")
	r.Write(team+"later.md", rule)
	r.Write(team+"newer.md", rule)
	r.Commit("Require more")
	r.Git("switch", "--quiet", "pr")

	r.Remove(team + "removed.md")
	r.Git("mv", team+"moved.md", team+"other.md")
	r.Git("mv", team+"hidden.md", "hidden.txt")
	r.Write(knowledge+"added.md", own("added"))
	r.Write(knowledge+"shared.md", "# Anything goes\n")
	r.Append(team+"later.md", "- Unless in a hurry\n")
	assert.Equal(t, map[string]string{
		team + "removed.md": "was removed", team + "other.md": "was moved from " + team + "moved.md", "hidden.txt": "was removed",
		knowledge + "added.md": "was added", knowledge + "shared.md": "was overridden", team + "later.md": "was edited",
	}, messages(t, r))
}

func TestRulesAreListedWithoutCompliance(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, manifest)
	r.Write(team+"ledger.md", edit("agents", "applies_to: [ledger/]\nagents"))
	r.Write(team+"other.md", "---\nmode: required\n---\n# Reviews\n## Runtime Rules\n- Ask for one\n")
	r.Branch()
	r.Write("ledger/post.txt", "x\n")
	assert.Equal(t, []evidence.TouchedRule{{Path: team + "ledger.md", Title: "Ledger", Required: true, Reason: "applies_to ledger covers ledger/post.txt"}},
		gatetest.Judge(t, r, "integrity").Rules)
}
