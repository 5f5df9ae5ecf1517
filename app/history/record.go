package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"lattice/judge/evidence"
)

// readRecord reads an eval run, Lattice's or the shell Lattice's, as an imported
// run. One that does not say when it ran is taken to have ended at written.
func readRecord(content []byte, written time.Time) (Run, error) {
	record, err := repaired(content)
	if err != nil {
		return Run{}, err
	}
	run := Run{Source: FromImport, Record: record}
	if run.Report, err = checkedReport(record, written); err != nil {
		return Run{}, err
	}
	run.Revisions = revised(nil, &run.Report)
	return run, nil
}

// repaired returns compact JSON. The shell Lattice writes control characters into strings as they are.
func repaired(content []byte) (json.RawMessage, error) {
	content = bytes.ToValidUTF8(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\uFFFD"))
	escaped := make([]byte, 0, len(content))
	var inString, afterBackslash bool
	for _, b := range content {
		if inString && b < ' ' {
			escaped = fmt.Appendf(escaped, `\u%04x`, b)
		} else {
			escaped = append(escaped, b)
		}
		inString, afterBackslash = inString != (b == '"' && !afterBackslash), b == '\\' && !afterBackslash
	}
	var record json.RawMessage
	if err := json.Unmarshal(escaped, &record); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	return json.Marshal(record)
}

// checkedReport is readReport for a record from outside.
func checkedReport(record []byte, ended time.Time) (evidence.Report, error) {
	var needed struct{ Pipeline, Metrics *struct{} }
	report, err := readReport(record, ended)
	switch err = cmp.Or(err, json.Unmarshal(record, &needed)); {
	case err != nil:
		return report, err
	case report.RunID == "" || needed.Pipeline == nil || needed.Metrics == nil:
		return report, errors.New("not a record: it needs run_id, pipeline and metrics")
	case report.SchemaVersion != "" && report.SchemaVersion != evidence.SchemaVersion:
		return report, fmt.Errorf("this version of Lattice does not read %q", report.SchemaVersion)
	case report.Verdict == "":
		return report, fmt.Errorf("pipeline.status is %q, not pass, fail or escalation", report.Pipeline.Status)
	case report.EndedAt.Year() < 1970 || report.EndedAt.Year() > 2100:
		return report, fmt.Errorf("the run cannot have ended in the year %d", report.EndedAt.Year())
	}
	return report, nil
}

func readReport(record []byte, ended time.Time) (report evidence.Report, _ error) {
	if err := json.Unmarshal(record, &report); err != nil {
		return report, err
	}
	if report.EndedAt.IsZero() {
		stamp, _, _ := strings.Cut(report.RunID, "-")
		named, _ := time.Parse("20060102T150405Z", stamp)
		report.EndedAt = cmp.Or(report.StartedAt, named, ended).UTC()
	}
	if report.SchemaVersion == "" {
		restateShellRun(&report)
	}
	return report, nil
}

// restateShellRun fills in the fields that the shell Lattice did not have.
func restateShellRun(r *evidence.Report) {
	r.HeadSHA, r.Retries = r.GitSHA, evidence.Retries{Spent: r.Pipeline.RetryCount, Max: r.Pipeline.RetryMax}
	switch r.Pipeline.Status {
	case "pass":
		r.Verdict, r.Headline = evidence.VerdictPass, "Passed"
	case "fail":
		r.Verdict, r.Headline = evidence.VerdictFail, "Failed"
	case "escalation":
		r.Verdict, r.Headline = evidence.VerdictNeedsHuman, "Escalated: the retries were spent"
		r.Escalation = &evidence.Escalation{By: "Lattice", Reason: "the retries were spent", At: r.EndedAt, Automatic: true}
	}
	for i := range r.Steps {
		step := &r.Steps[i]
		if step.Checked = step.Status != evidence.StatusSkip; step.Status == evidence.StatusFail {
			r.Findings = append(r.Findings, evidence.Finding{
				Step: step.Name, Severity: evidence.Failure, Message: fmt.Sprintf("%s exited with %d", step.Name, step.ExitCode),
				Category: r.LoopState.FailureCategory, Action: r.LoopState.DefaultAction,
			})
		}
	}
	if r.Verdict == evidence.VerdictFail && len(r.Findings) > 0 {
		r.Headline = r.Findings[0].Message
	}
	if r.SpecFile != "" {
		r.Specs = []evidence.Spec{{ID: r.SpecFile, Path: r.SpecFile, Hash: r.SpecHash, Owed: true}}
	}
}

// Process is what a record holds beyond its Report, most of it the shell Lattice's.
type Process struct {
	Metrics struct {
		TDDTotal    int `json:"tdd_total"`
		TDDComplete int `json:"tdd_complete"`
		TDDInvalid  int `json:"tdd_invalid"`
	}
	Gates    []Gate
	Evidence struct {
		Reviews []TaskReview `json:"review_summaries"`
		TDD     []TDD        `json:"tdd_evidence"`
	} `json:"process_evidence"`
}

// Gate is a gate's document, with whichever counts it has.
type Gate struct {
	Gate, Status string
	Metrics      map[string]json.Number
}

// TDD is what a task claimed of its red and green runs.
type TDD struct {
	Task     string `json:"task_id"`
	Status   string
	Criteria []string `json:"ac_ids"`
	Test     struct{ Name string }
}

// TaskReview is the review of one task.
type TaskReview struct {
	Task string `json:"task_id"`
	evidence.Review
}

// Process reads the record again. The shell Lattice embeds files unchecked, so
// on an error it still returns what could be read.
func (r *Run) Process() (process Process, err error) {
	err = json.Unmarshal(r.Record, &process)
	return process, err
}
