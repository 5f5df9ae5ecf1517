package catalog

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

// readers are the languages whose facts the judge reads.
var readers = slices.DeleteFunc(slices.Clone(languages), func(language *lang.Language) bool { return language.Facts == nil })

// ReadsFacts reports whether Facts looks into a file's language.
func ReadsFacts(file string) bool {
	return slices.ContainsFunc(readers, func(reader *lang.Language) bool { return slices.Contains(reader.Extensions, path.Ext(file)) })
}

// Facts reads what a commit's code provides, of the kinds asked for.
func Facts(parser *Parser, src lang.Source, kinds ...contract.Kind) contract.Facts {
	var all contract.Facts
	for _, reader := range readers {
		search := lang.Search{Kinds: kinds}
		for _, file := range src.Paths() {
			if slices.Contains(reader.Extensions, path.Ext(file)) && !lang.Foreign(file) && !ServesTests(file) && !isSample(file) {
				search.Paths = append(search.Paths, file)
			}
		}
		search.Files = parser.Files(lang.InOrder(src, search.Paths))
		found := reader.Facts(search)
		all.Routes, all.Tables = append(all.Routes, found.Routes...), append(all.Tables, found.Tables...)
		all.ErrorCodes, all.Seeds = append(all.ErrorCodes, found.ErrorCodes...), append(all.Seeds, found.Seeds...)
		all.Gaps = append(all.Gaps, found.Gaps...)
	}
	return all
}

// isSample looks at the top folder alone: deeper down, example is as likely to be a package.
// A hidden one holds the scripts of editors, agents and CI.
func isSample(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return strings.HasPrefix(top, ".") || slices.Contains([]string{"example", "examples", "_examples", "samples", "docs"}, top)
}
