package spec

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Paths reads a list of paths or globs: separated by commas or lines, with or
// without brackets, quotes and backticks.
func Paths(list string) []string {
	var lines []string
	for line := range strings.Lines(Fold(list)) {
		line, _, _ = strings.Cut(" "+line, " #")
		lines = append(lines, line)
	}
	list = strings.TrimSpace(strings.Join(lines, ","))
	if inner, ok := strings.CutPrefix(strings.TrimLeft(list, " ,\n"), "["); ok {
		list = strings.TrimSuffix(strings.TrimRight(inner, " ,\n"), "]")
	}

	var paths []string
	start, depth := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case (r == ',' || r == '、' || r == ';') && (depth <= 0 || i == len(list)):
			if item := unquote(list[start:i]); item != "" {
				paths = append(paths, strings.TrimPrefix(path.Clean(item), "/"))
			}
			start = i + len(string(r))
		}
	}
	return paths
}

// Covers reports whether a glob matches a file, or a folder that holds it.
func Covers(glob, file string) bool {
	return glob == "." || glob == file || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
