package compliance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	lattice "lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

const (
	business = ".team-agent/spec/app/business/"
	specFile = "lattice/specs/holds/spec.md"
	queues   = "---\nmode: auto\nphases: tech_design\nagents: design-agent\napplies_to: [queue/]\n---\n# Reservation Queues\n\nThe oldest request is served first.\n\n" +
		"## 设计前确认问题\n\n1. May staff jump the line?\n2. When does a request lapse?\n"
	facts = "\n## Pre-design Facts\n\n- Staff wait in line.\n- A request lapses after a week.\n"
)

func ruled(t *testing.T) *judgetest.Repo {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, "commands: {test: 'true'}\njudge: {compliance: strict}\n")
	r.Write(business+"queues.md", queues)
	r.Write(business+"fines.md", "---\nmode: auto\n---\n# Overdue Fines\n\nAn overdue fine stops at the price.\n\n## Pre-design questions\n- Who pays?\n")
	return r
}

func found(report evidence.Report) string {
	var all []string
	for _, f := range report.Findings {
		all = append(all, string(f.Severity)+" "+f.Rule)
	}
	return strings.Join(all, ", ")
}

func TestASpecAnswersToTheRulesOfTheBase(t *testing.T) {
	const uncited, unanswered, undecided = "fail rule-uncited", "fail rule-questions-unanswered", "fail rule-update-undecided"
	cited := citing("`" + business + "queues.md`")
	status := func(to string) string { return strings.Replace(cited, "drafted", to, 1) + facts }
	beside := func(name string) string { return "lattice/specs/holds/" + name }
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"ignored":               {map[string]string{specFile: withBasis(sound)}, uncited + ", " + unanswered},
		"rewritten in the head": {map[string]string{specFile: withBasis(sound), business + "queues.md": "# Other\n"}, uncited + ", " + unanswered},
		"cited in a comment":    {map[string]string{specFile: withBasis(sound+"\n<!-- queues.md -->") + facts}, uncited},
		"cited":                 {map[string]string{specFile: cited}, unanswered},
		"answered in a design":  {map[string]string{specFile: citing("business/queues.md"), beside("design.md"): facts}, ""},
		"cited by title":        {map[string]string{specFile: citing("the rule Reservation Queues") + facts}, ""},
		"dismissed":             {map[string]string{specFile: withBasis(sound + "| `queues.md` | Does not apply: only a label changes |")}, ""},
		"cited with no match":   {map[string]string{specFile: citing("queues.md, fines.md") + facts}, unanswered},
		"verified":              {map[string]string{specFile: status("verified")}, undecided},
		"implemented":           {map[string]string{specFile: status("implemented")}, ""},
		"summed up":             {map[string]string{specFile: status("implemented"), beside("summary.md"): "Done.\n"}, undecided},
		"decided":               {map[string]string{specFile: status("verified"), beside("verify.md"): "## Knowledge Candidates\n- None\n"}, ""},
		"a rule is updated":     {map[string]string{specFile: status("verified"), business + "queues.md": queues + "\n## More\nText.\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := ruled(t)
			r.Branch()
			r.Write("queue/labels.txt", "x\n")
			for file, content := range c.files {
				r.Write(file, content)
			}
			assert.Equal(t, c.want, found(gatetest.Judge(t, r, "compliance")))
		})
	}
}

func TestTheUnansweredQuestionIsNamed(t *testing.T) {
	r := ruled(t)
	r.Branch()
	r.Write(specFile, citing("queues.md")+strings.Replace(facts, "- Staff wait in line.\n", "", 1))
	report := gatetest.Judge(t, r, "compliance")
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "No answer to:\n1. May staff jump the line?", report.Findings[0].Seen)
	assert.True(t, report.Rules[0].Cited)
}

func TestRulesAreListedWithNoSpec(t *testing.T) {
	r := ruled(t)
	r.Branch()
	r.Write("queue/labels.txt", "x\n")
	r.Write(business+"new.md", "# Lost books\n\nThey are replaced.\n")
	report := gatetest.JudgeWith(t, r, lattice.Local{
		Description: "Round overdue fines", Preview: lattice.Preview{Selection: lattice.Selection{Only: []string{"compliance"}}},
	})
	assert.Empty(t, report.Findings)
	var titles []string
	for _, rule := range report.Rules {
		titles = append(titles, rule.Title)
	}
	assert.Equal(t, []string{"Lost books", "Reservation Queues", "Overdue Fines"}, titles)
}

func TestAnOldSpecOwesNothingToANewRule(t *testing.T) {
	r := ruled(t)
	r.Write(specFile, strings.Replace(withBasis(sound), "drafted", "verified", 1))
	r.Branch()
	r.Append(specFile, "\nA clearer word on reservation queues.\n")
	r.Write("queue/labels.txt", "x\n")
	assert.Empty(t, found(gatetest.Judge(t, r, "compliance")))
}

func TestEmptyPagesAreNoRules(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, "commands: {test: 'true'}\n")
	r.Write(knowledge+"holds.md", "# Holds\n\nGive each rule a heading. State it.\n")
	r.Branch()
	r.Write(specFile, strings.Replace(withBasis(sound), "drafted", "verified", 1))
	report := gatetest.Judge(t, r, "compliance")
	assert.Empty(t, report.Findings)
	assert.Empty(t, report.Rules)
}

func TestAnotherSectionOfThePageIsNoCitation(t *testing.T) {
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, "commands: {test: 'true'}\n")
	r.Write(knowledge+"rules.md", "# Rules\n## Overdue fines\nAn overdue fine stops at the price.\n### Cap\nTen coins.\n## Opening hours\nThe doors shut at six.\n")
	r.Branch()
	for source, want := range map[string]string{"rules.md#opening-hours": "advice rule-uncited", "rules.md#cap": "", "rules.md": ""} {
		r.Write(specFile, strings.Replace(citing("`"+source+"`"), "A hold is kept", "Overdue fines are rounded, and an overdue fine stops at the price", 1))
		assert.Equal(t, want, found(gatetest.Judge(t, r, "compliance")), source)
	}
}
