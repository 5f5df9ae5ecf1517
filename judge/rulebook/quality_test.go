package rulebook

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/spec"
)

// pages is a book's files in memory.
type pages map[string]string

func (p pages) Under(dir string) (files []string) {
	for file := range p {
		if within(file, dir) {
			files = append(files, file)
		}
	}
	return files
}

func (p pages) Read(file string) ([]byte, error) { return []byte(p[file]), nil }

func (p pages) book(t testing.TB) *Book {
	b, err := Load(p, LayoutOf(nil))
	require.NoError(t, err)
	return b
}

func archived(t testing.TB, name string) pages {
	archive, err := txtar.ParseFile(path.Join("testdata", name))
	require.NoError(t, err)
	files := pages{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

type quality struct{ needed, found, selected, fair, matched, matchedFair, strong, strongFair, unrelated, quiet int }

func measure(t *testing.T, b *Book, tasks string) (q quality) {
	for line := range strings.Lines(tasks) {
		parts := strings.SplitN(strings.TrimSpace(line), "|", 3)
		needed, fair := strings.Fields(parts[0]), strings.Fields(parts[0]+parts[1])
		var chosen []string
		for _, c := range b.Select(Request{Phase: "tech_design", Text: parts[2]}).Selected {
			if c.Role != AsAuto {
				continue
			}
			chosen = append(chosen, c.Entry.name())
			right := slices.Contains(fair, c.Entry.name())
			q.selected, q.fair = q.selected+1, q.fair+count(right)
			q.matched, q.matchedFair = q.matched+count(c.Strength != Faint), q.matchedFair+count(c.Strength != Faint && right)
			q.strong, q.strongFair = q.strong+count(c.Strength == Strong), q.strongFair+count(c.Strength == Strong && right)
			if !right {
				t.Logf("surplus %s (%s %.2f %v):%s", c.Entry.name(), c.Strength, c.Score, c.Reasons, parts[2])
			}
		}
		for _, name := range needed {
			if q.needed++; slices.Contains(chosen, name) {
				q.found++
			} else {
				t.Logf("missed %s:%s", name, parts[2])
			}
		}
		q.unrelated, q.quiet = q.unrelated+count(len(needed) == 0), q.quiet+count(len(needed)+len(chosen) == 0)
	}
	t.Logf("recall %d/%d, precision %d/%d, without faint ones %d/%d, of strong matches %d/%d; unrelated tasks with no rule %d/%d",
		q.found, q.needed, q.fair, q.selected, q.matchedFair, q.matched, q.strongFair, q.strong, q.quiet, q.unrelated)
	return q
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func TestSelectionQuality(t *testing.T) {
	for _, set := range []string{"", "stays-"} {
		b := archived(t, set+"rules.txtar").book(t)
		for name, tasks := range archived(t, set+"tasks.txtar") {
			t.Run(name, func(t *testing.T) {
				q := measure(t, b, tasks)
				assert.GreaterOrEqual(t, float64(q.found)/float64(q.needed), 0.93, "recall")
				assert.GreaterOrEqual(t, float64(q.matchedFair)/float64(q.matched), 0.45, "precision, without faint ones")
				assert.LessOrEqual(t, q.selected, 6*strings.Count(tasks, "\n"), "rules a task")
				assert.Equal(t, q.strong, q.strongFair, "a strong match may accuse an author")
				assert.LessOrEqual(t, q.unrelated-q.quiet, 1, "unrelated tasks with a rule")
			})
		}
	}
}

func TestOnlyASpecsOwnSubjectMatchesStrongly(t *testing.T) {
	b := archived(t, "rules.txtar").book(t)
	for labels, source := range archived(t, "specs.txtar") {
		parsed, err := spec.Parse("spec.md", []byte(source))
		require.NoError(t, err)
		var strong []string
		for _, c := range b.Select(Request{Text: TextOfSpec(parsed)}).Selected {
			if c.Strength == Strong {
				strong = append(strong, c.Entry.name())
			}
		}
		needed, _, _ := strings.Cut(labels, "|")
		assert.Subset(t, strong, strings.Fields(needed), labels)
		assert.Subset(t, strings.Fields(labels), strong, labels)
	}
}
