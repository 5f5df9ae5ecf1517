package catalog

import (
	"maps"
	"slices"

	"lattice/judge/lang"
)

// Knows reports whether a file is in one of the catalog's languages.
func Knows(file string) bool { return languageOf(file) != nil }

// Parses reports whether the judge can follow and break the code in a file's language.
func Parses(file string) bool { return Knows(file) && languageOf(file).Proof != nil }

// Proves reports whether a test can be tried against broken code.
func Proves(outcome lang.Outcome) bool { return Parses(outcome.File) && !outcome.FromReport }

// ServesTests reports, by its path, whether a file is a test, a helper or their data.
func ServesTests(file string) bool {
	language := languageOf(file)
	return lang.InTestFolder(file) || lang.Under(file, "testdata", "__snapshots__", "__fixtures__") || (language != nil && language.IsTestCode(file))
}

// Instrument plants the wanted mutants in those of the files that are
// production code and that the tests could run. A file that cannot be
// rewritten gets none, so it can prove nothing.
func Instrument(parser *Parser, src lang.Source, testFiles, files []string, wanted func(lang.Mutant) bool) lang.Experiment {
	experiment := lang.Experiment{Sources: map[string][]byte{}}
	taken := map[int]bool{0: true}
	for _, language := range languages {
		foreign := func(file string) bool { return languageOf(file) != language }
		tests, candidates := slices.DeleteFunc(slices.Clone(testFiles), foreign), slices.DeleteFunc(slices.Clone(files), foreign)
		if len(tests) == 0 || language.Proof == nil {
			continue
		}
		if language.Proof.Reachable != nil {
			candidates = language.Proof.Reachable(parser.Files(src), slices.Compact(slices.Sorted(slices.Values(tests))), candidates)
		}
		for _, path := range candidates {
			if ServesTests(path) || RoleOf(src, path) != lang.Production {
				continue
			}
			file, err := parser.Parse(src, path)
			if err != nil {
				continue
			}
			var planted []lang.Mutant
			source, err := language.Proof.Mutate(file, func(mutant lang.Mutant) int {
				if mutant.File = path; !wanted(mutant) {
					return 0
				}
				for mutant.ID = 0; taken[mutant.ID]; {
					mutant.ID = lang.RandomMutantID()
				}
				taken[mutant.ID], planted = true, append(planted, mutant)
				return mutant.ID
			})
			if err == nil && len(planted) > 0 {
				experiment.Sources[path], experiment.Mutants = source, append(experiment.Mutants, planted...)
			}
		}
	}
	return experiment
}

// within keeps one language's part of an experiment.
func within(language *lang.Language, experiment lang.Experiment) *lang.Experiment {
	experiment.Targets = slices.DeleteFunc(slices.Clone(experiment.Targets), func(t lang.Target) bool { return languageOf(t.File) != language })
	experiment.Mutants = slices.DeleteFunc(slices.Clone(experiment.Mutants), func(m lang.Mutant) bool { return languageOf(m.File) != language })
	experiment.Sources = maps.Clone(experiment.Sources)
	maps.DeleteFunc(experiment.Sources, func(file string, _ []byte) bool { return languageOf(file) != language })
	return &experiment
}

// FixturesUsed lists the declarations of a production file that a test names,
// and that no mutant can change.
func FixturesUsed(parser *Parser, src lang.Source, test *lang.Test, production string) []lang.Declaration {
	if test == nil || !Parses(production) || languageOf(test.File) != languageOf(production) {
		return nil
	}
	file, _ := parser.Parse(src, test.File)
	if file == nil {
		return nil
	}
	used := languageOf(test.File).Proof.Uses(file, test)
	return slices.DeleteFunc(fixtures(parser, src, production), func(d lang.Declaration) bool { return !slices.Contains(used, d.Name) })
}

// DeclaresFixture reports whether a production file has such a declaration.
func DeclaresFixture(parser *Parser, src lang.Source, production, name string) bool {
	return slices.ContainsFunc(fixtures(parser, src, production), func(d lang.Declaration) bool { return d.Name == name })
}

func fixtures(parser *Parser, src lang.Source, production string) []lang.Declaration {
	file, _ := parser.Parse(src, production)
	if file == nil || !Parses(production) {
		return nil
	}
	return languageOf(production).Proof.Fixtures(file)
}
