package jsproof_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	"lattice/judge/judgetest"
)

// tools gives the folder of the "new" or the "old" packages of the Makefile.
func tools(t *testing.T, age string) string {
	t.Helper()
	modules, err := filepath.Abs(filepath.Join("../../../../.tools/node", age, "node_modules"))
	require.NoError(t, err)
	require.DirExists(t, modules, "`make test` installs it")
	return modules
}

// linkTools starts a command by giving it those packages.
func linkTools(t *testing.T, age string) string {
	t.Helper()
	return "ln -sfn " + tools(t, age) + " node_modules && PATH=$PWD/node_modules/.bin:$PATH && "
}

func TestMain(m *testing.M) {
	judge.Helper()
	// Reading extra certificates can double the time that node takes to start.
	os.Unsetenv("NODE_EXTRA_CA_CERTS")
	os.Exit(m.Run())
}

const (
	proven   = evidence.StateProven
	hollow   = evidence.StateHollow
	unproven = evidence.StateUnproven
)

// claim is one criterion's test, in which # stands for the criterion's id.
type claim struct {
	test string
	want evidence.State
	// evidence, when set, is part of what was seen.
	evidence string
}

// project is a pull request that adds a spec, its code and one file of tests.
type project struct {
	command    string
	base, head map[string]string
	// file starts with header, which the claims' tests follow.
	file, header string
	tdd          bool
	local        judge.Local
}

func (p project) judge(t *testing.T, claims ...claim) evidence.Report {
	t.Helper()
	r := judgetest.NewRepo(t)
	r.Write(judgetest.Manifest, fmt.Sprintf("project: { name: library, language: node }\ncommands:\n  test: %q\n", p.command))
	r.Write("package.json", `{"type": "module"}`)
	r.Write(".gitignore", "node_modules\ndist\n")
	for file, content := range p.base {
		r.Write(file, content)
	}
	r.Branch()
	for file, content := range p.head {
		r.Write(file, content)
	}
	tests := p.header
	var criteria []string
	for i, c := range claims {
		tests += "\n" + strings.ReplaceAll(c.test, "#", fmt.Sprint("AC-", i+1)) + "\n"
		criteria = append(criteria, fmt.Sprint("Rule number ", i+1, " holds"))
	}
	r.Write(p.file, tests)
	spec := judgetest.Spec("implemented", criteria...)
	if p.tdd {
		spec = strings.ReplaceAll(spec, ": plan", ": tdd")
	}
	r.Write(judgetest.FineSpec, spec)
	r.Commit("Add fines")

	p.local.Skip = []string{"integrity"}
	report := gatetest.JudgeWith(t, r, p.local)
	require.Len(t, report.Criteria, len(claims))
	for i, c := range claims {
		row := report.Criteria[i]
		assert.Equal(t, c.want, row.State, "%s %s\n%v", row.ID, c.test, row.Evidence)
		seen := ""
		for _, e := range row.Evidence {
			seen += e.Text + "\n"
		}
		assert.Contains(t, seen, c.evidence, c.test)
	}
	for _, step := range report.Steps {
		if step.Name == evidence.StepProof || t.Failed() && step.ExitCode != 0 {
			t.Log(step.Note, step.Summary)
		}
	}
	return report
}

const header = `import assert from "node:assert/strict";
import { afterEach, beforeEach, describe, it, test } from "node:test";
`
