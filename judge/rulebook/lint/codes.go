package lint

// The codes of findings. Those that the shell Lattice has keep its names.
const (
	Unreadable        = "page-unreadable"
	MissingMetadata   = "missing-metadata"
	MissingOwner      = "missing-owner"
	MissingAppliesTo  = "missing-applies-to"
	MissingVerifiedAt = "missing-verified-at"
	InvalidVerifiedAt = "invalid-verified-at"
	FutureVerifiedAt  = "future-verified-at"
	InvalidExpiresAt  = "invalid-expires-at"
	Expired           = "expired"
	MissingSource     = "missing-source"
	Placeholder       = "placeholder"
	ConflictMarker    = "conflict-marker"
	DuplicateHeading  = "duplicate-heading"
	DuplicateContent  = "duplicate-content"
	DeadLink          = "dead-link"
	DeadAnchor        = "dead-anchor"
	ClosedTopLevel    = "closed-top-level"
	RouteFrontMatter  = "route-front-matter"
	DeadRoute         = "dead-route"
	UnlistedRule      = "unlisted-rule"
	InvalidMode       = "invalid-mode"
	InvalidPhases     = "invalid-phases"
	InvalidAgents     = "invalid-agents"
	NoRuntimeRules    = "missing-runtime-rules"
	RequiredTooLong   = "required-too-long"
)

// Code is one kind of finding.
type Code struct{ Code, Doc string }

// Codes lists what Check can find.
func Codes() []Code {
	return []Code{
		{Unreadable, "A page is not UTF-8 text, is too large, or leaves its front matter or a comment open."},
		{MissingMetadata, "A page of knowledge or a focused rule has no front matter."},
		{MissingOwner, "A page of knowledge has no owner."},
		{MissingAppliesTo, "It does not say what it applies to."},
		{MissingVerifiedAt, "It does not say when it was last checked."},
		{InvalidVerifiedAt, "Its verified_at is no date."},
		{FutureVerifiedAt, "Its verified_at is in the future."},
		{InvalidExpiresAt, "An expires_at is no date."},
		{Expired, "A page or an entry is past its expires_at."},
		{MissingSource, "A page, a rule or a row does not say where it comes from."},
		{Placeholder, "TODO, TBD or FIXME stands in the place of a fact."},
		{ConflictMarker, "A page holds the markers of a merge, or a note that calls it a conflict."},
		{DuplicateHeading, "Two sections of a page have the same heading."},
		{DuplicateContent, "A page, a section or a rule repeats another."},
		{DeadLink, "A link leads to no file."},
		{DeadAnchor, "A link leads to no heading."},
		{ClosedTopLevel, "The top of .team-agent/spec/app holds something that does not belong there."},
		{RouteFrontMatter, "A route page has front matter."},
		{DeadRoute, "A route page lists a page that does not exist."},
		{UnlistedRule, "No route page lists a focused rule."},
		{InvalidMode, "A rule's mode is missing, or is neither auto nor required."},
		{InvalidPhases, "Its phases are missing, are no names, or look misspelt."},
		{InvalidAgents, "Its agents are missing, are no names, or look misspelt."},
		{NoRuntimeRules, "A required rule has nothing under Runtime Rules."},
		{RequiredTooLong, "A required rule is too long to give to every task."},
	}
}
