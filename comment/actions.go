package comment

import (
	"encoding/json"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// ActionsSchema names the JSON form of NextActions.
const ActionsSchema = "lattice.next-actions.v1"

// NextActions tells the author's agent what stands between it and a pass.
type NextActions struct {
	SchemaVersion string           `json:"schema_version"`
	Verdict       evidence.Verdict `json:"verdict"`
	HeadSHA       string           `json:"head_sha"`
	Partial       bool             `json:"partial"`
	Escalated     bool             `json:"escalated"`
	// Fault is set when the judge could not finish.
	Fault evidence.Fault `json:"fault,omitempty"`
	// Category and Action classify that fault.
	Category string  `json:"category,omitempty"`
	Action   string  `json:"action,omitempty"`
	Retries  Retries `json:"retries,omitzero"`
	// SpecAdvice says why to question the spec before another try.
	SpecAdvice string `json:"spec_advice,omitempty"`
	// Actions are the blocking findings, failures first.
	Actions []Action `json:"actions"`
	// Omitted counts the blocking findings that did not fit.
	Omitted int `json:"omitted"`
}

// Retries says how many more pushes may keep a failure.
type Retries struct {
	evidence.Retries
	Left int `json:"left"`
}

// Action is one blocking finding.
type Action struct {
	ID string `json:"id"`
	// For is "author" or "maintainer".
	For      string `json:"for"`
	Step     string `json:"step"`
	Rule     string `json:"rule"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Message  string `json:"message"`
	Expected string `json:"expected,omitempty"`
	Seen     string `json:"seen,omitempty"`
	// SeenOmittedBytes counts what was cut from the end of Seen.
	SeenOmittedBytes int    `json:"seen_omitted_bytes,omitempty"`
	Next             string `json:"next,omitempty"`
	Category         string `json:"category,omitempty"`
	Action           string `json:"action,omitempty"`
}

// ActionsOf lists as many of a report's blocking findings as a comment has room for.
func ActionsOf(r *evidence.Report) NextActions {
	blocking := r.Blocking()
	next := NextActions{
		SchemaVersion: ActionsSchema, Verdict: r.Verdict, HeadSHA: r.HeadSHA, Partial: r.Partial,
		Escalated: r.Escalation != nil, Actions: []Action{}, Omitted: len(blocking),
		Retries: Retries{r.Retries, r.Retries.Left()}, SpecAdvice: plain.Line(r.SpecAdvice, plain.SentenceBytes),
	}
	if r.Error != nil {
		next.Fault = r.Error.Fault
		next.Category, next.Action = next.Fault.Class()
	}
	fitting := next
	for _, finding := range blocking {
		next.Actions = append(next.Actions, action(finding))
		next.Omitted--
		if len(next.encode()) > actionsBytes {
			break
		}
		fitting = next
	}
	return fitting
}

func action(f evidence.Finding) Action {
	who := "author"
	if f.Effect() == evidence.StatusNeedsHuman {
		who = "maintainer"
	}
	seen := plain.Quote(f.Seen)
	return Action{
		ID: plain.Line(f.ID, plain.NameBytes), For: who,
		Step: plain.Line(f.Step, plain.NameBytes), Rule: plain.Line(f.Rule, plain.NameBytes),
		File: plain.Line(f.File, plain.PathBytes), Line: f.Line,
		Message: plain.Line(f.Message, plain.SentenceBytes), Expected: plain.Line(f.Expected, plain.SentenceBytes),
		Seen: seen.Text, SeenOmittedBytes: seen.Omitted, Next: plain.Line(f.Next, plain.SentenceBytes),
		Category: plain.Line(f.Category, plain.NameBytes), Action: plain.Line(f.Action, plain.NameBytes),
	}
}

// encode leaves no backtick or angle bracket, so that the simplest search finds
// the end of the block.
func (n NextActions) encode() string {
	// Strings, numbers and booleans always marshal.
	encoded, _ := json.MarshalIndent(n, "", "  ")
	return strings.ReplaceAll(string(encoded), "`", `\u0060`)
}
