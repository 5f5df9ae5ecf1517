package knowledge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"lattice/judge/evidence"
	"lattice/judge/spec"
)

const entryHeading = "Promoted Learn Draft"

// Promotion is a person's decision that a draft is knowledge.
type Promotion struct {
	By string
	At time.Time
	// Expires is the last day on which the lesson is cited, if there is one.
	Expires time.Time
	// archive is where the draft is kept, if it was a file.
	archive string
	// projects are those in which a central lesson was proven.
	projects []string
}

// Entry is the section that a promoted draft adds to a page of knowledge.
func (d Draft) Entry(p Promotion) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s: %s\n\n", entryHeading, inert(d.RunID))
	for _, line := range [][2]string{
		{"Source draft", p.archive}, {"Promoted at", iso(p.At)}, {"Failure category", cmp.Or(d.Category, unknownCategory)},
		{"Default action", cmp.Or(d.Action, "unknown")}, {"Source", cmp.Or(d.Origin, p.archive)}, {"Approved by", p.By},
		{"Proven in", strings.Join(p.projects, ", ")},
	} {
		if line[1] != "" {
			fmt.Fprintf(&out, "**%s**: %s  \n", line[0], code(line[1]))
		}
	}
	for _, trigger := range d.Triggers {
		fmt.Fprintf(&out, "**%s**: %s  \n", triggerLabel, trigger)
	}
	if !p.Expires.IsZero() {
		fmt.Fprintf(&out, "expires_at: %s\n", p.Expires.Format(time.DateOnly))
	}
	return out.String() + "\n" + d.Lesson + "\n"
}

// Page is a new page of knowledge that holds only the draft's entry.
func (d Draft) Page(p Promotion) string { return pageHead(p.By, p.At) + "\n" + d.Entry(p) }

// pageHead has the front matter that the shell Lattice's lint asks for.
func pageHead(owner string, at time.Time) string {
	return fmt.Sprintf("---\nowner: %q\nverified_at: %q\napplies_to: [\"lessons\"]\n---\n\n# Lessons\n", owner, at.UTC().Format(time.DateOnly))
}

// Lesson is an entry of a page of knowledge.
type Lesson struct {
	// Name is the run that a promoted lesson came from, or else its heading.
	Name string `json:"name"`
	evidence.Place
	// Text is plain, with backticks around code.
	Text     string `json:"text"`
	Category string `json:"failure_category"`
	// Expires is the last day on which it is cited, as YYYY-MM-DD.
	Expires string `json:"expires_at,omitempty"`
	Expired bool   `json:"expired"`

	promoted bool
	// approved entries name their reviewer, as the shell Lattice's do not.
	approved bool
	archive  string
	// when is the answer to the prompt "Applies when".
	when     string
	triggers []Trigger
	// markdown is the lesson as written.
	markdown string
	action   string
	// faults are the lines about it that cannot be read.
	faults []error
}

// lessonsOf returns a page's promoted entries, and its other sections that say when to cite them.
func lessonsOf(file string, content []byte, now time.Time) ([]Lesson, error) {
	note, err := spec.ParseNote(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var lessons []Lesson
	taken := 0
	for i, line := range note.Lines {
		if line.Level == 0 || line.Line < taken {
			continue
		}
		s := sectionAt(note, i)
		label, run := labelled(line.Text)
		lesson := Lesson{Name: line.Text, Place: evidence.Place{File: file, Line: line.Line}, promoted: label == spec.Words(entryHeading)}
		if lesson.promoted {
			lesson.Name = run
		} else if next := slices.IndexFunc(s.lines, func(l spec.Line) bool { return l.Level > 0 }); next >= 0 {
			s.lines, s.end = s.lines[:next], s.lines[next].Line
		}
		lesson.expireOn(note.Fields["expires_at"].Text, now)
		lesson.read(s, note.Raw, now)
		if lesson.Text != "" && (lesson.promoted || len(lesson.triggers)+len(lesson.faults) > 0) {
			lessons, taken = append(lessons, lesson), s.end
		}
	}
	return lessons, nil
}

func (l *Lesson) read(s section, raw []string, now time.Time) {
	var text []string
	apart := map[int]bool{}
	for _, line := range s.lines {
		apart[line.Line] = true
		switch label, value := labelled(line.Text); label {
		case "source draft":
			l.archive = unticked(value)
		case "failure category":
			l.Category = strings.ToLower(unticked(value))
		case "default action":
			l.action = unticked(value)
		case "approved by":
			l.approved = true
		case "expires at":
			l.expireOn(value, now)
		case spec.Words(triggerLabel):
			if trigger, err := ParseTrigger(value); err == nil {
				l.triggers = append(l.triggers, trigger)
			} else {
				l.faults = append(l.faults, fmt.Errorf("%s:%d: %w", l.File, line.Line, err))
			}
		case "promoted at", "source", "proven in", spec.Words(targetPrompt):
		default:
			apart[line.Line] = false
			prompt, answer := answerOf(line)
			if prompt == spec.Words(whenPrompt) && !isBlank(answer) {
				l.when, answer = answer, whenPrompt+": "+answer
			}
			if !isBlank(answer) {
				text = append(text, answer)
			}
		}
	}
	for _, block := range s.code {
		if block.Line < s.end && !isBlank(block.Text) {
			text = append(text, strings.TrimSpace(block.Text))
		}
	}
	var kept []string
	for number := s.heading.Line + 1; number < s.end && number <= len(raw); number++ {
		if !apart[number] {
			kept = append(kept, raw[number-1])
		}
	}
	l.Text, l.markdown = strings.Join(text, "\n"), strings.Trim(strings.Join(kept, "\n"), "\n")
}

// expireOn keeps the earliest of the page's date and the entry's.
func (l *Lesson) expireOn(value string, now time.Time) {
	var year, month, day int
	if _, err := fmt.Sscanf(spec.Words(value), "%d %d %d", &year, &month, &day); err != nil {
		return
	}
	if date := fmt.Sprintf("%04d-%02d-%02d", year, month, day); l.Expires == "" || date < l.Expires {
		l.Expires, l.Expired = date, date < now.UTC().Format(time.DateOnly)
	}
}

func (l Lesson) lastDay() time.Time {
	day, _ := time.Parse(time.DateOnly, l.Expires)
	return day
}

// Files is a commit, or a working tree.
type Files interface {
	Under(dir string) []string
	Read(file string) ([]byte, error)
}

// maxKnowledge bounds the bytes of knowledge that are read at a time.
const maxKnowledge = 8 << 20

// readLessons returns what it could read of a folder, and why it could not read the rest.
func readLessons(files Files, dir string, now time.Time) (lessons []Lesson, problems []error) {
	room := maxKnowledge
	for _, file := range files.Under(dir) {
		if !isMarkdown(file) {
			continue
		}
		content, err := files.Read(file)
		if room -= len(content); room < 0 {
			return lessons, append(problems, fmt.Errorf("%s holds over %d MiB of pages, so those from %s on were not read", dir, maxKnowledge>>20, file))
		}
		var found []Lesson
		if err == nil {
			found, err = lessonsOf(file, content, now)
		}
		if lessons = append(lessons, found...); err != nil {
			problems = append(problems, err)
		}
	}
	return lessons, problems
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }
