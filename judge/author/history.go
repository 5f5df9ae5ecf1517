package author

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"lattice/judge/durable"
	"lattice/judge/evidence"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

const transitionsDir = plan.StateDir + "/spec-transitions"

// Transition is the audit record of a change of status.
type Transition struct {
	Header
	SpecFile string      `json:"spec_file"`
	From     spec.Status `json:"from_status"`
	To       spec.Status `json:"to_status"`
	// Type is advance, noop, or revert for a step back.
	Type         string       `json:"transition_type"`
	Mode         string       `json:"execution_mode"`
	ChangedAt    time.Time    `json:"changed_at"`
	Actor        string       `json:"actor"`
	Force        bool         `json:"force"`
	ExpectedFrom *spec.Status `json:"expected_from"`
	Checks       Checks       `json:"checks"`
	// RunID and Verdict are the judge's, when it ran.
	RunID      string           `json:"run_id,omitempty"`
	Verdict    evidence.Verdict `json:"verdict,omitempty"`
	AcceptedBy string           `json:"accepted_by,omitempty"`
	// Nanosecond orders the records of one second.
	Nanosecond int `json:"nanosecond"`
}

// Checks says which checks a transition passed.
type Checks struct {
	TransitionAllowed bool `json:"transition_allowed"`
	RequiredArtifacts bool `json:"required_artifacts"`
	PlanLint          bool `json:"plan_lint"`
	TaskEvidenceLint  bool `json:"task_evidence_lint"`
	SpecStateLint     bool `json:"spec_state_lint"`
}

func (d *Desk) audit(m *move) (file string, err error) {
	now := d.Now().UTC()
	record := Transition{
		Header: header("spec-transition", m.ID), SpecFile: m.Path, From: m.Status, To: m.To, Type: "advance", Mode: m.mode(),
		ChangedAt: now.Truncate(time.Second), Nanosecond: now.Nanosecond(), Actor: d.Actor, Force: m.Force,
		RunID: m.report.RunID, Verdict: m.report.Verdict, AcceptedBy: m.acceptedBy(),
		Checks: Checks{TransitionAllowed: m.mayMoveTo(m.To), RequiredArtifacts: true, PlanLint: plan.Reached(m.To, spec.Planned), TaskEvidenceLint: m.To.Built(), SpecStateLint: true},
	}
	if m.From != "" {
		record.ExpectedFrom = &m.From
	}
	if m.To == m.Status {
		record.Type = "noop"
	} else if plan.Reached(m.Status, m.To) {
		record.Type = "revert"
	}
	stem := fmt.Sprintf("%s/%s-%s-%s-%d", transitionsDir, now.Format("20060102T150405Z"), fileName(m.ID), m.To, os.Getpid())
	file = stem + ".json"
	if earlier, _ := d.read(file); earlier != nil {
		file = fmt.Sprintf("%s-%d.json", stem, now.Nanosecond())
	}
	return file, writeJSON(d, file, record)
}

// History is the audit records of this clone.
type History struct {
	Header
	Total int `json:"total"`
	// Transitions has the newest first.
	Transitions []Transition `json:"transitions"`
	Warnings    []string     `json:"warnings,omitempty"`
}

// History lists the transitions of one spec, or with no name of all. A limit of 0 is none.
func (d *Desk) History(specName string, limit int) (History, error) {
	history := History{Header: header("spec-history", specName), Transitions: []Transition{}}
	// The records of a spec outlive it.
	file, unknown := d.find(specName)
	if specName != "" && unknown == nil {
		history.SpecID = spec.Locate(file).ID
	}
	names, err := fs.Glob(os.DirFS(filepath.Join(d.Root, transitionsDir)), "*.json")
	for _, name := range names {
		var record Transition
		if err := durable.Load(path.Join(d.Root, transitionsDir, name), &record); err != nil {
			history.Warnings = append(history.Warnings, err.Error())
		} else if record.Kind == "spec-transition" && (specName == "" || record.SpecID == history.SpecID) {
			history.Transitions = append(history.Transitions, record)
		}
	}
	if history.Total = len(history.Transitions); specName != "" && history.Total == 0 && unknown != nil {
		return History{}, unknown
	}
	slices.SortStableFunc(history.Transitions, func(a, b Transition) int {
		return cmp.Or(b.ChangedAt.Compare(a.ChangedAt), cmp.Compare(b.Nanosecond, a.Nanosecond))
	})
	if limit > 0 {
		history.Transitions = history.Transitions[:min(limit, history.Total)]
	}
	return history, err
}
