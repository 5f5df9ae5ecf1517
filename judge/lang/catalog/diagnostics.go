package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/lang"
)

// The limits on Diagnostics. Longer output is read at its start and its end.
const (
	MaxDiagnostics = 200
	MaxOutputBytes = 4 << 20
	maxLineBytes   = 2000
)

// Diagnostics finds the messages in a command's output that point at lines of
// the commit, sorted by place. checkout is the root as the command saw it.
func Diagnostics(output string, src lang.Source, checkout string) []lang.Diagnostic {
	if len(output) > MaxOutputBytes {
		output = output[:MaxOutputBytes/2] + "\n" + output[len(output)-MaxOutputBytes/2:]
	}
	var lines []string
	for line := range strings.Lines(output) {
		lines = append(lines, strings.TrimRight(ansi.Strip(line[:min(len(line), maxLineBytes)]), " \r\n"))
	}
	files := lang.NewLocator(src, checkout)
	found := lang.PlainDiagnostics(lines, files)
	for _, language := range languages {
		found = append(found, language.Diagnostics(lines, files)...)
	}
	var kept []lang.Diagnostic
	for _, diagnostic := range found {
		diagnostic.Message = lang.Concise(diagnostic.Message)
		if len(kept) < MaxDiagnostics && diagnostic.File != "" && diagnostic.Message != "" && !slices.Contains(kept, diagnostic) {
			kept = append(kept, diagnostic)
		}
	}
	slices.SortStableFunc(kept, func(a, b lang.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return kept
}
