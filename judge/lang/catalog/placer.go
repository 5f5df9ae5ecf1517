package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"lattice/judge/lang"
)

// placer finds in the commit the tests that reports name. Where the names fit
// more than one place it chooses none, as a wrong one would lend its criteria.
type placer struct {
	run *lang.Run
	// own are the languages' own placers.
	own []func(lang.Reported) lang.Outcome
	// byStem has the files of test code by their names, and byName their tests.
	byStem func() map[string][]string
	byName func() map[string][]*lang.Test
	// byText has the files that no parser reads, by each of their words and strings.
	byText func() map[string][]string
}

func newPlacer(recording Recording) *placer {
	p := &placer{run: recording.run(nil, "", nil)}
	for _, language := range languages {
		if language.Placer != nil {
			p.own = append(p.own, language.Placer(p.run))
		}
	}
	unparsedTests := sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(recording.Source.Paths()), func(file string) bool {
			return Knows(file) || path.Base(file) != "CMakeLists.txt" && RoleOf(recording.Source, file) != lang.TestCode
		})
	})
	p.byStem = sync.OnceValue(func() map[string][]string {
		files := map[string][]string{}
		for _, file := range slices.Concat(TestFiles(recording.Source), unparsedTests()) {
			files[stem(file)] = append(files[stem(file)], file)
		}
		return files
	})
	p.byName = sync.OnceValue(p.indexTests)
	p.byText = sync.OnceValue(func() map[string][]string { return indexText(recording.Source, unparsedTests()) })
	return p
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func (p *placer) indexTests() map[string][]*lang.Test {
	tests := map[string][]*lang.Test{}
	for _, file := range TestFiles(p.run.Source) {
		if languageOf(file).Placer != nil {
			continue
		}
		for _, test := range p.run.Tests(file) {
			if !test.Group && test.Name != "" {
				tests[letters(test.Name)] = append(tests[letters(test.Name)], test)
			}
		}
	}
	return tests
}

func indexText(src lang.Source, files []string) map[string][]string {
	index := map[string][]string{}
	for _, file := range files {
		// A file that is too large to read places nothing.
		content, _ := src.Read(file)
		quoted := strings.FieldsFunc(string(content), func(r rune) bool { return strings.ContainsRune("\"'`\n", r) })
		for _, text := range slices.Concat(quoted, words(string(content))) {
			if holders := index[text]; len(holders) == 0 || holders[len(holders)-1] != file {
				index[text] = append(holders, file)
			}
		}
	}
	return index
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
}

func (p *placer) place(c lang.Reported) lang.Outcome {
	outcome := p.find(c)
	outcome.Status = c.Status
	if outcome.Problem.Message = cmp.Or(c.Message, c.Trace); outcome.Problem.File == "" && outcome.Test == nil {
		outcome.Problem.File = outcome.File
	}
	return outcome
}

func (p *placer) find(c lang.Reported) lang.Outcome {
	for _, own := range p.own {
		if outcome := own(c); outcome.File != "" {
			return outcome
		}
	}
	outcome := lang.Outcome{File: p.file(c), Names: []string{c.Class, cmp.Or(c.Display, c.Name)}}
	if c.Class == "" || strings.Contains(c.Name, c.Class) || outcome.File != "" && strings.HasSuffix(c.Class, path.Base(outcome.File)) {
		outcome.Names = outcome.Names[1:]
	}
	if outcome.File == "" || Knows(outcome.File) {
		if outcome.Test = p.declaration(c, outcome.File); outcome.Test != nil {
			outcome.File = outcome.Test.File
		}
	}
	if outcome.File == "" {
		outcome.File = only(p.byText()[c.Name])
	}
	return outcome
}

// file goes by the path that the report gives, or else by a class that is named after its file.
func (p *placer) file(c lang.Reported) string {
	for _, printed := range []string{c.File, c.Class, c.Suite} {
		if file := p.run.Files.File(printed); file != "" {
			return file
		}
	}
	parts := strings.FieldsFunc(c.Class, func(r rune) bool { return strings.ContainsRune(`./\$+`, r) })
	for i, part := range slices.Backward(parts) {
		files := p.byStem()[part]
		if tail := "/" + strings.Join(parts[:i+1], "/") + "."; len(files) > 1 {
			files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains("/"+file, tail) })
		}
		// A title such as "cart" is no file's name.
		if file := only(files); file != "" && (!Knows(file) || i > 0 && path.Ext(file) == ".py") {
			return file
		}
	}
	return ""
}

// declaration finds the one test whose name, after those of its groups, ends
// the reported name. Parameters and subtests may follow it.
func (p *placer) declaration(c lang.Reported, file string) *lang.Test {
	const mostWords = 200
	names := []string{c.Name}
	if end := strings.IndexAny(c.Name, "[(/"); end > 0 {
		names = append(names, c.Name[:end])
	}
	for _, name := range names {
		parts, context := words(name), letters(c.Suite, c.Class, name)
		var fitting []*lang.Test
		for start := max(0, len(parts)-mostWords); start < len(parts); start++ {
			for _, test := range p.byName()[letters(parts[start:]...)] {
				if (file == "" || test.File == file) && inGroups(test, context, letters(parts[:start]...)) {
					fitting = append(fitting, test)
				}
			}
		}
		if len(fitting) > 0 {
			return only(deepest(fitting))
		}
	}
	return nil
}

// inGroups reports whether a report names all of a test's groups, and whether
// they account for what stands before the test's own name.
func inGroups(test *lang.Test, context, before string) bool {
	for group := test.Parent; group != nil; group = group.Parent {
		if !strings.Contains(context, letters(group.Name)) {
			return false
		}
	}
	return before == "" || test.Parent != nil && strings.HasSuffix(before, letters(test.Parent.Name))
}

func deepest(tests []*lang.Test) []*lang.Test {
	depth := slices.MaxFunc(tests, func(a, b *lang.Test) int { return a.Depth() - b.Depth() }).Depth()
	return slices.DeleteFunc(tests, func(test *lang.Test) bool { return test.Depth() < depth })
}

func only[T any](items []T) (item T) {
	if len(items) == 1 {
		item = items[0]
	}
	return item
}
