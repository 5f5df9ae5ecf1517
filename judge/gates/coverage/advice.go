package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"lattice/judge/binding"
	"lattice/judge/change"
	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/spec"
	"lattice/judge/spec/cite"
)

// adviser helps with a criterion that has no test. Nothing that it finds counts as coverage.
type adviser struct {
	change *change.Change
	// corpus is read only when advice is wanted.
	corpus func() corpus
}

// corpus is the head's tests, by the words that describe them.
type corpus struct {
	// files has those of the change first.
	files  []string
	count  int
	byStem map[string][]*lang.Test
}

func newAdviser(c *change.Change) *adviser {
	return &adviser{c, sync.OnceValue(func() corpus { return readCorpus(c) })}
}

func readCorpus(c *change.Change) corpus {
	const mostFiles = 500
	all := corpus{files: catalog.TestFiles(c.Head), byStem: map[string][]*lang.Test{}}
	touched := map[string]bool{}
	for _, file := range c.Files {
		touched[file.Path], touched[path.Dir(file.Path)] = true, true
	}
	distance := func(file string) int {
		return len(slices.DeleteFunc([]string{file, path.Dir(file)}, func(name string) bool { return touched[name] }))
	}
	slices.SortStableFunc(all.files, func(a, b string) int { return distance(a) - distance(b) })
	for _, file := range all.files[:min(mostFiles, len(all.files))] {
		tests, _ := c.Parser.Tests(c.Head, file) // A file that does not parse has no test to offer.
		for _, test := range tests {
			// A test that serves another criterion is no candidate for this one.
			if test.Group || c.Tests.Serves(test) {
				continue
			}
			all.count++
			for stem := range cite.Stems(path.Base(file) + " " + strings.Join(binding.Names(test), " ") + " " + test.Comment) {
				all.byStem[stem] = append(all.byStem[stem], test)
			}
		}
	}
	return all
}

// likelyTests ranks tests by the rare words that they share with a criterion.
func (a *adviser) likelyTests(criterion spec.Criterion) []string {
	const mostShown, fewestWords, newBonus = 3, 2, 1.5
	all := a.corpus()
	scores, shared := map[*lang.Test]float64{}, map[*lang.Test]int{}
	for _, stem := range slices.Sorted(maps.Keys(cite.Stems(criterion.Name + " " + criterion.Text))) {
		for _, test := range all.byStem[stem] {
			weight := math.Log1p(float64(all.count) / float64(len(all.byStem[stem])))
			if a.change.Head.ID(test.File) != a.change.MergeBase.ID(test.File) {
				weight *= newBonus
			}
			scores[test] += weight
			shared[test]++
		}
	}
	tests := slices.SortedFunc(maps.Keys(scores), func(a, b *lang.Test) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	var lines []string
	for _, test := range tests {
		// One word is enough when no other test has it.
		isTelling := shared[test] >= fewestWords || scores[test] >= math.Log1p(float64(all.count))
		if isTelling && len(lines) < mostShown && scores[test] >= scores[tests[0]]/2 {
			lines = append(lines, fmt.Sprintf("It may be %s at %s:%d, which does not cite it.", declaredName(binding.Link{Test: test}), test.File, test.Line))
		}
	}
	return lines
}

// howToCover gives the exact name and comment, in the language of the change's tests.
func (a *adviser) howToCover(s *change.Spec, criterion spec.Criterion) string {
	title := cite.Spell(s.Head, criterion, cite.Title)
	name, comment := `"`+title+`: ..."`, "// "+title
	if s.Head.Dialect == spec.OpenSpec {
		name = `"` + title + `"`
	}
	switch path.Ext(cmp.Or(append(a.corpus().files, "")...)) {
	case ".go":
		name = cite.Spell(s.Head, criterion, cite.Camel)
	case ".java":
		name = "t" + cite.Spell(s.Head, criterion, cite.Camel)[1:]
	case ".py":
		name, comment = cite.Spell(s.Head, criterion, cite.Snake), "# "+title
	case ".rs":
		name = cite.Spell(s.Head, criterion, cite.Snake)
	}
	advice := fmt.Sprintf("Name a test %s, or put the comment \"%s\" on one.", name, comment)
	if s.Promised == nil && !s.Head.Status.Built() && s.Head.TaskList() != "" {
		advice += " To deliver the spec in parts, list this part's criteria in a \"Criteria:\" line of the description."
	}
	return advice
}
