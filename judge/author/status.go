package author

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/checkpoint"
	"lattice/judge/evidence"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// StatusRequest asks to move a spec to a status.
type StatusRequest struct {
	Spec string      `json:"spec,omitempty"`
	To   spec.Status `json:"status"`
	// From, if it is given, must be the present status.
	From spec.Status `json:"from,omitempty"`
	// Force allows any order of statuses, and lifts no other check.
	Force bool `json:"force,omitempty"`
	// Knowledge is the decision, for verify.md, on whether any rule needs updating.
	Knowledge []string `json:"knowledge,omitempty"`
	Judging
}

// Moved is the answer to a StatusRequest. Record is the audit record's file, unless it was refused.
type Moved struct {
	Header
	SpecFile string      `json:"spec_file"`
	From     spec.Status `json:"from_status"`
	To       spec.Status `json:"to_status"`
	Record   string      `json:"record,omitempty"`
	Outcome
}

// move is a transition that is being checked.
type move struct {
	StatusRequest
	*work
	// files are those that it would rewrite.
	files  map[string][]byte
	digest string
	report evidence.Report
}

// Move changes a spec's status. From implemented on, the judge runs on all its criteria, whatever the files claim.
func (d *Desk) Move(ctx context.Context, r StatusRequest) (Moved, error) {
	w, err := d.load(r.Spec)
	if err != nil {
		return Moved{}, err
	} else if !w.keepsStatus() {
		return Moved{}, fmt.Errorf("%s keeps no status of Lattice's: its tasks say how far it is, and %s whether it holds", w.Path, command("judge --spec", w.Path))
	}
	if r.To = spec.Status(strings.ToLower(string(r.To))); !slices.Contains(plan.Stages(), r.To) {
		return Moved{}, fmt.Errorf("there is no status %q: the statuses are clarifying, drafted, planned, implemented and verified", r.To)
	}
	m := &move{StatusRequest: r, work: w, files: map[string][]byte{}}
	result := Moved{Header: header("spec-status", w.ID), SpecFile: w.Path, From: w.Status, To: r.To}
	for _, check := range []func(context.Context, *move) (*Outcome, error){d.checkOrder, d.checkTasks, d.checkReview, d.checkState} {
		if refusal, err := check(ctx, m); err != nil {
			return Moved{}, err
		} else if refusal != nil {
			result.Outcome = *refusal
			return result, nil
		}
	}
	if result.Status = Completed; r.To.Built() {
		if m.report, err = d.try(ctx, w, r.Judging, m.files, nil); err != nil {
			return Moved{}, err
		}
		if result.Outcome = weigh(m.report, w, w.Criteria, r.Judging); result.Status != Completed {
			if result.NextCommand = m.again(); result.Status == NeedsReview {
				result.Message += " A person who has checked this may add --accepted-by NAME."
			}
			return result, nil
		}
	}
	err = d.locked(ctx, func() error { return d.apply(ctx, m, &result) })
	return result, err
}

func (m *move) again() string { return m.statusCommand(m.To) }

func (w *work) statusCommand(to spec.Status) string {
	line := command("spec status", w.name, string(to))
	if !w.mayMoveTo(to) {
		line += " --force"
	}
	if to == spec.Verified && (w.Verification == nil || plan.IsBlank(w.Verification.Knowledge)) {
		line += " --knowledge " + knowledgePrompt
	}
	return line
}

// mayMoveTo allows one step on, or none. A spec with no status may start as clarifying or drafted.
func (w *work) mayMoveTo(to spec.Status) bool {
	if w.Status == "" {
		return !plan.Reached(to, spec.Planned)
	}
	from := slices.Index(plan.Stages(), w.Status)
	step := slices.Index(plan.Stages(), to) - from
	return from >= 0 && (step == 0 || step == 1)
}

func (d *Desk) checkOrder(_ context.Context, m *move) (*Outcome, error) {
	switch guide := command("guide", m.name); {
	case m.From != "" && !strings.EqualFold(string(m.From), string(m.Status)):
		return refuse(fmt.Sprintf("The status is %q, not %q.", m.Status, m.From), guide), nil
	case !m.Force && !m.mayMoveTo(m.To):
		return refuse(fmt.Sprintf("A spec moves one status on at a time, and this one is %q. --force allows another order.", m.Status), guide), nil
	case m.To != spec.Clarifying && m.isScaffold():
		return refuse(notFilledIn, guide), nil
	}
	return nil, nil
}

func (d *Desk) checkTasks(_ context.Context, m *move) (*Outcome, error) {
	if !plan.Reached(m.To, spec.Planned) {
		return nil, nil
	} else if refusal := m.checkPlan(); refusal != nil {
		return refusal, nil
	} else if open := m.Plan.Open(); m.To.Built() && len(open) > 0 {
		return refuse("These tasks are open: "+strings.Join(taskIDs(open), ", ")+".", command("task next", m.name)), nil
	}
	return nil, nil
}

// checkState writes the new front matter, with the fields that it lacked, and lints the result.
func (d *Desk) checkState(_ context.Context, m *move) (_ *Outcome, err error) {
	now := d.now().Format(time.RFC3339)
	fields := [][2]string{{"status", string(m.To)}}
	defaults := [][2]string{{"id", m.ID}, {"created_at", now}}
	if m.To != spec.Clarifying {
		defaults = append(defaults, [][2]string{{"execution_mode", m.mode()}, {"mode_source", "project-default"}, {"approval", "inferred"}}...)
	}
	for _, field := range defaults {
		if value := strings.ToLower(m.Fields[field[0]].Text); slices.Contains([]string{"", "auto", "tbd", "todo"}, value) || strings.ContainsAny(value[:1], "{<") {
			fields = append(fields, field)
		}
	}
	text := m.specText
	for _, field := range append(fields, [2]string{"updated_at", now}) {
		if text, err = plan.SetField(text, field[0], field[1]); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	after, err := spec.Parse(m.Path, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Path, err)
	}
	m.files[m.Path] = text
	files := m.Artifacts
	if m.To == spec.Verified {
		m.files[m.beside(plan.VerificationFile)], files.Verification = d.verification(m), &plan.Verified{}
	}
	// The one field that can still be absent is the owner, whom the App asks for reviews. A guess would ask a stranger.
	lacksOwner := func(p plan.Problem) bool { return p.Code == plan.BadField && p.Line == 0 }
	if problems := slices.DeleteFunc(plan.Blocking(plan.LintState(after, files)), lacksOwner); len(problems) > 0 {
		refusal := refuse("The spec's front matter has problems.", m.again())
		refusal.Problems = inFile(m.Path, problems)
		return refusal, nil
	}
	return nil, nil
}

func (d *Desk) apply(ctx context.Context, m *move, result *Moved) error {
	now, err := d.loadFile(m.Path)
	if err != nil {
		return err
	}
	same := bytes.Equal(now.specText, m.specText) && bytes.Equal(now.planText, m.planText)
	if same && m.To == spec.Verified {
		digest, err := d.digest(ctx, now)
		if err != nil {
			return err
		}
		same = digest == m.digest && now.Review != nil && *now.Review == *m.Review
	}
	if !same {
		result.Outcome = *refuse("The work was edited while it was being checked.", m.again())
		return nil
	}
	if m.To == spec.Verified {
		if err := d.writeVerification(m, &result.Outcome); err != nil {
			return err
		}
	}
	if result.Record, err = d.audit(m); err != nil {
		return err
	}
	result.Message, result.NextCommand = strings.TrimSpace(m.ID+" is "+string(m.To)+". "+result.Message), command("guide", m.name)
	if m.To == spec.Planned && result.From != spec.Planned {
		result.warn("the work's starting point was not noted", checkpoint.Mark(ctx, d.Root, m.ID))
	}
	return d.write(m.Path, m.files[m.Path])
}

// Linted is what a lint found. Its status is pass or fail.
type Linted struct {
	Header
	Status Status `json:"status"`
	// SpecStatus is what the spec says of itself.
	SpecStatus spec.Status `json:"spec_status"`
	File       string      `json:"file"`
	Problems   []Problem   `json:"problems"`
}

func (w *work) linted(kind, file string, problems []plan.Problem) Linted {
	result := Linted{Header: header(kind, w.ID), Status: "pass", SpecStatus: w.Status, File: file, Problems: inFile(file, problems)}
	if len(plan.Blocking(problems)) > 0 {
		result.Status = Refused
	}
	return result
}

// State reports a spec's status, and whether its files bear that out.
func (d *Desk) State(specName string) (Linted, error) {
	w, err := d.load(specName)
	if err != nil {
		return Linted{}, err
	}
	return w.linted("spec-state", w.Path, plan.LintState(w.Spec, w.Artifacts)), nil
}

// ExitCode is 1 when a problem blocks.
func (l Linted) ExitCode() int { return Outcome{Status: l.Status}.ExitCode() }
