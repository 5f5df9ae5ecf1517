package manifest

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// generated has the shape that the shell Lattice's init writes, inert keys included.
const generated = `schema_version: "lattice.manifest.v1"
kind: "LatticeManifest"
project:
  name: 2048
  language: Go
  version_constraint: ">=1.22"
kernel: { layers: { orchestrator: true } }
tools:
  required:
    - { name: go, check: "go version" }
    - { name: yq, check: "yq --version" }
  optional:
    - { name: docker, check: "docker --version" }
services: { local: [], test: [] }
commands:
  build: "go build ./... && echo built"
  test: "go test ./... -short"
  smoke_test: ""
specs:
  dir: "./lattice/specs/"
  active: ""
  required_sections: [技术目标]
testing: { strategies: { go: { func_regex: 'func Test(AC|_AC)([0-9]+)' } } }
drift:
  ddl: { orm: gorm }
  plugins:
    - { name: proto, run: "bash check.sh ${SPEC_FILE}" }
pipeline:
  steps:
    - { name: bootstrap, run: "lattice/kernel/delivery/bootstrap.sh check", skip_when: never }
    - { name: spec-lint, run: "bash ./halo/kernel/delivery/gates/spec-lint.sh ${SPEC_FILE}", skip_when: no_spec }
    - { name: prismspec-lint, run: "prismspec/bin/lint.sh $(dirname ${SPEC_FILE}) spec", skip_when: no_spec }
    - { name: build, run: "${commands.build}", skip_when: no_code }
    - { name: lint, run: "${commands.lint}", skip_when: no_code }
    - { name: unit-test, run: "CI=1 ${commands.test}", timeout: 90 }
    - { name: criteria, run: "lattice/kernel/delivery/gates/ac-coverage.sh ${SPEC_FILE} .", skip_when: no_spec }
deploy: { registry: "${DOCKER_REGISTRY}" }
`

func TestGeneratedManifest(t *testing.T) {
	m, err := Parse([]byte(generated), nil)
	require.NoError(t, err)

	var steps []string
	for _, step := range m.Steps {
		steps = append(steps, step.Name+":"+step.Builtin)
	}
	assert.Equal(t, []string{
		"manifest:manifest", "setup:setup", "bootstrap:bootstrap", "spec-lint:spec-lint", "prismspec-lint:prismspec-lint",
		"build:", "lint:", "unit-test:", "criteria:ac-coverage", "proof:proof", "integrity:integrity",
	}, steps)
	assert.Equal(t, []string{"spec"}, m.Steps[4].Args)
	assert.Equal(t, Command{Name: "build", Run: "go build ./... && echo built", Timeout: 10 * time.Minute, Line: 33}, m.Steps[5].Command)
	assert.Empty(t, m.Steps[6].Run)
	assert.Equal(t, Command{Name: "unit-test", Run: "CI=1 go test ./... -short", Timeout: 90 * time.Second, Line: 35}, m.Steps[7].Command)
	assert.Equal(t, "go", m.Language)
	assert.Equal(t, "lattice/specs", m.Specs.Dir)
	require.Len(t, m.Tools, 2, "yq is not needed")
	assert.True(t, m.Tools[0].Required)
	assert.False(t, m.Tools[1].Required)
}

func TestSavedAnotherWay(t *testing.T) {
	clean, err := Parse([]byte(generated), nil)
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(generated)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"BOM": "\ufeff" + generated, "CRLF": strings.ReplaceAll(generated, "\n", "\r\n"), "UTF-16": utf16,
		"full-width":      strings.Replace(generated, "language: Go", "language: Ｇｏ.", 1),
		"no last newline": strings.TrimSpace(generated), "a closing marker": generated + "---\n",
	} {
		m, err := Parse([]byte(content), nil)
		require.NoError(t, err, name)
		assert.Equal(t, clean, m, name)
	}
}

func TestJudgeSection(t *testing.T) {
	m, err := Parse([]byte(`commands: { test: make test, fetch: make deps }
judge:
  checks: per-gate
  self_approval: true
  timeout: 2m
  setup: ["${commands.fetch}", make tools]
  lint: Warn
  some-rule: off
`), []string{"some-rule"})
	require.NoError(t, err)
	assert.Equal(t, Judge{
		PerGateChecks: true, SelfApproval: true, Timeout: 2 * time.Minute, MaxLinesWithoutSpec: 200, MaxRetries: 3, ProofBudget: 5 * time.Minute, CustomSetup: true,
		Setup:  []Command{{"setup", "make deps", 2 * time.Minute, 6, ""}, {"setup", "make tools", 2 * time.Minute, 6, ""}},
		Levels: map[string]Level{"lint": Warn, "some-rule": Off},
	}, m.Judge)
}

