package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang"
)

const asksForPerson = 2

func (a *attempt) findings() []evidence.Finding {
	step := a.pass.Step
	whole := evidence.Finding{
		Rule: commandFailed, Severity: evidence.Failure, Subject: step.Name,
		Message: step.Name + " " + a.Ending(), Expected: step.Run + " exits with 0", Seen: a.Tail(10),
		Next: "Run the command, and fix what it reports.",
	}
	switch {
	case a.Code == 0:
		return nil
	case a.Exceeded != "":
		whole.Rule, whole.Next = commandLimit, "Find what hangs or runs away. If the work is honest, a maintainer can raise the limit."
		return append([]evidence.Finding{whole}, a.testFindings()...)
	case a.Code == asksForPerson && step.SpeaksProtocol:
		whole.Rule, whole.Severity, whole.Message = commandAsks, evidence.NeedsHuman, step.Name+" asks for a person"
		whole.Next, whole.Content = "A maintainer reads its output, and approves if all is well.", a.pass.Change.Content(a.pass.Change.Files)
		return []evidence.Finding{whole}
	}

	findings := a.testFindings()
	if broken := withStatus(a.Tests, lang.Broken); len(findings) == 0 || len(broken) > 0 {
		findings = append(a.diagnosticFindings(broken), findings...)
		if len(broken) > 0 && !slices.ContainsFunc(findings, func(f evidence.Finding) bool { return f.Severity == evidence.Failure }) {
			findings = append(findings, whole)
		}
	}
	if len(findings) == 0 {
		return []evidence.Finding{whole}
	}
	return findings
}

func (a *attempt) testFindings() []evidence.Finding {
	var findings []evidence.Finding
	content, reported := a.pass.Change.Content(a.pass.Change.Files), map[string]bool{}
	for _, run := range a.runs {
		if run.Status != lang.Failed || reported[key(run.Outcome)] {
			continue
		}
		reported[key(run.Outcome)] = true
		name := run.Name()
		finding := evidence.Finding{
			Rule: testFailed, Severity: evidence.Failure, Place: failurePlace(run), Subject: name,
			Message: name + " failed", Seen: run.Problem.Message, Next: "Fix the code so that the test passes.", Content: content,
		}
		if run.Flaky {
			finding.Rule, finding.Severity, finding.Message = testFlaky, evidence.NeedsHuman, name+" failed, then passed on a retry"
			finding.Next = "Make the test steady, or a maintainer approves if this change is not the cause."
		} else if run.RedOnBase {
			finding.Rule, finding.Severity, finding.Message = testRedOnBase, evidence.NeedsHuman, name+" also fails on the base"
			finding.Next = "Fix it, or a maintainer approves. Whatever the command runs after a failure may not have run."
		}
		findings = append(findings, finding)
	}
	return findings
}

func failurePlace(run gate.TestRun) evidence.Place {
	switch {
	case run.Problem.File != "":
		return evidence.Place{File: run.Problem.File, Line: run.Problem.Line}
	case run.Test != nil:
		return evidence.Place{File: run.Test.File, Line: run.Test.Line}
	default:
		return evidence.Place{File: run.File}
	}
}

func (a *attempt) diagnosticFindings(broken []lang.Outcome) []evidence.Finding {
	diagnostics := slices.Clone(a.Diagnostics)
	for _, outcome := range broken {
		problem := outcome.Problem
		problem.Message = cmp.Or(problem.Message, fmt.Sprintf("the tests of %s could not run", outcome.File))
		if !slices.ContainsFunc(diagnostics, func(d lang.Diagnostic) bool { return d.File == problem.File && d.Line == problem.Line }) {
			diagnostics = append(diagnostics, problem)
		}
	}
	var findings []evidence.Finding
	for _, d := range diagnostics {
		first, rest, _ := strings.Cut(d.Message, "\n")
		findings = append(findings, evidence.Finding{
			Rule: diagnostic, Severity: evidence.Failure, Place: evidence.Place{File: d.File, Line: d.Line},
			Message: a.pass.Step.Name + ": " + first, Seen: rest, Next: "Fix it, and check with: " + a.pass.Step.Run,
		})
	}
	return findings
}
