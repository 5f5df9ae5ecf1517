package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/spec"
)

const renewalYAML = `spec_id: LOAN-007
title: 续借图书
status: Implemented
owner: desk
scope: [desk/**, api/desk.go]
preconditions:
  - 读者证有效且状态为 active
input_contract:
  loan_id: string, 长度 8-16, 仅允许字母数字
output_contract:
  success:
    due_at: datetime, UTC
  failure:
    error_code: enum[NOT_FOUND, RESERVED]
acceptance_assertions:
  - 续借后 due_at 推后 14 天
  - a reserved book returns: RESERVED
  - 第 3 次续借被拒绝 (soft)
`

const holdsYAML = `module:
  id: HOLD-002
  name: book_holds
  version: 1.10
  depends_on: [CAT-SVC, MAIL-SVC]
interfaces:
  - name: place_hold
    request:
      branch: enum[north, south]
      extras: map<string, any>
    response:
      position: int(1..50)
    errors: [QUEUE_FULL]
business_rules:
  - id: R-101
    desc: a reader has at most 5 holds
    assert: count(holds) <= 5 per reader
acceptance:
  - id: A-301
    desc: 200 holds a second, P99 < 90ms, errors < 0.5%
`

func parseYAML(t *testing.T, text string) *spec.Spec {
	t.Helper()
	require.True(t, spec.MayBeYAML([]byte(text)), text)
	s, err := spec.Parse("specs/file.yaml", []byte(text))
	require.NoError(t, err, text)
	return s
}

// yamlCriteria spells each criterion as its id, text, marks, reason and tests.
func yamlCriteria(s *spec.Spec) string {
	var all []string
	for _, c := range s.Criteria {
		parts := append([]string{c.ID, c.Text}, c.Beyond(spec.Marks{})...)
		all = append(all, strings.Join(append(append(parts, strings.Fields(c.Reason)...), c.TestNames...), "|"))
	}
	return strings.Join(all, "\n")
}

func TestAssertionsAreCountedByPosition(t *testing.T) {
	s := parseYAML(t, renewalYAML)
	assert.Equal(t, "LOAN-007-1|续借后 due_at 推后 14 天\nLOAN-007-2|a reserved book returns: RESERVED\nLOAN-007-3|第 3 次续借被拒绝|soft", yamlCriteria(s))
	assert.Equal(t, []any{"LOAN-007", []string{"file"}, spec.Assertions, spec.Implemented, 3, "desk", []string{"desk/**", "api/desk.go"}, 17},
		[]any{s.ID, s.Aliases, s.Dialect, s.Status, s.StatusLine, s.Owner, s.Scope, s.Criteria[1].Line})
}

func TestAModuleHasRulesAndAcceptance(t *testing.T) {
	s := parseYAML(t, holdsYAML)
	assert.Equal(t, "R-101|a reader has at most 5 holds; count(holds) <= 5 per reader\nA-301|200 holds a second, P99 < 90ms, errors < 0.5%", yamlCriteria(s))
	assert.Equal(t, []any{"HOLD-002", []string{"book_holds", "file"}, spec.Module, "book_holds", spec.Passage{Text: "1.10", Line: 4}, spec.Status("")},
		[]any{s.ID, s.Aliases, s.Dialect, s.YAML.Name, s.YAML.Version, s.Status})
	assert.True(t, s.AnswersTo("Book-Holds"))
	assert.False(t, s.AnswersTo("HOLD-003"))
}

func TestWaysToWriteAnAssertion(t *testing.T) {
	for written, want := range map[string]string{
		`"[soft] x"`: "x|soft", "(soft) x": "x|soft", "x [soft]": "x|soft", "【软校验】x": "x|soft", "x（软断言）": "x|soft", "软校验：x": "x|soft",
		"soft: x": "x|soft", "SOFT: x": "x|soft", "x # soft": "x|soft", "{text: x, soft: true}": "x|soft", "{desc: x, level: soft}": "x|soft",
		"{assert: x, hard: false}": "x|soft", "{assertion: x, severity: warning}": "x|soft", "{text: x, tags: [soft, api]}": "x|soft",
		"{text: x, blocking: no}": "x|soft", "soft: {text: x}": "x|soft", "soft: [x]": "x|soft", "x:\n      soft: true": "x|soft",
		"hard: x": "x", "x (hard)": "x", "{text: x, soft: false}": "x", "{text: x, level: hard, priority: P1}": "x", "{text: x, type: regression}": "x",
		"soft delete keeps the row": "soft delete keeps the row", "x # soft launch": "x", "1. x": "x", "1.5 s at most": "1.5 s at most", "404": "404",
		"{then: z, when: y, given: x}": "given: x; when: y; then: z", "HTTP 401: x": "HTTP 401: x", ">\n    x\n    y": "x y",
		"{text: x, regression: true}": "x|regression", "{text: x, verification: manual}": "x|manual", "x [manual]": "x|manual",
		"{text: x, deprecated: merged}": "x|deprecated|merged", "{text: x, status: deprecated, reason: merged}": "x|deprecated|merged",
		"(deprecated - merged) x": "x|deprecated|merged", "{text: x, test: test_manual_mode}": "x|test_manual_mode",
		"{text: x, tests: [TestA, keeps the row]}": "x|TestA|keeps the row",
	} {
		assert.Equal(t, "S-1-1|"+want, yamlCriteria(parseYAML(t, "spec_id: S-1\nacceptance_assertions:\n  - "+written+"\n")), written)
	}
}

func TestGroupsOfAssertionsAreCountedInTheOrderOfTheFile(t *testing.T) {
	for _, list := range []string{
		"acceptance_assertions:\n  hard: [x]\n  soft: [y]", "acceptance_assertions: [x]\nsoft_assertions: [y]",
		"acceptance_assertions:\n  - x\n  -\n  - soft:\n    - y", "acceptance_assertions: |\n  - x\n  - y (soft)", "acceptance_assertions:\n  1: x\n  2: y (soft)",
		"AcceptanceAssertions：\n  - &a x\n  - {text: y, <<: {soft: true}}", "---\nacceptance_assertions: [x, y (soft)]\n---\n",
	} {
		s := parseYAML(t, "spec_id: S\n"+list)
		assert.Equal(t, "S-1|x\nS-2|y|soft", yamlCriteria(s), list)
		assert.Empty(t, s.YAML.Misnumbered, list)
	}
	s := parseYAML(t, "spec_id: S\nacceptance_assertions:\n  - {id: S-1, text: x}\n  - {id: S-3, text: y}")
	assert.Equal(t, []spec.Passage{{Text: "S-2 is numbered S-3", Line: 4}}, s.YAML.Misnumbered)
}

func TestWaysToWriteARule(t *testing.T) {
	for _, list := range []string{
		"[{id: r101, desc: x}]", "[{id: 101, description: x}]", "[R-101: x]", "[R-101 x]", "\n-\u00a0id:\u3000R-101\n\u00a0 desc:\u00a0x", "\n- R-101：x", `["[R-101] x"]`, "{R-101: x}", "{R_101: {desc: x}}", "{id: Ｒ－101, rule: x}",
	} {
		assert.Equal(t, "R-101|x", yamlCriteria(parseYAML(t, "module: m\nbusiness_rules: "+list)), list)
	}
	s := parseYAML(t, "module: m\nbusiness_rules:\n- {id: R-1, desc: x}\n- desc: y\n- HTTP 404 is returned\nacceptance:\n- {id: r-1, desc: z}")
	assert.Equal(t, []spec.Passage{{Text: "desc: y", Line: 4}, {Text: "HTTP 404 is returned", Line: 5}}, s.Unreadable)
	assert.Equal(t, []spec.Repeat{{ID: "R-1", Line: 7, FirstLine: 3}}, s.Repeats)
}

func TestWaysToWriteDependencies(t *testing.T) {
	for _, list := range []string{"[A-1, b]", "A-1， b", "[A-1 >=2.0, b@3]", "{A-1: ^2.0, b: }", "[{id: A-1, version: 2}, {name: b}]", "[A-1: 2.0, b v2]"} {
		assert.Equal(t, []spec.Passage{{Text: "A-1", Line: 3}, {Text: "b", Line: 3}}, parseYAML(t, "module: m\ninterfaces:\ndepends_on: "+list).YAML.DependsOn, list)
	}
}

func TestTheStatusOfAYAMLSpec(t *testing.T) {
	for line, want := range map[string]spec.Status{
		"status: draft": spec.Drafted, "status: active": "", "deprecated: true": spec.Deprecated, "deprecated: false": "",
		"deprecated: {reason: merged}": spec.Deprecated, "status: 已废弃": spec.Deprecated,
	} {
		assert.Equal(t, want, parseYAML(t, holdsYAML+line).Status, line)
	}
}

func TestWhichYAMLFilesAreSpecs(t *testing.T) {
	for text, want := range map[string]bool{
		"spec_id: A\ntitle: x": true, "spec_id:A\n\t[": true, "\ufeffSpec_ID： A": true, "spec_id: \xff": true, "  module:\n    id: A\n    version: 1": true,
		"input_contract:\noutput_contract:": true, "business_rules:\n- id: R-1": true, `{"title": "x", "spec_id": "A"}`: true, "- spec_id: A\n  acceptance_assertions: []": true,
		"module: {id: A, version: 1}": true, "": false, "# spec_id: A": false, "spec_id: A\ntasks: []": false, "module: nginx\nversion: 2": false,
		"openapi: 3.0.0\ncomponents:\n  schemas:\n    spec_id: {}\n    acceptance_assertions: {}": false, `{"openapi": "3", "x": {"spec_id": {}}}`: false,
		"services:\n  module:\n    depends_on: [db]\n    interfaces: []": false, "network:\n  interfaces: [eth0]": false, "- module: a\n  period: 1s": false,
		"apiVersion: v1\nkind: Pod\nspec:\n  module: a": false, "mappings:\n  - spec_id: A\n    input_contract: validator": false,
	} {
		assert.Equal(t, want, spec.MayBeYAML([]byte(text)), text)
	}
}

func TestUnreadableYAMLIsRefusedWithItsCause(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 25 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for tail, cause := range map[string]string{
		bomb: "more than 100000 values", "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a,", 20) + "]": "4 MiB of text",
		"loop: &a [*a]": "deeper than 32", "a: " + strings.Repeat("[", 500_000): "deeper than 32", strings.Repeat("#", 1<<20): "larger than 1 MiB",
		"  - [soft] x": "not valid", "a: *b": "unknown anchor", "a: \xff": "line 19: the file is not UTF-8", "title: again": `line 19: the key "title" is already on line 2`,
		"Acceptance-Assertions: []": "already on line 15", "---\nspec_id: B": "holds one spec", "---\n- a": "one mapping",
	} {
		_, err := spec.Parse("a.YML", []byte(renewalYAML+tail))
		var fault *spec.Error
		require.ErrorAs(t, err, &fault, cause)
		assert.Contains(t, fault.Error(), cause)
	}
}
