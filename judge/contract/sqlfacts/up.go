package sqlfacts

import (
	"slices"
	"strings"
)

// Up blanks the parts of a migration that undo it, and keeps its lines where they are.
func Up(script string) string {
	var out strings.Builder
	down := false
	for line := range strings.Lines(script) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "--"); ok {
			marker := strings.ToLower(strings.Join(strings.Fields(comment), " "))
			is := func(markers ...string) bool {
				return slices.ContainsFunc(markers, func(m string) bool {
					return marker == m || len(m) > len("rollback") && strings.HasPrefix(marker, m+" ")
				})
			}
			down = down && !is("+goose up", "migrate:up", "+migrate up", "up") ||
				is("+goose down", "migrate:down", "+migrate down", "-- create above / drop below", "down", "down migration", "rollback", "//@undo")
		}
		if down {
			line = "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
