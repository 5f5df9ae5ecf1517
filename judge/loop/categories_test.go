package loop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/gates"
	"lattice/judge/loop"
	"lattice/judge/manifest"
)

const header = "schema_version: lattice.failure-categories.v1\ndefault: {category: unknown, default_action: escalate}\nrules:\n"

// shellTable is the shell Lattice's table of categories.
const shellTable = header + `
  - {name: env, output_regex: "command not found|missing required tool|cannot find|no such file|permission denied|docker.*not.*running|connection refused", category: environment, default_action: fix_environment}
  - {name: bootstrap, step: bootstrap, category: environment}
  - {name: spec, step_regex: "^(spec-lint|prismspec-lint)$", category: spec_structure}
  - {name: coverage, step: ac-coverage, category: ac_gap}
  - {name: drift, step: drift-check, category: drift}
  - {name: code, step_regex: "^(build|lint|test|unit-test|integration-test)$", category: implementation, default_action: fix_code}
  - {name: deploy, step: deploy, category: deployment}
`

type failure struct {
	step, rule string
	exit       int
	output     string
}

func classify(t *testing.T, file string, f failure, severity evidence.Severity) string {
	t.Helper()
	var categories loop.Categories
	if file != "" {
		var faults []loop.Fault
		categories, faults = loop.ParseCategories([]byte(file))
		require.Empty(t, faults)
	}
	report := evidence.Report{
		Steps:    []evidence.Result{{Name: f.step, ExitCode: f.exit, Output: f.output}},
		Findings: []evidence.Finding{{Step: f.step, Rule: f.rule, Severity: severity}},
	}
	categories.Classify(&report, []manifest.Step{
		{Command: manifest.Command{Name: "api/unit-test", Project: "api"}}, {Command: manifest.Command{Name: "contracts"}, Builtin: evidence.StepDrift},
	})
	return report.Findings[0].Category + " " + report.Findings[0].Action
}

func TestWhatTheJudgeKnowsComesFirst(t *testing.T) {
	const code, environment = "implementation fix_code", "environment fix_environment"
	for f, want := range map[failure]string{
		{"unit-test", "test-failed", 1, "cannot find user"}:                          code,
		{"unit-test", "test-failed", 1, "want connection refused"}:                   code,
		{"unit-test", "command-failed", 1, "FAIL: Cannot find user"}:                 code,
		{"api/unit-test", "command-failed", 1, "permission denied for guest"}:        code,
		{"build", "diagnostic", 1, "A.java:3: cannot find symbol"}:                   code,
		{"ac-coverage", "criterion-failing", 0, ""}:                                  code,
		{"unit-test", "command-failed", 127, ""}:                                     environment,
		{"unit-test", "command-failed", 2, "make: *** [Makefile:2: test] Error 127"}: environment,
		{"unit-test", "command-failed", 1, "cannot find user\r\nConnection refused"}: environment,
		{"migrate", "command-failed", 1, "cannot find the socket"}:                   environment,
		{"bootstrap", "tool-missing", 0, ""}:                                         environment,
		{"spec-lint", "spec-numbering", 0, "no such file"}:                           "spec_structure fix_spec",
		{"ac-coverage", "criterion-missing", 0, "cannot find"}:                       "ac_gap add_or_map_tests",
		{"contracts", "route-drift", 0, ""}:                                          "drift align_code_or_spec",
		{"deploy", "command-failed", 1, ""}:                                          "deployment fix_deployment",
		{"other", "command-failed", 1, ""}:                                           "unknown escalate",
	} {
		assert.Equal(t, want, classify(t, "", f, evidence.Failure), "by default: %v", f)
		assert.Equal(t, want, classify(t, shellTable, f, evidence.Failure), "under the shell's table: %v", f)
	}
	assert.Equal(t, "flaky_test ask_maintainer", classify(t, shellTable, failure{"unit-test", "test-flaky", 1, ""}, evidence.NeedsHuman))
	assert.Equal(t, " ", classify(t, "", failure{"lint", "diagnostic", 1, ""}, evidence.Advice))
}

func TestARepositorysOwnRules(t *testing.T) {
	file := "\uFEFF" + strings.ReplaceAll(strings.Replace(header, "unknown", "other", 1)+`
  - {step: integration-test, output_regex: "^dial .* refused$", category: environment}
  - {output_regex: deadlock, category: database, default_action: order_the_locks}
  - {step: unit-test, category: unit}
`, "\n", "\r\n")
	for f, want := range map[failure]string{
		{"integration-test", "test-failed", 1, "one\r\ndial tcp: refused\r\n"}: "environment fix_environment",
		{"integration-test", "test-failed", 1, "refused"}:                      "implementation fix_code",
		{"unit-test", "test-failed", 1, "\x1b[31mDEAD\x1b[0mLOCK"}:             "database order_the_locks",
		{"api/unit-test", "test-failed", 1, ""}:                                "unit escalate",
		{"docs", "command-failed", 1, ""}:                                      "other escalate",
	} {
		assert.Equal(t, want, classify(t, file, f, evidence.Failure), f)
	}
}

func TestEveryBuiltInGateHasACategory(t *testing.T) {
	for _, g := range gates.All() {
		for _, rule := range g.Rules {
			if g.Name != "command" {
				assert.NotContains(t, classify(t, "", failure{step: g.Name, rule: rule.Code}, evidence.Failure), "unknown", rule.Code)
			}
		}
	}
}

func TestLint(t *testing.T) {
	for file, want := range map[string]string{
		"":                          "0: the file is empty",
		"a: [":                      "0: it is not valid YAML",
		"- a":                       "1: the file must be keys and values",
		strings.Repeat("#", 70_000): "0: the file is over the limit of 64 KiB",
		"rules: [{step: a}]":        "0: schema_version must be lattice.failure-categories.v1\n1: default is missing",
		header:                      "3: rules must be a list",
		header + "  - a":            "4: rule 1 must be keys and values",
		header + "  - {name: A}":    "4: name of rule 1 is \"A\", and must match ^[a-z][a-z0-9_-]*$\n4: rule A needs a step",
		header + "  - {step: [a]}":  "4: step of rule 1 must be a single value",
		header + "  - {step: a, category: a-b}\n  - {output_regex: '('}":               "4: category of rule 1 is \"a-b\", and must match ^[a-z][a-z0-9_]*$\n5: output_regex of rule 2 is invalid: missing closing )",
		header + "  - {step: a, output_regexp: b}":                                     "4: rule 1 has the unknown key \"output_regexp\"",
		strings.Replace(header, ", default_action: escalate", "", 1) + "  - {step: a}": "2: default needs both",
	} {
		categories, faults := loop.ParseCategories([]byte(file))
		var got strings.Builder
		for _, fault := range faults {
			fmt.Fprintf(&got, "%d: %s\n", fault.Line, fault.Cause)
		}
		assert.True(t, strings.HasPrefix(got.String(), want), "want %s\ngot %s", want, &got)
		assert.Zero(t, categories)
	}
}
