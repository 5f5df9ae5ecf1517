// Package spec reads specs, and the references that tests and pull requests
// make to them.
package spec

// Status is the stage that a spec's front matter claims, in lower case.
type Status string

// The statuses of a spec. All but Deprecated are stages, in this order.
const (
	Clarifying  Status = "clarifying"
	Drafted     Status = "drafted"
	Planned     Status = "planned"
	Implemented Status = "implemented"
	Verified    Status = "verified"
	Deprecated  Status = "deprecated"
)

// Built reports whether the spec claims that its code exists.
func (s Status) Built() bool { return s == Implemented || s == Verified }

// Spec is one parsed spec file.
type Spec struct {
	// ID is the spec's own, or else what Locate makes of its path.
	ID         string
	Path       string
	Dialect    Dialect
	Owner      string
	Status     Status
	StatusLine int
	// Scope holds the globs of the files that a change for this spec may touch.
	Scope []string
	// Criteria holds each id once, in the order of the file.
	Criteria []Criterion
	// Repeats are the later definitions of ids in Criteria.
	Repeats []Repeat
	// Unreadable holds what stands in the place of an id and is not AC-<n>.
	Unreadable []Passage
	// Groups are the stories or requirements that should hold criteria.
	Groups []Group
	// Unjudged holds what is written as a criterion, in a place or form that the dialect does not count.
	Unjudged []Passage
	// Undefined holds the first mention of each id that is not in Criteria.
	Undefined []Passage
	// Fields is the front matter, by lower-case key.
	Fields map[string]Passage
	// Delta is set for an OpenSpec file with ADDED, MODIFIED, REMOVED or RENAMED sections.
	Delta *Delta
	// Aliases are the other names that the spec answers to.
	Aliases []string
	// YAML is set when the dialect is one of YAML.
	YAML *YAML
	Document
}

// Criterion returns the criterion with a canonical id.
func (s *Spec) Criterion(id string) (Criterion, bool) {
	for i := range s.Criteria {
		if s.Criteria[i].ID == id {
			return s.Criteria[i], true
		}
	}
	return Criterion{}, false
}

// Group is a story or a requirement. Its Text is US2, Requirement 3 or an OpenSpec name.
type Group struct {
	Passage
	// Size counts its criteria.
	Size int
}

// Document is what a reader sees of a Markdown file: no HTML comments.
type Document struct {
	// Sections are the headings, except the title and those of criteria.
	Sections []Passage
	// Prose holds each heading, line and table cell outside code blocks, with
	// backticks around its code spans and no other markup.
	Prose []Passage
	Code  []CodeBlock
	// Lines holds the same text as Prose, with its structure.
	Lines []Line
}

// Line is a heading, a list item, a table row or a line of a paragraph.
type Line struct {
	// Passage is spelled as in Prose. A row has Cells in place of Text.
	Passage
	Cells []string
	// Header is the first row of a row's table, unless this is that row.
	Header []string
	// Source is the line with its markup.
	Source string
	// Level is above 0 for a heading. Title marks the one that names the file.
	Level int
	Title bool
	// Item is true for the first line of a list item, and Depth counts the items around a line.
	Item   bool
	Depth  int
	Quoted bool
}

// Passage is a piece of text and the line where it starts.
type Passage struct {
	Text string
	Line int
}

// CodeBlock is the content of a code block.
type CodeBlock struct {
	// Language is in lower case.
	Language string
	Passage
}

// Repeat is a second definition of an id.
type Repeat struct {
	ID        string
	Line      int
	FirstLine int
	// Restated is true when the two differ in form, such as a row and a
	// heading, so that the second may only elaborate on the first.
	Restated bool
}

// Criterion is one acceptance criterion.
type Criterion struct {
	// ID has the form that its Dialect states.
	ID string
	// Group and Name are the requirement and the scenario of an OpenSpec criterion.
	Group, Name string
	// Text leaves out a positional number, so that it is the same when the number moves.
	Text string
	Line int
	// TestNames are the identifiers, code spans and quoted titles that may name
	// the criterion's tests.
	TestNames []string
	// Preserved means that it stands among a bug fix's unchanged behaviour, which is why it is a regression.
	Preserved bool
	// Reason says why a deprecated criterion was retired.
	Reason string
	Marks
}

// Marks change what a criterion demands.
type Marks struct {
	Soft       bool
	Regression bool
	Deprecated bool
	Manual     bool
}

// Beyond names the marks that are set here, and not in agreed.
func (m Marks) Beyond(agreed Marks) []string {
	var names []string
	for _, mark := range []struct {
		name  string
		isNew bool
	}{
		{"soft", m.Soft && !agreed.Soft}, {"regression", m.Regression && !agreed.Regression},
		{"deprecated", m.Deprecated && !agreed.Deprecated}, {"manual", m.Manual && !agreed.Manual},
	} {
		if mark.isNew {
			names = append(names, mark.name)
		}
	}
	return names
}

// Citation is a reference to a criterion.
type Citation struct {
	// ID is canonical, as in Criterion.
	ID string
	// Before is the text that precedes the reference, which may end in a spec's id.
	Before string
}

// Directives are the Spec: and Criteria: lines of a description or commit message.
type Directives struct {
	// Specs are ids or paths, as written.
	Specs []string
	// Criteria holds what follows each Criteria:.
	Criteria []string
}
