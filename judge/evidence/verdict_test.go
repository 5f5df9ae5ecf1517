package evidence

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reportWith(findings ...Finding) Report {
	Identify("gate", findings)
	return Report{Steps: []Result{{Name: "gate", Checked: true}}, Findings: findings}
}

func TestDecide(t *testing.T) {
	advice := Finding{Rule: "a", Severity: Advice}
	question := Finding{Rule: "q", Severity: NeedsHuman}
	waivable := Finding{Rule: "w", Severity: Failure, Waivable: true}
	command := Finding{Rule: "c", Severity: Failure}
	for name, c := range map[string]struct {
		findings        []Finding
		approve, waiver bool
		verdict         Verdict
		status          Status
	}{
		"nothing found":              {nil, false, false, VerdictPass, StatusPass},
		"advice":                     {[]Finding{advice}, false, false, VerdictPass, StatusWarn},
		"a question":                 {[]Finding{question}, false, false, VerdictNeedsHuman, StatusNeedsHuman},
		"a failure beats a question": {[]Finding{question, command}, false, false, VerdictFail, StatusFail},
		"an unset severity blocks":   {[]Finding{{Rule: "x"}}, true, true, VerdictFail, StatusFail},
		"an approved question":       {[]Finding{question}, true, false, VerdictPass, StatusWarn},
		"approval is not a waiver":   {[]Finding{waivable}, true, false, VerdictFail, StatusFail},
		"a waived failure":           {[]Finding{waivable}, true, true, VerdictPass, StatusWarn},
		"a command cannot be waived": {[]Finding{command}, true, true, VerdictFail, StatusFail},
	} {
		report := reportWith(c.findings...)
		var decisions Decisions
		for _, f := range report.Findings {
			if c.approve {
				decisions.Approvals = append(decisions.Approvals, Approval{Digest: f.Digest, Waiver: c.waiver})
			}
		}
		report.Decide(decisions)
		assert.Equal(t, c.verdict, report.Verdict, name)
		assert.Equal(t, c.status, report.Steps[0].Status, name)
	}
}

func TestWhatWasNotCheckedNeverPasses(t *testing.T) {
	var empty Report
	empty.Decide(Decisions{})
	assert.Equal(t, 3, empty.Pipeline.ExitCode)

	report := reportWith()
	report.Steps = append(report.Steps, Result{Name: "unset"}, Result{Name: "half", Checked: true, Unchecked: "not built yet"})
	report.Decide(Decisions{})
	assert.Equal(t, []Status{StatusSkip, StatusSkip}, []Status{report.Steps[1].Status, report.Steps[2].Status})
	assert.Equal(t, "Passed: no criteria were judged (partial: 1 step not checked)", report.Headline)
}

func TestAnApprovalFollowsContentAndNotLines(t *testing.T) {
	at := func(line int, content string) Finding {
		return reportWith(Finding{Rule: "r", Severity: NeedsHuman, Place: Place{"a.go", line}, Message: "m", Content: content}).Findings[0]
	}
	first, rebased, edited := at(3, "x"), at(9, "x"), at(3, "y")
	assert.Equal(t, first.Digest, rebased.Digest)
	assert.Equal(t, first.ID, edited.ID)
	assert.NotEqual(t, first.Digest, edited.Digest)

	twins := reportWith(Finding{Rule: "r"}, Finding{Rule: "r"}).Findings
	assert.NotEqual(t, twins[0].ID, twins[1].ID)
}

func TestAStoredReportDecidesTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		findings := make([]Finding, random.IntN(4))
		for i := range findings {
			findings[i] = Finding{Rule: "r", Severity: []Severity{Failure, NeedsHuman, Advice}[random.IntN(3)], Waivable: random.IntN(2) == 0}
		}
		report := reportWith(findings...)
		var decisions Decisions
		for _, f := range findings {
			if random.IntN(2) == 0 {
				decisions.Approvals = append(decisions.Approvals, Approval{Digest: f.Digest, Waiver: random.IntN(2) == 0})
			}
		}
		report.Decide(Decisions{Escalation: &Escalation{By: "author"}})
		require.Equal(t, VerdictNeedsHuman, report.Verdict)
		record, err := json.Marshal(report)
		require.NoError(t, err)
		var stored Report
		require.NoError(t, json.Unmarshal(record, &stored))

		report.Decide(decisions)
		stored.Decide(decisions)
		require.Equal(t, report, stored)
		require.Equal(t, len(report.Blocking()) == 0, report.Verdict == VerdictPass)
	}
}
