// Package reports answers the questions of lattice eval and lattice outcome.
// Each report is a value for JSON that can also give itself as Markdown.
package reports

import (
	"fmt"
	"strings"

	"lattice/app/history"
	"lattice/comment/markdown"
	"lattice/judge/lazy"
)

// Heading is what every report starts with in JSON.
type Heading struct {
	SchemaVersion string `json:"schema_version"`
	Kind          string `json:"kind"`
	// Unreadable lists the files that the report would have covered.
	Unreadable []history.Unreadable `json:"unreadable"`
}

func heading(kind string, unreadable []history.Unreadable) Heading {
	return Heading{"lattice." + kind + ".v1", kind, append([]history.Unreadable{}, unreadable...)}
}

func (h Heading) document(title string, blocks ...string) string {
	unreadable := table(h.Unreadable, func(u history.Unreadable) []string { return []string{u.Path, u.Problem} }, "File", "Problem")
	return markdown.Blocks("# "+title, markdown.Blocks(blocks...), section("Unreadable Records", unreadable)) + "\n"
}

func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "## " + title + "\n\n" + body
}

// inert matches words and figures, which read better in a terminal without escapes.
var inert = lazy.Regexp(`^([[:alnum:]]+([_-][[:alnum:]]+|\.\d+)*|[ %/,=()])*$`)

// table escapes its cells, and is empty without rows.
func table[T any](items []T, cells func(T) []string, titles ...string) string {
	const cellBytes = 500
	if len(items) == 0 {
		return ""
	}
	lines := []string{strings.TrimSpace(markdown.Header(titles...))}
	for _, item := range items {
		row := cells(item)
		for i, cell := range row {
			if len(cell) > cellBytes || !inert().MatchString(cell) {
				row[i] = markdown.Text(cell, cellBytes)
			}
		}
		lines = append(lines, strings.TrimSpace(markdown.Row(row...)))
	}
	return strings.Join(lines, "\n")
}

type field struct{ name, value string }

func fields(title string, all ...field) string {
	return table(all, func(f field) []string { return []string{f.name, f.value} }, title, "Value")
}

func percent(part, whole int) string {
	if whole == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%d%%", 100*part/whole)
}

func figureFields(f history.Figures) []field {
	return []field{
		{"AC Coverage", fmt.Sprintf("%s (%d / %d covered, %d uncovered)", percent(f.ACCovered, f.ACTotal), f.ACCovered, f.ACTotal, f.ACTotal-f.ACCovered)},
		{"Drift Count", fmt.Sprint(f.Drift)},
		{"Compliance Warnings", fmt.Sprint(f.ComplianceWarnings)},
		{"Review Verdicts", fmt.Sprintf("%d pass / %d fail / %d cannot verify / %d total", f.ReviewPassed, f.ReviewFailed, f.ReviewCannotVerify, f.Reviews())},
		{"TDD Evidence", fmt.Sprintf("%d complete / %d invalid", f.TDDComplete, f.TDDInvalid)},
	}
}
