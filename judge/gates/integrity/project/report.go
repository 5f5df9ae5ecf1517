package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/evidence"
	"lattice/judge/gates/integrity/contrast"
	"lattice/judge/gates/integrity/project/config"
)

// What a finding shows of its differences. An approval covers them all.
const (
	maxShown = 8
	maxWidth = 200
)

// report adds one finding for some differences, if there are any. Covers is
// what else the person approves.
func (r *review) report(rule, file, message string, differences []config.Difference, covers ...string) {
	var distinct []config.Difference
	seen := map[config.Difference]bool{}
	for _, difference := range differences {
		if !seen[difference] {
			seen[difference], distinct = true, append(distinct, difference)
		}
	}
	if len(distinct) == 0 {
		return
	}
	var before, after []string
	for _, difference := range distinct[:min(len(distinct), maxShown)] {
		was, is := contrast.Shorten(difference.Before, difference.After)
		before = append(before, shown(difference.Key, was, "(not there)"))
		after = append(after, shown(difference.Key, is, "(removed)"))
	}
	if more := len(distinct) - maxShown; more > 0 {
		after = append(after, fmt.Sprintf("and %d more", more))
	}
	r.findings = append(r.findings, evidence.Finding{
		Rule: rule, Severity: evidence.NeedsHuman, Place: evidence.Place{File: file, Line: r.lineOf(file, distinct[0])},
		Message: message, Expected: strings.Join(slices.Compact(before), "\n"), Seen: strings.Join(slices.Compact(after), "\n"),
		Next: "Undo this, or have a maintainer approve it.", Subject: rule, Content: fmt.Sprintf("%q %q", distinct, covers),
	})
}

func shown(key, value, absent string) string {
	if value = strings.Join(strings.Fields(value), " "); value == "" {
		value = absent
	}
	if key != "" {
		value = key + ": " + value
	}
	return ansi.Truncate(value, maxWidth, "…")
}

// byFile gathers differences, so that each file gets one finding.
type byFile map[string][]config.Difference

func (b byFile) add(file string, differences ...config.Difference) {
	b[file] = append(b[file], differences...)
}

func (r *review) reportEach(rule, predicate string, gathered byFile) {
	for _, file := range slices.Sorted(maps.Keys(gathered)) {
		r.report(rule, file, file+" "+predicate, gathered[file])
	}
}
