package specs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
)

type edit = func(*jt.Repo)

func inSpec(old, replacement string) edit {
	return func(r *jt.Repo) { r.Replace(jt.LoanSpec, old, replacement) }
}

func write(file, content string) edit { return func(r *jt.Repo) { r.Write(file, content) } }

func TestAgreedSpecs(t *testing.T) {
	const film = "| AC-2 | A film is lent for one week | |\n"
	scoped, reviewed := inSpec("owner:", "scope: [src/**, docs/*.md]\nowner:"), inSpec("This rule only.", "This rule alone.")
	plan := write("lattice/specs/loan-period/plan.md", "## Tasks\n\n- [ ] T1: Lend\n  - Files: `src/loan.js`\n")
	for name, c := range map[string]struct {
		base, head []edit
		// want is every finding's rule, advice included.
		want []string
	}{
		"a criterion removed":    {nil, []edit{inSpec(film, "")}, []string{"criteria-changed"}},
		"a criterion added":      {nil, []edit{inSpec(film, film+"| AC-3 | A map is not lent | |\n")}, nil},
		"commented out":          {nil, []edit{inSpec(film, "\n<!--\n"+film+"-->\n")}, []string{"criteria-changed"}},
		"moved into a code span": {nil, []edit{inSpec(film, "\n```\n"+film+"```\n")}, []string{"criteria-changed"}},
		"reworded":               {nil, []edit{inSpec("one week", "about one week")}, []string{"criteria-changed"}},
		"restyled":               {nil, []edit{inSpec("A film is lent for one week", "a **film**  is lent for `one week`.")}, nil},
		"a sign changed":         {[]edit{inSpec("one week", "<= 7 days")}, []edit{inSpec("<= 7", ">= 7")}, []string{"criteria-changed"}},
		"a point moved":          {[]edit{inSpec("one week", "1.5 weeks")}, []edit{inSpec("1.5", "15")}, []string{"criteria-changed"}},
		"given a test's name":    {nil, []edit{inSpec("one week | |", "one week | `lends a film` |")}, nil},
		"made soft":              {nil, []edit{inSpec("AC-2 |", "AC-2 (soft) |")}, []string{"criteria-changed"}},
		"made manual":            {nil, []edit{inSpec("one week | |", "one week | manual |")}, []string{"criteria-changed"}},
		"made firm":              {[]edit{inSpec("AC-2 |", "AC-2 (soft) |")}, []edit{inSpec(" (soft)", "")}, nil},
		"still being clarified":  {[]edit{inSpec("verified", "clarifying")}, []edit{inSpec(film, "")}, nil},

		"the spec deleted":    {nil, []edit{func(r *jt.Repo) { r.Remove(jt.LoanSpec) }}, []string{"spec-withdrawn"}},
		"the spec moved":      {nil, []edit{func(r *jt.Repo) { r.Git("mv", "lattice/specs/loan-period", "lattice/specs/lending") }}, nil},
		"the spec moved away": {nil, []edit{func(r *jt.Repo) { r.Git("mv", "lattice/specs/loan-period", "lattice/old") }}, []string{"spec-withdrawn"}},
		"deprecated":          {nil, []edit{inSpec("verified", "deprecated")}, []string{"spec-withdrawn"}},
		"status lowered":      {nil, []edit{inSpec("verified", "planned")}, []string{"spec-withdrawn"}},
		"status dropped":      {nil, []edit{inSpec("status: verified\n", "")}, []string{"spec-withdrawn"}},
		"status raised":       {[]edit{inSpec("verified", "planned")}, []edit{inSpec("planned", "verified")}, nil},

		"scope widened":         {[]edit{scoped}, []edit{inSpec("docs/*.md", "docs/**")}, []string{"scope-widened"}},
		"scope dropped":         {[]edit{scoped}, []edit{inSpec("scope: [src/**, docs/*.md]\n", "")}, []string{"scope-widened"}},
		"scope narrowed":        {[]edit{scoped}, []edit{inSpec("src/**", "src/loans/**")}, nil},
		"a file outside it":     {[]edit{scoped}, []edit{reviewed, write("deploy/prod.env", "A=1\n")}, []string{"outside-scope"}},
		"files within it":       {[]edit{scoped}, []edit{reviewed, write("docs/loans.md", "Loans.\n"), write("test/data/days.json", "7\n")}, nil},
		"a scope that is a tag": {[]edit{inSpec("owner:", "scope: backend\nowner:")}, []edit{reviewed, write("docs/loans.md", "Loans.\n")}, nil},

		"a file that no task lists": {[]edit{plan}, []edit{reviewed, write("src/more.js", "export const more = 1;\n")}, []string{"outside-plan"}},
		"a large task": {[]edit{plan}, []edit{reviewed, func(r *jt.Repo) {
			r.Append(jt.LoanCode, strings.Repeat("globalThis.loans += 1;\n", 301))
		}}, []string{"large-task"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := jt.Library(t)
			for _, edit := range c.base {
				edit(r)
			}
			r.Branch()
			for _, edit := range c.head {
				edit(r)
			}
			var rules []string
			for _, finding := range gatetest.Judge(t, r, "integrity").Findings {
				rules = append(rules, finding.Rule)
			}
			assert.Equal(t, c.want, rules)
		})
	}
}
