package actions_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/checks/actions"
	"lattice/judge/evidence"
	"lattice/judge/terminal/reporttest"
)

func TestAnnotations(t *testing.T) {
	report := reporttest.Red()
	report.Findings[0].File, report.Findings[0].Message, report.Findings[0].Seen = "a,line=9::b.go", "100%0A: no, never", "x\n::error::y"
	lines := strings.Split(actions.Annotations(report), "\n")
	assert.Len(t, lines, 5)
	assert.Equal(t, "::error title=Lattice::Failed: TestAC2_UsedCode failed (and 2 more)", lines[0])
	assert.Equal(t, "::error file=a%2Cline=9%3A%3Ab.go,line=31,title=100%250A%3A no%2C never::Seen:%0A│ x%0A│ ::error::y%0ANext: Fix the code or the test.", lines[1])
	assert.Regexp(t, `^::notice file=\S+spec.md,line=1,`, lines[3])
	assert.Empty(t, actions.Annotations(reporttest.Green()))
}

func TestHostileTextMakesNoCommand(t *testing.T) {
	hostile := reporttest.NewHostile(1)
	for range 300 {
		for line := range strings.Lines(actions.Annotations(hostile.Report())) {
			assert.Regexp(t, `^::(error title=Lattice|(error|warning|notice) file=[^:,\r]+,line=\d+,title=[^:,\r]+)::[^\r]+\n$`, line)
		}
	}
}

func TestAHugeReportFits(t *testing.T) {
	report := reporttest.Filled(func() string { return "x" }, 40, 1000, 10_000)
	assert.Equal(t, 10, strings.Count(actions.Annotations(report), "::error "))
	assert.Less(t, len(actions.Summary(report, "")), 1<<20)
}

func TestTheSummarySaysThatNobodyCanApprove(t *testing.T) {
	report := reporttest.Red()
	assert.NotContains(t, actions.Summary(report, ""), "takes no approvals")
	report.Findings = report.Findings[2:]
	assert.Contains(t, actions.Summary(reporttest.Decided(report, evidence.Decisions{}), ""), "takes no approvals")
}

func TestEachPauseHasItsOwnToken(t *testing.T) {
	var first, second strings.Builder
	actions.StopCommands(&first)()
	actions.StopCommands(&second)()
	token, _, _ := strings.Cut(strings.TrimPrefix(first.String(), "::stop-commands::"), "\n")
	assert.Equal(t, "::stop-commands::"+token+"\n\n::"+token+"::\n", first.String())
	assert.NotContains(t, second.String(), token)
}
