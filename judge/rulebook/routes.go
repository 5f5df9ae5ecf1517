package rulebook

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/spec"
)

// abridged is a route page without the lines that name a page, but for those to keep.
func (e *Entry) abridged(keep func(line string) bool) *Entry {
	var source strings.Builder
	for line := range strings.Lines(e.source) {
		if !namesPage(line) || keep(line) {
			source.WriteString(line)
		}
	}
	return &Entry{Path: e.Path, Layer: e.Layer, Kind: e.Kind, source: source.String(), frontLines: e.frontLines}
}

// target returns the entry that a link leads to, or nil.
func (b *Book) target(link Link) *Entry {
	for _, file := range link.Paths {
		if e := b.Entry(file); e != nil {
			return e
		}
	}
	// Route pages also write paths from the top of their layout.
	file, _, _ := strings.Cut(link.Target, "#")
	for _, dir := range []string{AppDir, SpecDir, path.Dir(SpecDir), ContextDir, b.Layout.KnowledgeDir} {
		if e := b.Entry(path.Join(dir, file)); e != nil {
			return e
		}
	}
	return nil
}

// descriptionOn is a line's text without its paths.
func descriptionOn(line spec.Line, links []Link) string {
	text := textOf(line)
	for _, link := range links {
		text = strings.ReplaceAll(text, link.Target, "")
	}
	return strings.Trim(text, " |`")
}

// isTop reports whether a route page is one at which every reader starts.
func (e *Entry) isTop() bool {
	return e.Kind == RoutePage && slices.Contains([]string{SpecDir, TeamDir, AppDir, ContextDir}, path.Dir(e.Path))
}

// namesAny reports whether a line holds one of some file names.
func namesAny(line string, names map[string]bool) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" /|`()[]#\n", r) }) {
		if names[word] {
			return true
		}
	}
	return false
}
