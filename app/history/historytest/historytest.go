// Package historytest fills a history with made-up runs, for tests and benchmarks.
package historytest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lattice/app/database/postgrestest"
	"lattice/app/history"
	"lattice/judge/evidence"
)

// Open returns an empty history that ends with the test.
func Open(t testing.TB) *history.History {
	t.Helper()
	h, err := history.Open(t.Context(), postgrestest.Address(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.Close()) })
	return h
}

// Plan says what to make up. The same plan gives the same runs.
type Plan struct {
	Seed uint64
	// Runs have the ids run-1, run-2 and so on.
	Runs         int
	Repositories []history.Repository
	// Pull requests are opened over the Days that precede End.
	End  time.Time
	Days int
}

// Repositories returns acme/service-1, acme/service-2 and so on, with those numbers as their ids.
func Repositories(count int) []history.Repository {
	repositories := make([]history.Repository, count)
	for i := range repositories {
		repositories[i] = history.Repository{ID: int64(i + 1), Name: fmt.Sprintf("acme/service-%d", i+1)}
	}
	return repositories
}

// Fill saves the plan's runs and their outcomes. 100,000 runs take a few minutes.
func Fill(ctx context.Context, h *history.History, plan Plan) error {
	m := maker{Plan: plan, random: rand.New(rand.NewPCG(plan.Seed, 0))}
	for m.made < plan.Runs {
		m.runs, m.outcomes = nil, nil
		for len(m.runs) < 2000 && m.made < plan.Runs {
			m.pullRequest()
		}
		if err := h.Save(ctx, m.runs...); err != nil {
			return err
		}
		if err := h.Link(ctx, m.outcomes...); err != nil {
			return err
		}
	}
	return nil
}

type maker struct {
	Plan
	random      *rand.Rand
	made, pulls int
	runs        []history.Run
	outcomes    []history.Outcome
}

func (m *maker) chance(percent int) bool { return m.random.IntN(100) < percent }

func pick[T any](m *maker, values ...T) T { return values[m.random.IntN(len(values))] }

// pullRequest makes the runs of one, which end with a pass or an escalation.
func (m *maker) pullRequest() {
	m.pulls++
	repository := pick(m, m.Repositories...)
	age := time.Duration(float64(m.Days) * float64(24*time.Hour) * float64(m.Runs-m.made) / float64(m.Runs))
	report := evidence.Report{
		EndedAt: m.End.UTC().Add(-age - 2*time.Hour).Truncate(time.Second), Project: filepath.Base(repository.Name), Language: "go", BaseRef: "main", Sandboxed: true,
		Agent:  pick(m, "agent-a", "agent-b", "agent-c", "unknown"),
		Origin: evidence.Origin{Repository: repository.Name, PullRequest: m.pulls, Author: fmt.Sprintf("author-%d", 1+m.random.IntN(40))},
	}
	if m.chance(70) {
		id := fmt.Sprintf("%s-%d", pick(m, "checkout", "coupons", "password-reset", "refunds", "search"), 1+m.pulls/200)
		report.Specs = []evidence.Spec{{ID: id, Path: "lattice/specs/" + id + "/spec.md", Status: "implemented", Owner: "maintainer", Owed: true}}
	}
	const lastRetry = 3
	for retry := 0; retry <= lastRetry && m.made < m.Runs; retry++ {
		m.made++
		report.RunID, report.HeadSHA = fmt.Sprintf("run-%d", m.made), fmt.Sprintf("%016x%016x%08x", m.random.Uint64(), m.random.Uint64(), m.random.Uint32())
		report.StartedAt = report.EndedAt.Add(20 * time.Minute)
		report.EndedAt = report.StartedAt.Add(time.Duration(5+m.random.IntN(60)) * time.Second)
		report.Retries = evidence.Retries{Spent: retry, Max: lastRetry}
		run := m.run(report, m.chance(50), retry == lastRetry)
		run.Repository = repository
		m.runs = append(m.runs, run)
		if run.Report.Verdict != evidence.VerdictPass {
			continue
		}
		if m.chance(2) {
			event := history.Event{Type: history.EscapedDefect, Severity: "medium", Source: "revert", Summary: "The pull request was reverted"}
			m.outcomes = append(m.outcomes, history.NewOutcome("outcome-"+report.RunID, report.EndedAt.Add(10*time.Minute), run, event))
		}
		return
	}
}

func (m *maker) run(report evidence.Report, fails, last bool) history.Run {
	steps := []string{"build", "unit-test", evidence.StepCoverage, evidence.StepProof, evidence.StepDrift, "integrity"}
	categories := []string{"implementation", "implementation", "ac_gap", "ac_gap", "drift", "integrity"}
	for _, name := range steps {
		report.Steps = append(report.Steps, evidence.Result{Name: name, Checked: true, DurationMS: m.random.Int64N(4000)})
	}
	for _, spec := range report.Specs {
		for i, text := range []string{"A valid request is accepted", "An expired one is refused", "A repeated one changes nothing"} {
			test := evidence.Test{Name: fmt.Sprintf("TestAC%d", i+1), Place: evidence.Place{File: "service_test.go", Line: 10 + 20*i}, Outcome: "passed"}
			report.Criteria = append(report.Criteria, evidence.Criterion{
				Spec: spec.ID, ID: fmt.Sprintf("AC-%d", i+1), Text: text, Place: evidence.Place{File: spec.Path, Line: 12 + i},
				State: evidence.StateProven, Tests: []evidence.Test{test},
				Evidence: []evidence.Evidence{{Source: evidence.FromMutant, Test: test.Name, Text: fmt.Sprintf("fails when service.go:%d is negated", 13+i)}},
			})
		}
	}
	var decisions evidence.Decisions
	if fails {
		step := pick(m, steps...)
		report.Findings = []evidence.Finding{{
			Rule: "example", Severity: evidence.Failure, Place: evidence.Place{File: "service.go", Line: 13}, Message: step + " found a fault",
			Next: "Fix it, and push again.", Category: categories[slices.Index(steps, step)], Waivable: true,
		}}
		evidence.Identify(step, report.Findings)
		if len(report.Criteria) > 0 && step == evidence.StepProof {
			report.Criteria[1].State, report.Criteria[1].Evidence = evidence.StateHollow, nil
		}
		if m.chance(15) {
			report.Lessons = []evidence.Lesson{{Finding: report.Findings[0].ID, Title: "Freeze the clock", Text: "Tests of expiry set the time themselves."}}
		}
		if m.chance(5) {
			decisions.Approvals = []evidence.Approval{{Digest: report.Findings[0].Digest, By: "maintainer", Reason: "intended", Waiver: true, At: report.EndedAt}}
		} else if last {
			decisions.Escalation = &evidence.Escalation{By: "Lattice", Reason: "the retries are spent", At: report.EndedAt}
		}
	}
	report.Decide(decisions)
	logs := []history.Log{{Step: "unit-test", Text: "$ go test ./...\nok  \tservice\t0.012s\n"}}
	return history.Run{Source: history.FromService, Report: report, Logs: logs}
}
