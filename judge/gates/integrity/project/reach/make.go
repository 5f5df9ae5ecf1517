package reach

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lattice/judge/gates/integrity/project/makefile"
	"lattice/judge/script"
)

func (f *Follower) make(step script.Step, args []string) ([]script.Step, bool) {
	dir, name := step.Dir, ""
	var goals, overrides []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			dir = path.Join(dir, args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			name = args[i]
		case arg == "-s", arg == "-k", arg == "--no-print-directory", strings.HasPrefix(arg, "-j"):
		case strings.HasPrefix(arg, "-"):
			step = step.Under("make " + arg)
		case strings.Contains(arg, "="):
			overrides = append(overrides, arg)
		default:
			goals = append(goals, arg)
		}
	}
	for _, usual := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if name == "" && f.Files.Has(path.Join(dir, usual)) {
			name = usual
		}
	}
	if name == "" {
		return nil, false
	}
	parsed := makefile.Parse(name, overrides, func(pattern string) string { return f.included(path.Join(dir, pattern)) })
	lines, err := parsed.Lines(goals, func(file string) bool {
		return f.Files.Has(path.Join(dir, file)) || len(f.Files.Under(path.Join(dir, file))) > 0
	})
	if err != nil {
		f.Files.Faults[path.Join(dir, name)] = err
	}
	var steps []script.Step
	for _, line := range lines {
		steps = append(steps, within(step.Under(line.Guards...), line.Text, dir, path.Join(dir, line.File), false)...)
	}
	return steps, true
}

// included is the text of a makefile, or of all those that a glob matches.
func (f *Follower) included(pattern string) string {
	if !strings.Contains(pattern, "*") {
		return f.Files.Text(pattern)
	}
	var text strings.Builder
	for _, file := range f.Files.Under(path.Dir(pattern)) {
		if doublestar.MatchUnvalidated(pattern, file) {
			text.WriteString(f.Files.Text(file) + "\n")
		}
	}
	return text.String()
}
