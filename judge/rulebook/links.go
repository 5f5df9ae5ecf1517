package rulebook

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
)

// Link is a reference to a file of the repository.
type Link struct {
	// Target is as written.
	Target string
	Line   int
	// Inline marks a Markdown link. Any other is a path, in a code span or a cell of its own.
	Inline bool
	// Paths are what it may mean, from the top of the repository. One that starts with ../ is outside it.
	Paths  []string
	Anchor string
}

// Links lists the entry's links and paths, but for web addresses and globs.
func (e *Entry) Links() (links []Link) {
	for _, line := range e.Page().Lines {
		links = append(links, e.linksOn(line)...)
	}
	return links
}

func (e *Entry) linksOn(line spec.Line) (links []Link) {
	for _, target := range line.Links() {
		if address, err := url.Parse(target); err == nil && address.Scheme == "" && address.Host == "" {
			links = append(links, Link{Target: target, Line: line.Line, Inline: true, Paths: []string{e.resolve(address.Path)}, Anchor: address.Fragment})
		}
	}
	inline := links
	for _, text := range append([]string{line.Text}, line.Cells...) {
		for i, part := range strings.Split(text, "`") {
			file, anchor, _ := strings.Cut(part, "#")
			// The label of a link is no second one.
			labels := slices.ContainsFunc(inline, func(l Link) bool { return path.Base(l.Paths[0]) == path.Base(file) })
			if isPath(file) && !labels && (i%2 == 1 || part == text && path.Ext(file) == ".md") {
				links = append(links, Link{Target: part, Line: line.Line, Paths: slices.Compact([]string{e.resolve(file), path.Clean(file)}), Anchor: anchor})
			}
		}
	}
	return links
}

func (e *Entry) resolve(target string) string {
	switch {
	case target == "":
		return e.Path
	case path.IsAbs(target):
		return path.Join(".", target)
	default:
		return path.Join(path.Dir(e.Path), target)
	}
}

// isPath tells a file or a folder from a command, a route, a glob and a name such as pkg.Func.
func isPath(text string) bool {
	if text == "" || path.IsAbs(text) || strings.ContainsAny(text, " *{}<>()$:=,") {
		return false
	}
	return path.Ext(text) == ".md" && text != ".md" || strings.Contains(text, "/") && (path.Ext(text) != "" || strings.HasSuffix(text, "/"))
}
