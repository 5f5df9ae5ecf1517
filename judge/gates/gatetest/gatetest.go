// Package gatetest judges a test's repository with the real pipeline. A test
// binary that runs commands through it calls judge.Helper first.
package gatetest

import (
	"cmp"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge"
	"lattice/judge/evidence"
	"lattice/judge/judgetest"
	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

// Judge judges the working tree against main: the named steps, or all.
func Judge(t testing.TB, r *judgetest.Repo, only ...string) evidence.Report {
	t.Helper()
	return JudgeWith(t, r, judge.Local{Preview: judge.Preview{Selection: judge.Selection{Only: only}}})
}

// JudgeWith is Judge with more options. Commands run on the host unless they name a sandbox.
func JudgeWith(t testing.TB, r *judgetest.Repo, local judge.Local) evidence.Report {
	t.Helper()
	var err error
	local.Repo, err = workspace.OpenLocal(t.Context(), r.Dir)
	require.NoError(t, err)
	defer local.Repo.Close()
	local.Base, local.CacheDir = "main", cmp.Or(local.CacheDir, t.TempDir())
	if local.Sandbox == nil {
		local.Sandbox = sandbox.Host{}
	}
	report, err := judge.RunLocal(t.Context(), local)
	require.NoError(t, err)
	left, err := filepath.Glob(filepath.Join(local.CacheDir, "checkouts/*/*.run"))
	require.NoError(t, err)
	assert.Empty(t, left, "the checkout is removed")
	return report
}

// Blocking lists the findings that block, each as "step rule".
func Blocking(report evidence.Report) []string {
	var list []string
	for _, finding := range report.Blocking() {
		list = append(list, finding.Step+" "+finding.Rule)
	}
	return list
}
