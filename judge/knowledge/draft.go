package knowledge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/spec"
	"lattice/judge/terminal/plain"
)

// MaxLesson is the most characters in a lesson that is given as plain text.
const MaxLesson = 2000

// The sections of a draft that are read.
const (
	summaryTitle = "Failure Summary"
	lessonTitle  = "Lesson Candidate"
	triggerTitle = "Cited When"
)

// The shell Lattice's prompts.
const (
	rulePrompt     = "Rule or pitfall"
	whenPrompt     = "Applies when"
	guidancePrompt = "Guidance"
	targetPrompt   = "Target knowledge file"
)

// Draft is a lesson that no person has accepted yet.
type Draft struct {
	RunID     string
	CreatedAt time.Time
	// Origin says where the lesson was learnt, such as a pull request's address.
	Origin                           string
	SpecFile, Step, Category, Action string
	Triggers                         []Trigger
	// Lesson is Markdown. It is empty while nobody has answered the prompts.
	Lesson string

	escalated bool
	summary   string
	// target is the file that the lesson's author asked for.
	target string
	// digest identifies the text that a review is of.
	digest string
}

// FromReport fills a draft from a run's evidence, and leaves the lesson to a person.
func FromReport(r evidence.Report) Draft {
	const quoted = 3
	blocking := r.Blocking()
	d := Draft{RunID: r.RunID, CreatedAt: r.EndedAt, SpecFile: r.SpecFile, Triggers: triggersOf(blocking), escalated: r.Escalation != nil}
	if r.Origin.PullRequest != 0 {
		d.Origin = fmt.Sprintf("%s#%d", r.Origin.Repository, r.Origin.PullRequest)
	} else if r.HeadSHA != "" {
		d.Origin = "commit " + plain.Commit(r.HeadSHA)
	}
	if len(blocking) > 0 {
		d.Step, d.Category, d.Action = blocking[0].Step, blocking[0].Category, blocking[0].Action
	}
	var summary []string
	if state := r.LoopState; r.SchemaVersion == "" && state.FailedStep != "" {
		// The shell Lattice's record has no findings.
		d.Step, d.Category, d.Action, d.escalated = state.FailedStep, state.FailureCategory, state.DefaultAction, state.Status == "escalation"
		summary = indented(state.FailureSummary)
		d.Triggers = outputTriggers(d.Step, d.SpecFile, state.FailureSummary)
	}
	if r.Escalation != nil && r.Escalation.Reason != "" {
		summary = append(summary, "Escalated: "+plain.Line(r.Escalation.Reason, 2*maxValue))
	}
	if r.Retries.Spent > 0 {
		summary = append(summary, fmt.Sprintf("Retries: %d / %d", r.Retries.Spent, r.Retries.Max))
	}
	for _, f := range blocking[:min(quoted, len(blocking))] {
		summary = append(summary, plain.Line(fmt.Sprintf("[%s] %s %s", f.Rule, f.Message, f.Place), maxValue))
		summary = append(summary, indented(f.Seen)...)
	}
	if len(blocking) > quoted {
		summary = append(summary, "And "+plain.Count(len(blocking)-quoted, "more finding", "")+".")
	}
	d.summary = strings.Join(summary, "\n")
	return d
}

// indented keeps the end of some output from closing the fence, or passing for a heading with the shell Lattice.
func indented(output string) (lines []string) {
	const maxLines, maxBytes = 10, 600
	for line := range strings.Lines(plain.Tail(output, maxLines, maxBytes).Text) {
		lines = append(lines, "    "+strings.TrimRight(line, "\n"))
	}
	return lines
}

// Name is the name of the draft's file, without .md.
func (d Draft) Name() string {
	if d.escalated {
		return "escalation-" + slug(d.RunID)
	}
	return slug(d.RunID)
}

// Teach sets the lesson from plain text, in which only code spans are markup, and fits the triggers to it.
func (d *Draft) Teach(text string) error {
	if err := CheckLesson(text); err != nil {
		return err
	}
	d.Lesson = "- " + rulePrompt + ": " + inert(text)
	d.Triggers = widened(d.Triggers, text, d.summary)
	return nil
}

// CheckLesson says why plain text cannot be a lesson.
func CheckLesson(text string) error {
	if length := len([]rune(text)); length > MaxLesson {
		return fmt.Errorf("the lesson has %d characters, and the limit is %d", length, MaxLesson)
	}
	if isBlank(text) {
		return errBlank
	}
	return nil
}

func isBlank(text string) bool {
	return slices.Contains([]string{"", "todo", "tbd", "fixme", "none", "n a", "xxx", "无", "暂无", "待补充", "待定"}, spec.Words(text))
}

