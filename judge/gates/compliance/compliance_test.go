package compliance_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

const (
	knowledge = "lattice/context/knowledge/"
	rules     = "# Rules\n## Loan periods\n## Loan periods\n## 3.1 `due_at` & [time zones](x.md)\n## 命名规范（草案）\n## 罚金\n<a id=\"Old-Name\"></a>\n\nHolds\n---\n```\n## In code\n```\n"
	table     = "| Source | Fact |\n|---|---|\n"
	none      = "| open questions / conflicts | None |\n"
	sound     = table + "| user request | Three weeks |\n" + none
	kiro      = "# Requirements Document\n## Requirements\n### Requirement 1\n**User Story:** As a reader, I want holds\n#### Acceptance Criteria\n1. WHEN a book returns THEN the system SHALL tell the reader\n"
	yamlSpec  = "spec_id: HOLD-1\nacceptance_assertions: [a hold is kept]\n"
)

func withBasis(section string) string {
	return strings.Replace(judgetest.Spec("drafted", "A hold is kept"), "Source: a request from the desk. No open questions.", section, 1)
}

func citing(source string) string {
	return withBasis(table + "| " + source + " | Three weeks |\n" + none)
}

func judge(t *testing.T, manifest string, files map[string]string) evidence.Report {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, "commands: {test: 'true'}\n"+manifest)
	r.Write(knowledge+"rules.md", rules)
	r.Write(knowledge+"README.md", "# About\n")
	r.Write(knowledge+"decisions/借阅 规则.md", "# 期限\n")
	r.Write("docs/desk.md", "# Hours\n")
	r.Branch()
	for file, content := range files {
		r.Write(file, content)
	}
	return gatetest.Judge(t, r, "compliance")
}

func rulesFor(report evidence.Report, file string) string {
	var found []string
	for _, f := range report.Findings {
		if f.Step == "compliance" && f.File == file {
			found = append(found, f.Rule)
		}
	}
	return strings.Join(found, " ")
}

// checkEach judges many specs in one run.
func checkEach(t *testing.T, cases map[string]string, write func(string) string) {
	t.Helper()
	files, paths := map[string]string{}, map[string]string{}
	for text := range cases {
		paths[text] = fmt.Sprintf("lattice/specs/s%d/spec.md", len(paths))
		files[paths[text]] = write(text)
	}
	report := judge(t, "", files)
	require.Len(t, report.Specs, len(cases))
	assert.Equal(t, evidence.VerdictPass, report.Verdict, "it only advises")
	for text, want := range cases {
		assert.Equal(t, want, rulesFor(report, paths[text]), text)
	}
}

func TestSourcesAndOpenQuestions(t *testing.T) {
	const unsourced, unasked = "context-unsourced", "questions-unrecorded"
	checkEach(t, map[string]string{
		sound: "", strings.ReplaceAll(sound, "\n", "\r\n"): "",
		"| 来源 | 事实 | 影响 |\n|---|---|---|\n| 用户输入 | 三周 | 期限 |\n| 待确认 | 无 | |":             "",
		"| Fact | Source |\n|---|---|\n| Three weeks | the desk |\n\nOpen questions：N/A": "",
		"- **Source:** the desk\n- **Open questions:**\n  - Who pays?":                   "",
		"### Sources\n- The desk\n### Open Questions\nWho pays?":                         "",
		"**Sources**\n\n- The desk\n\n**Conflicts**\n\nNone.":                            "",
		"- The desk: three weeks\n## 7. Open Questions\n- None":                          "",
		"`src/loan.js` lends for three weeks. There are no open questions.":              "",
		table + "| user request | Three weeks |":                                         unasked,
		table + "| user request | Three weeks |\n| open questions | |":                   unasked,
		"- Source: the desk\n- Open questions: {None, if none}\n- Fact: three weeks":     unasked,
		"- Source: the desk\n## 15. 待确认问题\n- [ ] {问题}":                                   unasked,
		"- Source: the desk\n- Open questions: TBD":                                      unasked,
		"- Source: the desk\n## Open Questions\n## Conflicts\nA 409 is returned.":        unasked,
		"- Source: the desk\n<!-- Open questions: none -->":                              unasked,
		table + "| user request | |\n| code / tests | {fact} |\n" + none:                 unsourced,
		table + "| | Three weeks |\n| 项目知识 | N/A |\n" + none:                             unsourced,
		"- Source: N/A\n- Fact / constraint: three weeks\n- Open questions: None":        unsourced,
		"> Name a source, such as `a.go`.\n\nIt should be quick.":                        unsourced + " " + unasked,
		"": unsourced + " " + unasked,
	}, withBasis)
}

