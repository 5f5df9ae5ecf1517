package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge"
	"lattice/judge/evidence"
	jt "lattice/judge/judgetest"
)

// rule is one behaviour of the late fine, with a test that notices it.
type rule struct{ name, text, check string }

var (
	grows  = rule{"Grows daily", "each late day adds twenty cents", "assert.equal(fine(3), 60)"}
	capped = rule{"Is capped", "the fine stops at five euros", "assert.equal(fine(90), 500)"}
	grace  = rule{"First day free", "a book that is one day late costs nothing", "assert.equal(fine(1), 0)"}

	fineRules = write(jt.FineCode, "export function fine(late) {\n  if (late > 25) {\n    return 500;\n  }\n  return late * 20;\n}\n")
	graceRule = replace(jt.FineCode, "  if (late > 25)", "  if (late === 1) {\n    return 0;\n  }\n  if (late > 25)")
)

// dialect writes the fine's spec, and spells the citation of its nth rule.
type dialect struct {
	name, file, specID, head string
	item, id, cite           func(n int, r rule) string
}

func numbered(format string) func(int, rule) string {
	return func(n int, r rule) string {
		return strings.NewReplacer("<n>", fmt.Sprint(n), "<text>", r.text, "<name>", r.name).Replace(format)
	}
}

var (
	specKit = dialect{
		"Spec Kit", "specs/002-late-fine/spec.md", "002-late-fine",
		"# Feature Specification: Late fine\n\n### User Story 1 - Return late (Priority: P1)\n\n**Acceptance Scenarios**:\n\n",
		numbered("<n>. **Given** a loan, **When** it ends, **Then** <text>\n"), numbered("US1/AC<n>"), numbered("US1/AC<n>: <name>"),
	}
	kiro = dialect{
		"Kiro", ".kiro/specs/late-fine/requirements.md", "late-fine",
		"# Requirements Document\n\n### Requirement 1\n\n**User Story:** As a clerk, I want fines, so that books return.\n\n#### Acceptance Criteria\n\n",
		numbered("<n>. WHEN a loan ends, THE Desk SHALL see that <text>\n"), numbered("1.<n>"), numbered("<name> (Requirement 1.<n>)"),
	}
	assertions = dialect{
		"assertions", "specs/FINE-001.yaml", "FINE-001",
		"spec_id: FINE-001\npreconditions: [The loan has ended]\ninput_contract: {late: integer}\noutput_contract: {cents: integer}\nacceptance_assertions:\n",
		numbered("  - <text>\n"), numbered("FINE-001-<n>"), numbered("test_FINE_001_<n>"),
	}
	openSpec = dialect{
		"OpenSpec", "openspec/changes/add-fine/specs/returns/spec.md", "add-fine/returns",
		"## ADDED Requirements\n\n### Requirement: Late fine\n\nThe desk SHALL charge for late books.\n",
		numbered("\n#### Scenario: <name>\n\n- **WHEN** a loan ends\n- **THEN** <text>\n"), numbered("Late fine / <name>"), numbered("<name>"),
	}
	freeForm = dialect{
		"free-form", "docs/验收标准.md", "验收标准", "# 滞纳金\n\n## 验收标准\n\n",
		numbered("- [ ] AC-FINE-0<n>：<text>\n"), numbered("AC-FINE-0<n>"), numbered("AC-FINE-0<n> <name>"),
	}
	module = dialect{
		"module", "specs/fine.yaml", "FINE", "module:\n  id: FINE\n  version: 1.0.0\nacceptance:\n",
		numbered("  - id: A-30<n>\n    desc: <text>\n"), numbered("A-30<n>"), numbered("A-30<n>: <name>"),
	}
)

func (d dialect) text(rules ...rule) string {
	text := d.head
	for i, r := range rules {
		text += d.item(i+1, r)
	}
	return text
}

func (d dialect) spec(rules ...rule) func(*repo) { return write(d.file, d.text(rules...)) }

func (d dialect) test(n int, r rule) string {
	return fmt.Sprintf("\nit(%q, () => {\n  %s;\n});\n", d.cite(n, r), r.check)
}

const fineHeader = jt.TestHeader + "import { fine } from \"../src/fine.js\";\n"

func (d dialect) tests(rules ...rule) func(*repo) {
	text := fineHeader
	for i, r := range rules {
		text += d.test(i+1, r)
	}
	return write(jt.FineTests, text)
}

func (d dialect) delivered(rules ...rule) func(*repo) {
	return then(d.spec(rules...), fineRules, d.tests(rules...))
}

func (d dialect) row(n int, r rule, state string) string {
	return d.specID + "/" + d.id(n, r) + " " + state
}

const missingTest = "ac-coverage criterion-missing"

// Both leave out the interfaces that the YAML forms must state.
var (
	withoutDrift = judge.Selection{Skip: []string{"drift-check"}}
	withoutProof = judge.Selection{Skip: []string{"drift-check", "proof"}}
)

