package catalog

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/lang"
)

// CodeOf returns nil for a file whose language the judge cannot follow.
func CodeOf(file string) *lang.Code {
	if language := languageOf(file); language != nil {
		return language.Code
	}
	return nil
}

// IsSource reports whether a file's name makes it code, in any language.
func IsSource(file string) bool {
	return languageOf(file) != nil || slices.Contains(unparsed, strings.ToLower(path.Ext(file)))
}

// Fragment outlines some lines in a file's language. It returns nil unless they parse.
func Fragment(file, lines string) *lang.Outline {
	language := languageOf(file)
	for _, format := range language.Code.Fragments {
		content := fmt.Appendf(nil, format, lines)
		if syntax, err := language.Parse(file, content, ""); err == nil && !syntax.HasErrors() {
			return language.Code.Outline(&lang.File{Path: file, Content: content, Syntax: syntax})
		}
	}
	return nil
}
