package lang

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lattice/judge/lazy"
)

// packageRoot ends where the folders begin that spell a package of Java's or its kin's.
var packageRoot = lazy.Regexp(`(^|/)(src/[^/]+/(java|kotlin|scala|groovy)|com|org)/`)

// Under reports whether one of the folders above a file has one of the names.
// The folders of a Java package say nothing of a file's part, and do not count.
func Under(file string, names ...string) bool {
	if !hasFolder(file, names) {
		return false
	}
	// The pattern is slow, so it comes last.
	if slices.Contains([]string{".java", ".kt", ".scala", ".groovy"}, path.Ext(file)) {
		if root := packageRoot().FindStringIndex(file); root != nil {
			return hasFolder(file[:root[1]], names)
		}
	}
	return true
}

func hasFolder(file string, names []string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}

// Foreign reports whether a file is vendored, a fixture, or Lattice's own.
func Foreign(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return slices.Contains([]string{".lattice", "lattice", "prismspec"}, top) ||
		Under(file, "vendor", "third_party", "node_modules", "bower_components", ".yarn",
			"site-packages", ".venv", "venv", ".tox", "__pycache__", "testdata", "__snapshots__")
}

// InTestFolder reports whether a file lies in a folder that convention keeps for tests.
func InTestFolder(file string) bool {
	return Under(strings.ToLower(file), "test", "tests", "__tests__", "__mocks__", "e2e")
}

// Incidental reports whether a file belongs to a sample, the documentation or
// a fixture, whose dependencies the project's tests do not need.
func Incidental(file string) bool {
	return Foreign(file) || Under(file, "example", "examples", "samples", "doc", "docs", "fixtures", "__fixtures__")
}

// Quote makes text one word for bash.
func Quote(text string) string {
	word, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		// Only a NUL cannot be quoted, and no path or variable holds one.
		return "''"
	}
	return word
}

// InFolder makes a script run in a folder of the checkout.
func InFolder(folder, script string) string {
	if folder == "." {
		return script
	}
	return "(cd " + Quote("./"+folder) + " && " + script + ")"
}

// IfInstalled makes a script do nothing where a program is missing, since a
// repository may hold a project that its commands never build.
func IfInstalled(program, script string) string {
	return "if command -v " + program + " >/dev/null; then " + script + "; fi"
}

// Roots lists the folders that have one of a build tool's files, and lie below no other that does.
func Roots(src Source, names ...string) []string {
	has := map[string]bool{}
	for _, file := range src.Paths() {
		if slices.Contains(names, path.Base(file)) && !Incidental(file) && !InTestFolder(file) {
			has[path.Dir(file)] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(has)), func(folder string) bool {
		for folder != "." {
			if folder = path.Dir(folder); has[folder] {
				return true
			}
		}
		return false
	})
}

// Locator maps the paths that tools print to files of the commit.
type Locator struct {
	source   Source
	checkout string
	byName   map[string][]string
}

// NewLocator takes the checkout's root as commands see it.
func NewLocator(src Source, checkout string) *Locator {
	return &Locator{source: src, checkout: strings.TrimSuffix(checkout, "/") + "/"}
}

// Relative turns an absolute path or file URL into a path from the checkout's
// root, whether or not the commit has it. It is empty for any other place.
func (l *Locator) Relative(printed string) string {
	if strings.HasPrefix(printed, "file://") {
		if address, err := url.Parse(printed); err == nil {
			printed = address.Path
		}
	}
	if file, inside := strings.CutPrefix(path.Clean(printed), l.checkout); inside {
		return file
	}
	return ""
}

// File returns the file of the commit that a printed path means, or "". A
// relative path may start from any folder, as long as only one file fits.
func (l *Locator) File(printed string) string {
	if path.IsAbs(printed) || strings.HasPrefix(printed, "file://") {
		if file := l.Relative(printed); file != "" && l.source.ID(file) != "" {
			return file
		}
		return ""
	}
	tail := path.Clean(printed)
	if l.source.ID(tail) != "" {
		return tail
	}
	for strings.HasPrefix(tail, "../") {
		tail = tail[len("../"):]
	}
	found := ""
	for _, file := range l.Named(path.Base(tail)) {
		if file == tail || strings.HasSuffix(file, "/"+tail) {
			if found != "" {
				return ""
			}
			found = file
		}
	}
	return found
}

// Named lists the files of the commit that have a base name.
func (l *Locator) Named(name string) []string {
	if l.byName == nil {
		l.byName = map[string][]string{}
		for _, file := range l.source.Paths() {
			l.byName[path.Base(file)] = append(l.byName[path.Base(file)], file)
		}
	}
	return l.byName[name]
}