// Markdown is the draft's file, in the shell Lattice's format.
func (d Draft) Markdown() string {
	var out strings.Builder
	source, why := "manual", "Someone has a lesson to record."
	if d.escalated {
		source, why = "pipeline-escalation", "This change was handed to a person."
	}
	fmt.Fprintf(&out, "---\nkind: learn-draft\nschema_version: lattice.learn-draft.v1\nstatus: draft\nsource: %s\n", source)
	for _, field := range [][2]string{
		{"run_id", d.RunID}, {"created_at", iso(d.CreatedAt)}, {"spec_file", d.SpecFile}, {"failed_step", d.Step},
		{"failure_category", d.Category}, {"default_action", d.Action}, {"origin", d.Origin},
	} {
		fmt.Fprintf(&out, "%s: %q\n", field[0], plain.Line(field[1], maxValue))
	}
	fmt.Fprintf(&out, "---\n\n# Learn Draft: %s\n\n## Why This Exists\n\n%s Nothing here is knowledge until a person approves and promotes it.\n\n", inert(d.RunID), why)
	out.WriteString("## Source Evidence\n\n")
	for _, row := range [][2]string{{"Run", d.RunID}, {"Origin", d.Origin}, {"Spec", d.SpecFile}, {"Failed step", d.Step}, {"Category", d.Category}, {"Action", d.Action}} {
		if row[1] != "" {
			fmt.Fprintf(&out, "- %s: %s\n", row[0], code(row[1]))
		}
	}
	fmt.Fprintf(&out, "\n## %s\n\n```text\n%s\n```\n\n", summaryTitle, cmp.Or(d.summary, "No failure was recorded."))
	fmt.Fprintf(&out, "## %s\n\n%s\n- %s:\n- %s:\n\n", lessonTitle, cmp.Or(d.Lesson, "- "+rulePrompt+":"), whenPrompt, guidancePrompt)
	fmt.Fprintf(&out, "## %s\n\nA failure that fits any one item cites the lesson. Remove a part of an item to widen it.\n\n", triggerTitle)
	for _, trigger := range d.Triggers {
		fmt.Fprintf(&out, "- %s\n", trigger)
	}
	out.WriteString("\n## Promotion Checklist\n\n- [ ] It will still be true, and useful, for other changes.\n" +
		"- [ ] The knowledge folder neither says it already nor says the opposite.\n- [ ] The whole draft is free of secrets and personal data.\n")
	return out.String()
}

// ParseDraft reads a draft of Lattice's or of the shell Lattice's. When only a
// trigger is wrong, it returns the rest with the error.
func ParseDraft(content []byte) (Draft, error) {
	note, err := spec.ParseNote(content)
	if err != nil {
		return Draft{}, err
	}
	field := func(key string) string { return note.Fields[key].Text }
	d := Draft{
		RunID: field("run_id"), Origin: cmp.Or(field("origin"), field("source_file")), SpecFile: field("spec_file"), Step: field("failed_step"),
		Category: field("failure_category"), Action: field("default_action"), escalated: field("source") == "pipeline-escalation", digest: digestOf(note),
	}
	d.CreatedAt, _ = time.Parse(time.RFC3339, field("created_at"))
	for _, block := range sectionNamed(note, summaryTitle).code {
		d.summary += block.Text
	}
	d.readLesson(note)
	for _, line := range sectionNamed(note, triggerTitle).lines {
		if trigger, err := ParseTrigger(line.Text); err == nil {
			d.Triggers = append(d.Triggers, trigger)
		} else if line.Item {
			return d, fmt.Errorf("line %d: %w", line.Line, err)
		}
	}
	return d, nil
}

func digestOf(note spec.Note) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSpace(strings.Join(note.Raw, "\n")))))
}

// readLesson keeps the lesson as written, less the prompts that nobody answered.
func (d *Draft) readLesson(note spec.Note) {
	s := sectionNamed(note, lessonTitle)
	said := slices.ContainsFunc(s.code, func(b spec.CodeBlock) bool { return !isBlank(b.Text) })
	dropped := map[int]bool{}
	for i, line := range s.lines {
		label, answer := answerOf(line)
		if label == spec.Words(targetPrompt) {
			d.target, dropped[line.Line] = unticked(answer), true
			continue
		}
		continued := i+1 < len(s.lines) && (!s.lines[i+1].Item || s.lines[i+1].Depth > line.Depth)
		dropped[line.Line] = label != "" && isBlank(answer) && !continued && len(s.code) == 0
		said = said || !isBlank(answer) && line.Level == 0
	}
	if !said {
		return
	}
	var kept []string
	for number := s.heading.Line + 1; number < s.end && number <= len(note.Raw); number++ {
		if !dropped[number] {
			kept = append(kept, note.Raw[number-1])
		}
	}
	d.Lesson = strings.Trim(strings.Join(kept, "\n"), "\n")
}

// answerOf returns a line's text, less the prompt that it starts with, if any.
func answerOf(line spec.Line) (prompt, answer string) {
	text := strings.TrimSpace(line.Text + " " + strings.Join(line.Cells, " "))
	label, value := labelled(text + ":")
	for _, known := range []string{rulePrompt, whenPrompt, guidancePrompt, targetPrompt} {
		if label == spec.Words(known) {
			return label, strings.TrimSuffix(value, ":")
		}
	}
	return "", text
}

func iso(t time.Time) string { return t.UTC().Format(time.RFC3339) }
