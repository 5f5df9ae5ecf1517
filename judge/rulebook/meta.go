package rulebook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lattice/judge/spec"
)

// Mode says when a rule is given to an agent.
type Mode string

// The modes. An entry with any other, or none, is selected as Auto.
const (
	Auto     Mode = "auto"
	Required Mode = "required"
)

// Meta is an entry's front matter, parsed. Page.Fields has it as written, with its lines.
type Meta struct {
	HasFrontMatter bool
	// Mode is in lower case, and may be empty or unknown.
	Mode Mode
	// Phases and Agents are empty for any.
	Phases, Agents []string
	Owner          string
	// VerifiedAt and ExpiresAt are YYYY-MM-DD, or empty when absent or no date.
	VerifiedAt, ExpiresAt string
	// AppliesTo holds globs, folders and topics.
	AppliesTo []string
}

func metaOf(front spec.Note) Meta {
	mode, _, _ := strings.Cut(front.Fields["mode"].Text, "#")
	return Meta{
		HasFrontMatter: front.Raw != nil,
		Mode:           Mode(spec.Words(mode)),
		Phases:         front.List("phases"),
		Agents:         front.List("agents"),
		Owner:          front.Fields["owner"].Text,
		VerifiedAt:     Date(front.Fields["verified_at"].Text),
		ExpiresAt:      Date(front.Fields["expires_at"].Text),
		AppliesTo:      front.List("applies_to"),
	}
}

// Date reads a day that is written year first, and returns it as YYYY-MM-DD, or else nothing.
func Date(text string) string {
	if text == "" {
		return ""
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text
	}
	numbers := strings.FieldsFunc(spec.Fold(text), func(r rune) bool { return r < '0' || r > '9' })
	if len(numbers) < 3 {
		return ""
	}
	day := fmt.Sprintf("%s-%02s-%02s", numbers[0], numbers[1], numbers[2])
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return ""
	}
	return day
}

// Expired reports whether the entry's last day is over.
func (m Meta) Expired(now time.Time) bool { return isOver(m.ExpiresAt, now) }

func isOver(day string, now time.Time) bool {
	return day != "" && day < now.UTC().Format(time.DateOnly)
}

// Serves reports whether the entry is for a phase and an agent. An empty one means any.
func (m Meta) Serves(phase, agent string) bool {
	return admits(m.Phases, phase) && admits(m.Agents, agent)
}

func admits(names []string, name string) bool {
	return name == "" || len(names) == 0 || slices.Contains(names, name) || slices.ContainsFunc(names, isWildcard) || lists(names, name)
}

func isWildcard(name string) bool {
	return name == "*" || strings.EqualFold(name, "all") || strings.EqualFold(name, "any")
}

// lists compares names whatever their case and separators.
func lists(names []string, name string) bool {
	key := spec.NameKey(spec.Fold(name))
	return slices.ContainsFunc(names, func(listed string) bool {
		return spec.NameKey(listed) == key || slices.Contains(strings.Fields(listed), name)
	})
}