func TestCitationsOfKnowledge(t *testing.T) {
	const noFile, noAnchor, file = "knowledge-missing", "knowledge-anchor-missing", knowledge + "rules.md"
	checkEach(t, map[string]string{
		"`" + file + "`": "", file + ".": "", "**" + file + "**": "", "`knowledge/rules.md:12`": "", "/context/knowledge/rules.md#L3": "", "rules.md#holds": "",
		"[x](../../context/knowledge/rules.md#loan-periods-1)": "", file + "#31-due_at--time-zones": "", "`" + file + "#Loan periods`": "", file + "#old-name": "",
		file + "#命名规范草案": "", "[x](/" + file + "#%E7%BD%9A%E9%87%91)": "", "见" + file + "＃罚金中的规则": "", "见rules.md中的规则": "",
		"`" + knowledge + "decisions/借阅 规则.md#期限`": "", knowledge + "decisions/": "", "`" + knowledge + "*.md`": "", "docs/desk.md#hours": "",
		"https://example.com/knowledge/gone.md": "", "[x](https://example.com/gone.md)": "", "code / knowledge/tests": "", "the coming plan.md": "", "`src/knowledge/gone.go`": "",

		"`" + knowledge + "rule.md`": noFile, knowledge + "Rules.md": noFile, "见knowledge/gone.md。": noFile, "[x](../gone.md)": noFile, "gone.md#x": noFile,
		"项目知识 | gone.md": noFile, knowledge + "gone/": noFile, knowledge + "table.csv": noFile, "[x](../../../../../knowledge/rules.md)": noFile,
		file + "#loan-period": noAnchor, file + "#loan-periods-2": noAnchor, file + "#in-code": noAnchor, "`" + file + "#罚金上限`": noAnchor, "rules.md#利息": noAnchor,
		"docs/desk.md#days": noAnchor, file + "#a, " + file + "#a, " + file + "#b": noAnchor + " " + noAnchor,
	}, citing)
}

func TestWhatEachDialectIsAsked(t *testing.T) {
	const (
		bare, holds, yaml = "lattice/specs/bare/spec.md", ".kiro/specs/holds/requirements.md", "lattice/specs/hold.yaml"
		delta, proposal   = "openspec/changes/add-holds/specs/holds/spec.md", "openspec/changes/add-holds/proposal.md"
		added             = "## ADDED Requirements\n### Requirement: Holds\nIt SHALL keep holds.\n#### Scenario: Kept\n- **WHEN** asked\n- **THEN** kept\n"
	)
	files := map[string]string{bare: strings.Replace(withBasis(""), "Context Basis", "Notes", 1), holds: kiro, yaml: yamlSpec, delta: added, proposal: "## Why\nReaders ask.\n"}
	report := judge(t, "", files)
	assert.Equal(t, []string{"context-missing", "", "", ""}, []string{rulesFor(report, bare), rulesFor(report, holds), rulesFor(report, yaml), rulesFor(report, proposal)})

	const strict = "judge: {compliance: strict}"
	report = judge(t, strict, files)
	for _, file := range []string{bare, holds, yaml, proposal} {
		assert.Equal(t, "context-missing", rulesFor(report, file), file)
	}
	const section = "## Context Basis\n" + sound
	report = judge(t, strict, map[string]string{holds: kiro + section, yaml: yamlSpec + "sources: [the desk]\nopen_questions: []", delta: added, proposal: section})
	assert.Empty(t, report.Findings)

	report = judge(t, "", map[string]string{holds: kiro + "\nSee knowledge/gone.md.", yaml: yamlSpec + "sources: ['knowledge/rules.md#gone']"})
	assert.Equal(t, "knowledge-missing knowledge-anchor-missing", rulesFor(report, holds)+" "+rulesFor(report, yaml))
}

func TestStrictBlocks(t *testing.T) {
	const script = "pipeline:\n  steps:\n  - name: compliance\n    run: lattice/kernel/delivery/gates/compliance.sh ${SPEC_FILE}"
	broken := citing(knowledge + "gone.md")
	for _, c := range []struct {
		manifest, spec string
		want           evidence.Verdict
	}{
		{script, broken, evidence.VerdictPass},
		{script + " --strict", broken, evidence.VerdictFail},
		{"judge: {compliance: Strict}", broken, evidence.VerdictFail},
		{"judge: {compliance: block}", broken, evidence.VerdictFail},
		{"judge: {compliance: strict}", withBasis(sound), evidence.VerdictPass},
		{"judge: {compliance: strict}", strings.Replace(broken, "drafted", "clarifying", 1), evidence.VerdictPass},
		{"judge: {compliance: strict}", withBasis(sound) + "Then write knowledge/holds.md.", evidence.VerdictPass},
		{"judge: {compliance: strict}\ncontext: {knowledge: {dir: ./docs/}}", citing("docs/gone.md"), evidence.VerdictFail},
	} {
		assert.Equal(t, c.want, judge(t, c.manifest, map[string]string{judgetest.FineSpec: c.spec}).Verdict, c.manifest)
	}
}

func TestTheRecordKeepsTheShellFields(t *testing.T) {
	report := judge(t, "", map[string]string{judgetest.FineSpec: citing(knowledge + "rules.md#loan-period")})
	assert.Equal(t, `no such heading (did you mean "loan-periods"?)`, report.Findings[0].Seen)
	stored, err := json.Marshal(report)
	require.NoError(t, err)
	report = evidence.Report{}
	require.NoError(t, json.Unmarshal(stored, &report))
	report.Decide(evidence.Decisions{})

	assert.Equal(t, 1, report.Metrics.ComplianceWarnings)
	document, err := json.Marshal(report.Gates[len(report.Gates)-1])
	require.NoError(t, err)
	assert.JSONEq(t, `{"gate": "compliance", "status": "warn", "spec_file": "lattice/specs/late-fine/spec.md", "language": "", "strict": false,
		"metrics": {"warnings": 1, "knowledge_files": 2}, "findings": [
		{"check": "context_basis", "status": "pass", "message": "late-fine has a Context Basis"},
		{"check": "context_structure", "status": "pass", "message": "late-fine records sources or open questions"},
		{"check": "source_trace", "status": "pass", "message": "late-fine names its sources"},
		{"check": "ambiguity_tracking", "status": "pass", "message": "late-fine records its open questions"},
		{"check": "knowledge_reference", "status": "warning", "message": "lattice/context/knowledge/rules.md has no heading #loan-period"}]}`, string(document))
}
