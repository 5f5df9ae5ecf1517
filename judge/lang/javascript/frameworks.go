package javascript

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/lang"
	"lattice/judge/lang/javascript/jsproof"
)

// framework is a runner that comes as a package. It runs in node, whose
// preloaded script hooks it, and keeps only its results and cache to itself.
func framework(name string) lang.Runner {
	return lang.Runner{Name: name, Prepare: prepareFramework, Outcomes: frameworkOutcomes, Shim: jsproof.ResidentShim}
}

func prepareFramework(run *lang.Run) error {
	for _, name := range []string{lang.ResultsFolder, "cache"} {
		folder := filepath.Join(run.Dir, run.Runner, name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		// Commands may run as another user.
		if err := os.Chmod(folder, 0o777); err != nil {
			return err
		}
	}
	return nil
}

// frameworkRecord is a line from results.cjs. One with no names is about its file.
type frameworkRecord struct {
	File  string
	Names []string
	// Line is within the declaring call, or 0.
	Line           int
	Status         lang.Status
	Message, Stack string
}

func frameworkOutcomes(run *lang.Run) ([]lang.Outcome, error) {
	var found []lang.Outcome
	outlines := map[string]*outline{}
	err := lang.ReadRecords(run, func(r frameworkRecord) error {
		if len(r.Names) > lang.MaxNesting {
			return lang.ErrTooDeep
		}
		file := sourceOf(run, r.File)
		if file == "" && r.File != "" {
			return nil
		}
		outcome := lang.Outcome{File: file, Status: r.Status, Problem: r.problem(run.Files)}
		if len(r.Names) > 0 && file != "" {
			if outlines[file] == nil {
				outlines[file] = newOutline(run.Tests(file))
			}
			if run.Files.File(r.File) == "" {
				r.Line = 0
			}
			outcome.Names, outcome.Test = r.Names, outlines[file].declaration(r.Names, r.Line)
		}
		found = append(found, outcome)
		return nil
	})
	return found, err
}

// placesInMessages are how Babel, esbuild, TypeScript, SWC, Oxc and Vite name a line that they refuse.
var placesInMessages = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^(?:\w+: )?(/.+?): .*\((\d+):\d+\)`),
	regexp.MustCompile(`(?m)^(\S.*?):(\d+):\d+(?:: ERROR| - error)`),
	regexp.MustCompile(`(?m)^(\S.*?)\((\d+),\d+\): error`),
	regexp.MustCompile(`[-─]\[ ?(.+?):(\d+):\d+ ?\]`),
	regexp.MustCompile(`At file: (.+?):(\d+):\d+`),
}

func (r *frameworkRecord) problem(files *lang.Locator) lang.Diagnostic {
	message, stack := ansi.Strip(r.Message), ansi.Strip(r.Stack)
	if r.Status != lang.Broken {
		return problemOf(files, message, stack)
	}
	for _, pattern := range placesInMessages {
		if match := pattern.FindStringSubmatch(message + "\n" + stack); match != nil {
			// Vite starts a path at the project's root.
			if file := cmp.Or(files.File(match[1]), files.File(strings.TrimPrefix(match[1], "/"))); file != "" {
				return files.At(file, match[2], strings.ReplaceAll(message, match[1], file))
			}
		}
	}
	return problemOf(files, message, stack)
}
