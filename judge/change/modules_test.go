package change_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

// addModule writes a module with two rules, and tests for the first few.
func addModule(r *judgetest.Repo, name string, number, tested int, dependsOn, more string) {
	r.Write("lattice/specs/"+name+".yaml", fmt.Sprintf(`module: {id: MOD-%[1]d, name: %[2]s, version: 1.0.0, depends_on: [%[3]s]}
interfaces:
  - {name: %[2]s, desc: Counts., request: {n: int}}
business_rules:
  - {id: R-%[1]d01, desc: 1 gives 2}
  - {id: R-%[1]d02, desc: 2 gives 4}
`, number, name, dependsOn)+more)
	if tested == 0 {
		return
	}
	r.Write("src/"+name+".js", "export function "+name+"(n) {\n  return n * 2;\n}\n")
	tests := judgetest.TestHeader + fmt.Sprintf("import { %[1]s } from \"../src/%[1]s.js\";\n", name)
	for n := 1; n <= tested; n++ {
		tests += fmt.Sprintf("it(\"R-%d0%d: doubles\", () => assert.equal(%s(%[2]d), %[4]d));\n", number, n, name, 2*n)
	}
	r.Write("test/"+name+".test.js", tests)
}

func TestAChangedInterfaceBringsInItsDependents(t *testing.T) {
	const stock = "lattice/specs/stock.yaml"
	widen := func(r *judgetest.Repo) {
		r.Replace(stock, "{n: int}", "{n: int, branch: string}")
		r.Replace(stock, "1.0.0", "1.1.0")
	}
	for name, c := range map[string]struct {
		edit               func(*judgetest.Repo)
		criteria, blocking string
	}{
		"only its description": {edit: func(r *judgetest.Repo) { r.Replace(stock, "Counts.", "Doubles.") }},
		"before its code":      {edit: widen, criteria: "R-201 passed, R-202 pending, R-301 passed, R-302 passed"},
		"without a version": {
			edit:     func(r *judgetest.Repo) { r.Replace(stock, "{n: int}", "{n: int, branch: string}") },
			criteria: "R-201 passed, R-202 pending, R-301 passed, R-302 passed", blocking: "spec-lint spec-version-not-raised",
		},
		"moved, without a version": {
			edit: func(r *judgetest.Repo) {
				r.Write("lattice/specs/store.yml", strings.Replace(r.Read(stock), "{n: int}", "{}", 1)+strings.Repeat("# A long note.\n", 50))
				r.Remove(stock)
			},
			criteria: "R-201 passed, R-202 pending, R-301 passed, R-302 passed", blocking: "spec-lint spec-version-not-raised, integrity spec-withdrawn",
		},
		"outside a dependent's scope": {
			edit: func(r *judgetest.Repo) {
				widen(r)
				r.Replace("src/stock.js", "(n)", "(n, branch)")
			},
			criteria: "R-201 passed, R-202 pending, R-301 passed, R-302 passed, R-101 passed, R-102 passed",
		},
		"a dependent's test skipped, and deferred": {
			edit: func(r *judgetest.Repo) {
				widen(r)
				r.Replace("src/stock.js", "(n)", "(n, branch)")
				r.Replace("test/loans.test.js", `it("R-201`, `it.skip("R-201`)
				r.Commit("Widen\n\nCriteria: R-101, R-102, R-202")
			},
			criteria: "R-201 not_run, R-202 pending, R-301 passed, R-302 passed, R-101 passed, R-102 passed", blocking: "ac-coverage criterion-not-run, integrity test-skipped",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := judgetest.NewRepo(t)
			r.Write(judgetest.Manifest, "project: {language: node}\ncommands: {test: node --test}\n")
			r.Write("package.json", `{"type": "module"}`)
			addModule(r, "stock", 1, 2, "MOD-3", "")
			addModule(r, "loans", 2, 1, "mod-1", "")
			addModule(r, "notices", 3, 2, "loans", "status: implemented\nscope: src/notices.js\n")
			r.Replace("src/notices.js", "function notices(n)", "function notices(old)")
			r.Replace("src/notices.js", "n * 2", "old * 2")
			addModule(r, "unbuilt", 4, 0, "stock", "")
			addModule(r, "retired", 5, 0, "stock", "status: deprecated\n")
			addModule(r, "unrelated", 6, 0, "MAIL", "status: implemented\n")
			r.Branch()
			c.edit(r)
			report := gatetest.Judge(t, r, "spec-lint", "unit-test", "ac-coverage", "drift-check", "integrity")
			var criteria []string
			for _, criterion := range report.Criteria {
				state := criterion.State
				if state.Covered() {
					state = evidence.StatePassed
				}
				criteria = append(criteria, criterion.ID+" "+string(state))
			}
			assert.Equal(t, c.criteria, strings.Join(criteria, ", "))
			assert.Equal(t, c.blocking, strings.Join(gatetest.Blocking(report), ", "))
		})
	}
}
