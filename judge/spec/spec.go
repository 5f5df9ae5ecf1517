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
	// ID is the name of the spec's folder.
	ID         string
	Path       string
	Owner      string
	Status     Status
	StatusLine int
	// Criteria holds each id once, in the order of the file.
	Criteria []Criterion
}

// Criterion is one acceptance criterion.
type Criterion struct {
	// ID is canonical: AC-1, however the file spells it.
	ID   string
	Text string
	Line int
	// TestNames are the words and code spans that may name the criterion's tests.
	TestNames []string
	Marks
}

// Marks change what a criterion demands.
type Marks struct {
	Soft       bool
	Regression bool
	Deprecated bool
	Manual     bool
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
	Specs    []string
	Criteria []Citation
	// Unreadable holds the Criteria: lines that name no criterion.
	Unreadable []string
}