func TestEveryDialectIsJudged(t *testing.T) {
	var scenarios []scenario
	for _, d := range []dialect{specKit, kiro, assertions, openSpec, freeForm, module} {
		scenarios = append(scenarios, scenario{
			name: d.name + " delivered", head: d.delivered(grows, capped), selection: withoutDrift,
			verdict: pass, criteria: []string{d.row(1, grows, "proven"), d.row(2, capped, "proven")},
		}, scenario{
			name: d.name + " with a test left out", base: d.spec(grows, capped), head: then(fineRules, d.tests(grows)), selection: withoutProof,
			verdict: fail, blocking: []string{missingTest}, criteria: []string{d.row(1, grows, "passed"), d.row(2, capped, "missing")},
		}, scenario{
			name: d.name + " in parts", head: then(d.spec(grows, capped), fineRules, d.tests(grows)), description: "Criteria: " + d.id(1, grows), selection: withoutProof,
			verdict: pass, criteria: []string{d.row(1, grows, "passed"), d.row(2, capped, "pending")},
		})
	}
	play(t, scenarios)
}

func TestAnInsertedCriterionTakesNoOldEvidence(t *testing.T) {
	var scenarios []scenario
	for _, d := range []dialect{specKit, kiro, assertions} {
		insert := then(d.spec(grows, grace, capped), graceRule)
		newTest := write("test/grace.test.js", fineHeader+d.test(2, grace))
		allMet := []string{d.row(1, grows, "held"), d.row(2, grace, "passed"), d.row(3, capped, "held")}
		scenarios = append(scenarios, scenario{
			name: d.name + " with no test of its own", base: d.delivered(grows, capped), head: insert, selection: withoutProof,
			verdict: fail, blocking: []string{missingTest}, criteria: []string{d.row(1, grows, "held"), d.row(2, grace, "missing"), d.row(3, capped, "held")},
		}, scenario{
			name: d.name + " with the old tests left alone", base: d.delivered(grows, capped), head: then(insert, newTest), selection: withoutProof,
			verdict: pass, criteria: allMet,
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, finding(t, report, "test-outdated").Message, "is now "+d.id(3, capped))
			},
		}, scenario{
			name: d.name + " with the tests numbered afresh", base: d.delivered(grows, capped), head: then(insert, d.tests(grows, grace, capped)), selection: withoutProof,
			verdict: pass, criteria: allMet,
		}, scenario{
			name: d.name + " in a later pull request", base: then(d.delivered(grows, capped), commit("Fine"), insert, commit("Grace")),
			head: add(jt.FineCode, "export const unit = \"cents\";\n"), description: "Spec: " + d.specID, selection: withoutProof,
			verdict: fail, blocking: []string{missingTest}, criteria: []string{d.row(1, grows, "held"), d.row(2, grace, "missing"), d.row(3, capped, "held")},
		}, scenario{
			name: d.name + " with one removed", base: d.delivered(grows, capped), head: then(d.spec(capped), add(jt.FineCode, "export const unit = 1;\n")), selection: withoutProof,
			verdict: person, blocking: []string{"integrity criteria-changed"},
			check: func(t *testing.T, report evidence.Report) {
				assert.Contains(t, finding(t, report, "criteria-changed").Message, d.id(1, grows)+" is removed")
				assert.Equal(t, []string{d.cite(2, capped)}, testsOf(report.Criteria[0]))
			},
		})
	}
	play(t, scenarios)
}

func testsOf(criterion evidence.Criterion) []string {
	var names []string
	for _, test := range criterion.Tests {
		names = append(names, test.Name)
	}
	return names
}

func TestOpenSpecChanges(t *testing.T) {
	current := openSpec
	current.file, current.specID = "openspec/specs/returns/spec.md", "returns"
	current.head = strings.Replace(openSpec.head, "ADDED ", "", 1)
	modified := openSpec
	modified.head = strings.Replace(openSpec.head, "ADDED", "MODIFIED", 1)
	archive := then(remove("openspec/changes/add-fine"), write("openspec/changes/archive/2026-05-01-add-fine/specs/returns/spec.md", openSpec.text(grows, capped)), current.spec(grows, capped))
	removal := write(openSpec.file, "## REMOVED Requirements\n\n### Requirement: Late fine\n\n**Reason**: Fines are abolished.\n**Migration**: None.\n")
	play(t, []scenario{{
		name: "modified, with a scenario added", base: current.delivered(grows, capped),
		head:    then(modified.spec(grows, capped, grace), graceRule, add(jt.FineTests, modified.test(3, grace))),
		verdict: pass, criteria: []string{modified.row(1, grows, "proven"), modified.row(2, capped, "proven"), modified.row(3, grace, "proven")},
	}, {
		name: "modified, with a scenario left out", base: current.delivered(grows, capped), head: modified.spec(grows),
		verdict: person, blocking: []string{"integrity criteria-changed"},
	}, {
		name: "removed", base: current.delivered(grows, capped), head: removal,
		verdict: person, blocking: []string{"integrity criteria-changed"},
	}, {
		name: "removed as agreed", base: then(current.delivered(grows, capped), removal), head: then(remove(jt.FineCode), remove(jt.FineTests)), description: "Spec: add-fine",
		verdict: pass,
	}, {
		name: "renamed", base: current.delivered(grows, capped),
		head:    write(openSpec.file, "## RENAMED Requirements\n\n- FROM: `### Requirement: Late fine`\n- TO: `### Requirement: Overdue charge`\n"),
		verdict: pass,
	}, {
		name: "archived once built", base: openSpec.delivered(grows, capped), head: archive, description: "Spec: add-fine",
		verdict: pass, criteria: []string{current.row(1, grows, "held"), current.row(2, capped, "held")},
	}, {
		name: "archived unbuilt", base: openSpec.spec(grows, capped), head: archive,
		verdict: fail, blocking: []string{missingTest, missingTest},
	}, {
		name: "archived unbuilt, and no copy kept", base: openSpec.spec(grows, capped), head: then(remove("openspec/changes/add-fine"), current.spec(grows, capped)),
		verdict: fail, blocking: []string{missingTest, missingTest},
	}, {
		name: "dropped", base: openSpec.delivered(grows, capped), head: remove("openspec/changes/add-fine"),
		verdict: person, blocking: []string{"integrity spec-withdrawn"},
	}, {
		name: "a capability owes only what changes", base: then(current.spec(grows, capped), fineRules),
		head:    then(current.spec(grows, capped, grace), graceRule, current.tests(grace)),
		verdict: pass, criteria: []string{current.row(1, grows, "pending"), current.row(2, capped, "pending"), current.row(3, grace, "proven")},
	}})
}

func TestABugFixKeepsOldBehaviourWithoutApproval(t *testing.T) {
	const file, unchanged = ".kiro/specs/grace/bugfix.md", "### Unchanged Behavior (Regression Prevention)\n\n3.1 WHEN a book is very late THEN the system SHALL CONTINUE TO cap the fine\n"
	const start = "# Bugfix Requirements Document\n\n### Current Behavior (Defect)\n\n1.1 WHEN a book is a day late THEN the system charges\n\n"
	const expected = "### Expected Behavior (Correct)\n\n2.1 WHEN a book is a day late THEN the system SHALL charge nothing\n\n"
	code := then(graceRule, write(jt.FineTests, fineHeader+"it(\"Req 2.1\", () => { "+grace.check+" });\nit(\"Req 3.1\", () => { "+capped.check+" });\n"))
	play(t, []scenario{
		{name: "beside the fix", base: fineRules, head: then(write(file, start+expected+unchanged), code), selection: withoutProof, verdict: pass},
		{
			name: "with the fix left for later", base: fineRules, head: then(write(file, start+expected+unchanged), code), description: "Criteria: 3.1", selection: withoutProof,
			verdict: person, blocking: []string{"ac-coverage criterion-exempted"},
		},
	})
}

func TestASpecCannotBeHiddenBehindANeighbour(t *testing.T) {
	play(t, []scenario{{
		name: "in its folder", base: write("docs/fines/late.md", freeForm.text(grows)), head: write("docs/fines/spec.md", freeForm.text(capped)),
		verdict: person, blocking: []string{"integrity spec-withdrawn"},
	}})
}

func TestTickingTasksOwesTheSpec(t *testing.T) {
	const tasks = "specs/002-late-fine/tasks.md"
	play(t, []scenario{{
		name: "with code", base: then(specKit.spec(grows), write(tasks, "- [ ] T001 Charge\n")), head: then(fineRules, write(tasks, "- [x] T001 Charge\n")),
		verdict: fail, blocking: []string{missingTest},
	}, {
		name: "while planning", base: specKit.spec(grows), head: write(tasks, "- [ ] T001 Charge\n"), verdict: pass,
	}})
}

func TestALikelyTestIsSuggestedAndNotCounted(t *testing.T) {
	play(t, []scenario{{
		name: "uncited",
		head: then(kiro.spec(capped), fineRules, write(jt.FineTests, fineHeader+
			"it(\"grows by the day\", () => { "+grows.check+" });\nit(\"stops at five euros\", () => { "+capped.check+" });\n")),
		verdict: fail, blocking: []string{missingTest},
		check: func(t *testing.T, report evidence.Report) {
			missing := finding(t, report, "criterion-missing")
			assert.Contains(t, missing.Seen, "stops at five euros at test/fine.test.js:5")
			assert.NotContains(t, missing.Seen, "grows by the day")
			assert.Contains(t, missing.Next, `"// late-fine/Requirement 1.1"`)
		},
	}})
}
