package evidence

// TouchedRule is a rule of the team's that applies to the change.
type TouchedRule struct {
	Path     string `json:"path"`
	Title    string `json:"title"`
	Required bool   `json:"required,omitempty"`
	// Reason is one plain-text line that says why it applies.
	Reason string `json:"reason"`
	// Cited means that a spec of the change names it in its Context Basis.
	Cited bool `json:"cited"`
	// Changed means that the change edits the rule itself.
	Changed bool `json:"changed,omitempty"`
	// Added means that the base does not have it.
	Added bool `json:"added,omitempty"`
}

// Subject is something that two pull requests can both change.
type Subject struct {
	Kind SubjectKind `json:"kind"`
	Name string      `json:"name"`
}

// SubjectKind is what sort of thing a Subject is.
type SubjectKind string

// The kinds of Subject.
const (
	SubjectSpec  SubjectKind = "spec"
	SubjectRoute SubjectKind = "route"
	SubjectTable SubjectKind = "table"
)
