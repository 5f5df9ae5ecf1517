// Package provided reads all that a commit's code provides: what the
// languages' readers find, its SQL schema and its seed data.
package provided

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

// Read extracts the kinds asked for. A file that cannot be read is a gap.
func Read(parser *catalog.Parser, src lang.Source, kinds ...contract.Kind) contract.Facts {
	if len(kinds) == 0 {
		return contract.Facts{}
	}
	facts := catalog.Facts(parser, src, kinds...)
	if slices.Contains(kinds, contract.Tables) || slices.Contains(kinds, contract.Seeds) {
		database := readDatabase(src, slices.Contains(kinds, contract.Seeds))
		facts.Gaps = append(facts.Gaps, database.Gaps...)
		if slices.Contains(kinds, contract.Tables) {
			facts.Tables = append(facts.Tables, database.Tables...)
		}
		if slices.Contains(kinds, contract.Seeds) {
			fixtures := readFixtures(src, database.Tables)
			facts.Seeds = foremost(slices.Concat(facts.Seeds, database.Seeds, fixtures.Seeds))
			facts.Gaps = append(facts.Gaps, fixtures.Gaps...)
		}
	}
	facts.Gaps = slices.DeleteFunc(facts.Gaps, func(gap contract.Gap) bool { return !slices.Contains(kinds, gap.Kind) })
	return facts
}

// serverLanguages are those that services are written in, and that no reader knows.
var serverLanguages = strings.Fields(".kt .scala .groovy .clj .rs .cc .cpp .cs .fs .vb .swift .dart .zig .rb .php .pl .lua .ex .erl .hs .ml")

// Unread returns gaps for code in a language that has no reader: when one of
// the changed files is such code, or a tenth of the commit's files are. A stray
// script does not put every answer in doubt.
func Unread(src lang.Source, changed []string, kinds ...contract.Kind) []contract.Gap {
	isUnread := func(file string) bool {
		return slices.Contains(serverLanguages, path.Ext(file)) && src.ID(file) != "" && isOwn(file)
	}
	files := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !isUnread(file) })
	if len(files) == 0 {
		read := 0
		for _, file := range src.Paths() {
			if isUnread(file) {
				files = append(files, file)
			} else if catalog.ReadsFacts(file) && isOwn(file) {
				read++
			}
		}
		if len(files)*9 <= read {
			return nil
		}
	}
	var gaps []contract.Gap
	for _, kind := range kinds {
		gaps = append(gaps, contract.Gap{Kind: kind, Reason: "Lattice does not read " + path.Ext(files[0]) + " files", Place: contract.Place{File: files[0]}})
	}
	return gaps
}

// isOwn holds for the project's own files that are not there for its tests.
func isOwn(file string) bool { return !lang.Foreign(file) && !catalog.ServesTests(file) }
