package plain

import (
	"strings"

	"lattice/judge/evidence"
)

// RuleNote says why a rule is listed, and whether a spec cites it.
func RuleNote(rule evidence.TouchedRule) string {
	var parts []string
	if rule.Required {
		parts = append(parts, "required")
	}
	if rule.Cited {
		parts = append(parts, "cited")
	}
	if reason := Line(rule.Reason, PathBytes); reason != "" {
		parts = append(parts, reason)
	}
	return strings.Join(parts, "; ")
}