func TestARepositoryKeepsItsOwnStepNames(t *testing.T) {
	m, err := Parse([]byte("pipeline: { steps: [{ name: setup, run: make }, { name: proof, run: coqc a.v }] }"), nil)
	require.NoError(t, err)
	var steps []string
	for _, step := range m.Steps {
		steps = append(steps, step.Name+":"+step.Builtin)
	}
	assert.Equal(t, []string{"manifest:manifest", "lattice-setup:setup", "setup:", "proof:", "lattice-proof:proof", "integrity:integrity"}, steps)
}

func TestFaults(t *testing.T) {
	const ok = "commands: { test: make }\n"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for _, n := range []string{"01", "12", "23", "34", "45", "56", "67", "78"} {
		bomb += "a" + n[1:] + ": &a" + n[1:] + " [" + strings.Repeat("*a"+n[:1]+", ", 10) + "]\n"
	}
	for _, c := range []struct {
		content string
		line    int
		cause   string
	}{
		{"", 0, "empty"},
		{"# nothing\n", 0, "empty"},
		{"project: { name: x }\n", 0, "nothing to run"},
		{"- a\n", 1, "must be keys and values"},
		{ok + "\tproject: x\n", 2, "has a tab"},
		{"project:\n  name:\u00a0x\n  language: go\n", 2, "no-break space"},
		{"project:\n  name:\u00a0x\n", 2, "no-break space"},
		{"```yaml\n" + ok + "```\n", 1, "Markdown fence"},
		{ok + ok, 2, "already defined"},
		{ok + "---\n" + ok, 2, "second YAML document"},
		{ok + "judge:\n  self-approval: true\n", 3, `did you mean "self_approval"`},
		{ok + "judge:\n  lint: of\n", 3, "block, warn or off"},
		{ok + "judge:\n  lint: false\n", 3, "block, warn or off"},
		{ok + "judge:\n  manifest: off\n", 3, "unknown key"},
		{ok + "judge:\n  lint: off\n  lint: block\n", 4, "twice"},
		{ok + "judge:\n  setup: warn\n", 3, "a command"},
		{ok + "judge:\n  timeout: soon\n", 3, "length of time"},
		{ok + "judge:\n  max_lines_without_spec: -1\n", 3, "whole number"},
		{ok + "judge: strict\n", 2, "must be keys and values"},
		{ok + "jugde:\n  lint: block\n", 2, `"judge: "`},
		{ok + "Pipeline:\n  steps: []\n", 2, `"pipeline: "`},
		{"commands:\n  tests: make\n", 2, `"test: "`},
		{ok + "pipeline:\n  steps:\n    - { name: a, run：make }\n", 4, `"run: "`},
		{ok + "pipeline:\n  steps:\n    - { name: a, run: make, skip-when: no_code }\n", 4, `"skip_when: "`},
		{ok + "pipeline:\n  steps:\n    - make\n", 4, "each item of steps"},
		{ok + "pipeline:\n  steps:\n    - { run: make }\n", 4, "no name"},
		{ok + "pipeline:\n  steps:\n    - { name: spec-lnt }\n", 4, `did you mean "spec-lint"`},
		{ok + "pipeline:\n  steps:\n    - { name: a, run: make }\n    - { name: a, run: make }\n", 5, "already a step"},
		{ok + "pipeline:\n  steps:\n    - { name: a, run: '${commands.tset}' }\n", 4, `did you mean "test"`},
		{ok + "pipeline:\n  steps:\n    - { name: a, run: make, protocol: yes }\n", 4, "protocol"},
		{ok + "pipeline:\n  steps:\n    - { name: a, run: 'prismspec/bin/lint.sh x && make' }\n", 4, "step of its own"},
		{ok + "specs: { dir: ../specs }\n", 2, "outside"},
		{ok + "specs: { required_for: ['src/[a'] }\n", 2, "glob"},
		{ok + "specs: { paths: ['docs/[a'] }\n", 2, "specs.paths"},
		{ok + "drift: { plugins: [{ name: a }] }\n", 2, "no run"},
		{ok + bomb, 0, "limit"},
		{ok + "a: &a [*a]\n", 0, "limit"},
		{ok + strings.Repeat("# padding\n", 30_000), 0, "limit"},
	} {
		_, err := Parse([]byte(c.content), nil)
		var fault *Error
		require.ErrorAs(t, err, &fault, "%.200s", c.content)
		assert.Equal(t, c.line, fault.Line, "%.200s", c.content)
		assert.Contains(t, fault.Cause, c.cause)
	}
}

func TestDamageGivesAManifestOrAFault(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		content := []byte(generated + "judge: { timeout: 1m, setup: [a], lint: warn }\n")
		for range 1 + random.IntN(3) {
			const marks = "{}[]:,-&*!\"'$ \n#?|>"
			content[random.IntN(len(content))] = marks[random.IntN(len(marks))]
		}
		m, err := Parse(content, nil)
		if err != nil {
			require.IsType(t, &Error{}, err, "%s", content)
		} else {
			require.Equal(t, "integrity", m.Steps[len(m.Steps)-1].Builtin)
		}
	}
}
