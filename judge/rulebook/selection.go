package rulebook

import "time"

// DefaultBudget is the bytes of text that a selection holds unless it is asked for more.
const DefaultBudget = 32_000

// Request describes a piece of work.
type Request struct {
	// Phase and Agent are empty for any.
	Phase string `json:"phase"`
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// Paths are the files that the work touches. Those that Text names count too.
	Paths []string `json:"paths"`
	// Budget is in bytes, and 0 for DefaultBudget.
	Budget int `json:"budget"`
	// Now tells which entries have expired, and is zero for the present.
	Now time.Time `json:"-"`
}

// Selection is what to read for a piece of work, in order, and why.
type Selection struct {
	SchemaVersion string `json:"schema_version"`
	Phase         string `json:"phase"`
	Agent         string `json:"agent"`
	// Paths are those given, and those found in the text.
	Paths  []string `json:"paths"`
	Budget int      `json:"budget"`
	Used   int      `json:"used"`
	// Selected has route pages, then required rules, then auto rules with the best match first.
	Selected []Choice `json:"selected"`
	// LeftOut has what matched or is required, and yet was not selected.
	LeftOut      []Choice     `json:"left_out"`
	Warnings     []string     `json:"warnings"`
	Fingerprints Fingerprints `json:"fingerprints"`
}

// Fingerprints are SHA-256 digests.
type Fingerprints struct {
	// Input covers the request and every entry of the book.
	Input string `json:"input"`
	// Output covers the rest of the selection.
	Output string `json:"output"`
}

// Role is the part that a choice plays in a selection.
type Role string

// The roles, in their order.
const (
	AsRoute    Role = "route"
	AsRequired Role = "required"
	AsAuto     Role = "auto"
)

// Strength is how surely an entry is about the work.
type Strength string

// The strengths.
const (
	// Unmatched is a route page, or a required rule that nothing in the work points at.
	Unmatched Strength = "none"
	// Faint shares too little with the work to match, and is among the next best pages.
	Faint Strength = "faint"
	// Weak is worth reading, and no ground for a finding.
	Weak Strength = "weak"
	// Strong means that the work touches the entry's paths, or plainly names its subject.
	Strong Strength = "strong"
)

// Omission is why a choice was left out.
type Omission string

// The omissions.
const (
	OverBudget Omission = "budget"
	OtherPhase Omission = "phase"
	OtherAgent Omission = "agent"
	Expired    Omission = "expired"
	Overridden Omission = "overridden"
	Unreadable Omission = "unreadable"
)

// Choice is one entry of a selection.
type Choice struct {
	Entry    *Entry   `json:"-"`
	Path     string   `json:"path"`
	Title    string   `json:"title"`
	Layer    Layer    `json:"layer"`
	Role     Role     `json:"role"`
	Strength Strength `json:"strength"`
	Score    float64  `json:"score"`
	// Reasons are short phrases, which quote the repository's and the request's text.
	Reasons []string `json:"reasons"`
	// Sections are the headings chosen, when Text is not the whole page.
	Sections []string `json:"sections,omitempty"`
	// Abridged means that the budget held only the passages that best match.
	Abridged bool `json:"abridged,omitempty"`
	// Omission is set in LeftOut, and the rest in Selected.
	Omission    Omission `json:"omission,omitempty"`
	Bytes       int      `json:"bytes,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Text        string   `json:"text,omitempty"`
}
