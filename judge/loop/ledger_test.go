package loop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/loop"
)

// reportOf takes "pass", "error", "ask", or a letter for each failure.
func reportOf(result string, limit int) *evidence.Report {
	report := &evidence.Report{Steps: []evidence.Result{{Name: "test", Checked: true}}, Retries: evidence.Retries{Max: limit}}
	switch result {
	case "pass":
	case "error":
		report.Error = &evidence.Error{Fault: evidence.FaultJudge}
	case "ask":
		report.Findings = []evidence.Finding{{ID: "ask", Severity: evidence.NeedsHuman}}
	default:
		for _, letter := range result {
			report.Findings = append(report.Findings, evidence.Finding{ID: string(letter), Message: string(letter), Severity: evidence.Failure})
		}
	}
	report.Decide(evidence.Decisions{})
	return report
}

func TestCount(t *testing.T) {
	// A run is HEAD:RESULT, with a ~ for a draft. Each gives the count after it, with a ! when it escalates.
	for name, story := range map[string]struct {
		limit      int
		runs, want string
	}{
		"the fourth failure escalates":       {3, "1:a 2:a 3:a 4:a", "0 1 2 3!"},
		"one failure that stays is enough":   {3, "1:ab 2:bc 3:cd 4:de", "0 1 2 3!"},
		"progress is free, and no refill":    {3, "1:a 2:a 3:b 4:c 5:c 6:c", "0 1 1 1 2 3!"},
		"a pass refills":                     {3, "1:a 2:a 3:a 4:pass 5:a 6:a", "0 1 2 0 0 1"},
		"a rerun is free":                    {3, "1:a 1:a 2:a 2:a 2:a", "0 0 1 1 1"},
		"a rerun that passes refills":        {3, "1:a 2:a 2:pass", "0 1 0"},
		"an earlier head is not new":         {3, "1:a 2:a 1:a 2:a", "0 1 1 1"},
		"an error neither spends nor resets": {3, "1:a 2:a 3:error 4:a 5:error 5:a 6:a", "0 1 1 2 2 2 3!"},
		"nor does a draft":                   {3, "1:a 2:a ~3:a ~4:pass ~5:b 6:a ~7:a 7:a 8:a", "0 1 1 1 1 2 2 2 3!"},
		"a question is no pass":              {3, "1:a 2:a 3:ask 4:ask 5:a 6:a", "0 1 1 1 1 2"},
		"an approval refills":                {2, "1:a 2:a 3:a approve 3:a 4:a 5:a", "0 1 2! 0 0 1 2!"},
		"an escalation stops the count":      {1, "1:a 2:a 3:a 4:pass 5:a", "0 1! 1 1 1"},
		"no retry at all":                    {0, "1:pass 2:a approve 2:a 3:b", "0 0! 0 0 0!"},
	} {
		t.Run(name, func(t *testing.T) {
			var ledger loop.Ledger
			var held bool
			var got []string
			for run := range strings.FieldsSeq(story.runs) {
				mark := ""
				if head, result, isRun := strings.Cut(run, ":"); !isRun {
					ledger.Refill()
					held = false
				} else if ledger.Count(reportOf(result, story.limit), loop.Push{Content: strings.TrimPrefix(head, "~"), Draft: head[0] == '~', Held: held}) != nil {
					held, mark = true, "!"
				}
				got = append(got, fmt.Sprint(ledger.Spent, mark))
			}
			assert.Equal(t, story.want, strings.Join(got, " "))
		})
	}
}

func TestAttemptsStayFewAndLeadWithWhatPersists(t *testing.T) {
	var ledger loop.Ledger
	for head := range 300 {
		ledger.Count(reportOf("z", 1000), loop.Push{Content: fmt.Sprint(head)})
	}
	report := reportOf("abcdefz", 1000)
	ledger.Count(report, loop.Push{Content: "last", Subject: "Try again"})
	ledger.Count(report, loop.Push{Content: "last", Subject: "Try again"})
	ledger.Show(report)

	require.Len(t, report.Attempts, 10)
	attempt := report.Attempts[9]
	assert.Equal(t, evidence.AttemptFailure{ID: "z", Message: "z", Times: 301}, attempt.Failures[0])
	attempt.Failures = nil
	assert.Equal(t, evidence.Attempt{Number: 301, Subject: "Try again", Spent: true, Omitted: 2}, attempt)
	assert.Len(t, ledger.Seen, 200)
}

func TestSpecAdvice(t *testing.T) {
	advice := func(state evidence.State, criteria int, category string, heads ...string) string {
		var ledger loop.Ledger
		report := reportOf("a", 3)
		report.Findings[0].Category = category
		for range criteria {
			report.Criteria = append(report.Criteria, evidence.Criterion{State: state})
		}
		for _, head := range heads {
			ledger.Count(report, loop.Push{Content: head})
		}
		ledger.Show(report)
		return report.SpecAdvice
	}
	assert.Empty(t, advice(evidence.StateFailing, 2, "", "1", "1"))
	assert.Contains(t, advice("", 0, "", "1", "2"), "2 attempts in a row. Question the spec")
	assert.Empty(t, advice("", 0, "environment", "1", "2"))
	assert.Contains(t, advice(evidence.StateFailing, 3, "", "1"), "3 criteria fail at once")
	assert.Empty(t, advice(evidence.StateNotRun, 3, "", "1"))
}

func TestAgent(t *testing.T) {
	for trailer, want := range map[string]string{
		"Co-Authored-By: Claude <noreply@anthropic.com>\r\n":                   "Claude",
		"Co-authored-by: helper[bot] <1+helper[bot]@users.noreply.github.com>": "helper[bot]",
		"Co-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>": "Copilot",
		"Assisted-by: Some Tool":                        "Some Tool",
		"Co-authored-by: Claude <author@example.com>":   "unknown",
		"Co-authored-by: author <author@anthropic.com>": "unknown",
		"Send the User-Agent: header":                   "unknown",
		"Agent:":                                        "unknown",
	} {
		assert.Equal(t, want, loop.Agent("Fix it", "Add it\n\n"+trailer), trailer)
	}
	assert.Equal(t, "unknown", loop.Agent("agent: restart after a crash"), "a subject is no trailer")
}
