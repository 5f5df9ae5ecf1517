package evidence

import "time"

// Opinion is a reviewer's answer on one axis, or on all of them.
type Opinion string

// The opinions of a reviewer.
const (
	OpinionPass         Opinion = "pass"
	OpinionFail         Opinion = "fail"
	OpinionCannotVerify Opinion = "cannot_verify"
)

// Review is the read-only reviewer's answer, as the shell Lattice's review
// summary. Decide reads only the findings that the review step made of it.
type Review struct {
	SchemaVersion   string          `json:"schema_version"`
	Kind            string          `json:"kind"`
	CreatedAt       time.Time       `json:"created_at"`
	Verdict         Opinion         `json:"verdict"`
	Axes            Axes            `json:"axes"`
	Findings        []ReviewFinding `json:"findings"`
	EvidenceChecked []string        `json:"evidence_checked"`
}

// Axes are the four questions of a review.
type Axes struct {
	SpecCompliance Opinion `json:"spec_compliance"`
	CodeQuality    Opinion `json:"code_quality"`
	TestCoverage   Opinion `json:"test_coverage"`
	Risk           Opinion `json:"risk"`
}

// ReviewFinding is one remark of a reviewer, in its own words.
type ReviewFinding struct {
	Severity  string `json:"severity"`
	Reference string `json:"reference"`
	Issue     string `json:"issue"`
}
