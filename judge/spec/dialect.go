package spec

// Dialect is a way of writing a spec. A file's content decides it.
type Dialect string

// The dialects, each with the form of its criteria's ids.
const (
	// Lattice covers PrismSpec too. Its ids are AC-1, however the file spells them.
	Lattice Dialect = "lattice"
	// FreeForm is any other Markdown with AC ids. One of a single number is
	// spelled as in Lattice, and any other as written, in capitals: AC-1.2, AC-PAY-01.
	FreeForm Dialect = "free-form"
	// SpecKit counts scenarios within stories: US2/AC1.
	SpecKit Dialect = "spec-kit"
	// Kiro counts criteria within requirements: 3.2.
	Kiro Dialect = "kiro"
	// OpenSpec names them, as ScenarioID spells it.
	OpenSpec Dialect = "openspec"
	// Assertions is YAML with a spec_id, and counts its assertions: AUTH-001-2.
	Assertions Dialect = "yaml-assertions"
	// Module is YAML with a module, whose rules and acceptance have ids.
	Module Dialect = "yaml-module"
)

// Positional reports whether inserting a criterion changes the ids of those after it.
func (d Dialect) Positional() bool { return d == SpecKit || d == Kiro || d == Assertions }

// IsYAML reports whether the dialect is one of YAML, and not of Markdown.
func (d Dialect) IsYAML() bool { return d == Assertions || d == Module }

// ScenarioID is the id of an OpenSpec criterion.
func ScenarioID(requirement, scenario string) string { return requirement + " / " + scenario }

// Delta is what an OpenSpec change does to the requirements that a capability
// already has. The scenarios of added and modified ones are the spec's Criteria.
type Delta struct {
	// Modified and Removed hold the names of requirements.
	Modified []Passage
	Removed  []Removal
	Renamed  []Renaming
	// Unpaired holds the parts of a RENAMED section that make no FROM and TO pair.
	Unpaired []Passage
}

// Removal retires a requirement.
type Removal struct {
	Passage
	Reason string
}

// Renaming gives a requirement another name.
type Renaming struct {
	From, To string
	Line     int
}
