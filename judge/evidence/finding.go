package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"
)

// Severity is what a finding does to the verdict.
type Severity string

// The severities, from blocking to informative.
const (
	Failure    Severity = "fail"
	NeedsHuman Severity = "needs_human"
	Advice     Severity = "advice"
)

// Place is a line of the head commit. Line is 0 for a whole file, and File is
// empty for the change as a whole.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Finding is one thing that a gate saw. All its text is plain, and may quote
// the pull request: renderers escape it.
type Finding struct {
	// ID stays the same across pushes for as long as the finding does.
	ID       string   `json:"id"`
	Step     string   `json:"step"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Place
	// Message is one line, fit for a title: "AC-3 has no passing test".
	Message  string `json:"message"`
	Expected string `json:"expected"`
	// Seen may have several lines.
	Seen string `json:"seen"`
	Next string `json:"next"`
	// Category and Action classify a finding that blocks.
	Category string `json:"category,omitempty"`
	Action   string `json:"action,omitempty"`
	// Digest identifies the content that an approval is tied to.
	Digest string `json:"digest"`
	// Waivable is false for a failed command.
	Waivable bool `json:"waivable"`
	// Approval is set once a person has cleared or waived the finding.
	Approval *Approval `json:"approval,omitempty"`

	// Subject tells apart the findings of one rule in one file. It defaults
	// to Message, and should hold no line number.
	Subject string `json:"-"`
	// Content is what a person decides on, when that is more than the text
	// of the finding shows.
	Content string `json:"-"`
}

// Approval is a person's decision on one finding.
type Approval struct {
	Digest string `json:"digest"`
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Waiver is true when the finding was named, which a failure requires.
	Waiver bool      `json:"waiver"`
	At     time.Time `json:"at"`
}

// Effect is the status that the finding gives its step.
func (f Finding) Effect() Status {
	switch {
	case f.Approval != nil, f.Severity == Advice:
		return StatusWarn
	case f.Severity == NeedsHuman:
		return StatusNeedsHuman
	default:
		return StatusFail
	}
}

// Identify gives the findings of one step their ids and digests. Neither
// depends on a line number, so both survive a rebase.
func Identify(step string, findings []Finding) {
	repeats := map[string]int{}
	for i := range findings {
		f := &findings[i]
		subject, content := f.Subject, f.Content
		if subject == "" {
			subject = f.Message
		}
		if content == "" {
			content = hash(f.Message, f.Expected, f.Seen)
		}
		key := hash(step, f.Rule, f.File, subject)
		identity := hash(key, strconv.Itoa(repeats[key]))
		repeats[key]++
		f.Step, f.ID, f.Digest = step, f.Rule+"-"+identity[:8], hash(identity, content)
	}
}

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}
