package rulebook

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var largeDir = flag.String("large", "", "keep the repository of BenchmarkSelect in this folder")

// largeBook adds rules of about 2 KB to the measured ones. Their words are those
// of the measured rules and many invented ones, so that a task's words are in many.
func largeBook(t testing.TB, rules int) pages {
	files, random := archived(t, "rules.txtar"), rand.New(rand.NewPCG(7, 7))
	var english, chinese []string
	for _, file := range slices.Sorted(maps.Keys(files)) {
		_, body, _ := strings.Cut(files[file], "\n---\n")
		for word := range strings.FieldsFuncSeq(body, func(r rune) bool { return strings.ContainsRune(" \n#-.,，。、", r) }) {
			if runes := []rune(word); len(runes) == len(word) {
				english = append(english, word)
			} else {
				for pair := range slices.Chunk(runes, 2) {
					chinese = append(chinese, string(pair))
				}
			}
		}
	}
	invented := func() (word string) {
		for number := 400 + random.IntN(20_000); number > 0; number /= 40 {
			word += string("bdgkmprt"[number%8]) + string("aeiou"[number/8%5])
		}
		return word
	}
	for i := range rules {
		vocabulary, space := english, " "
		if i%2 == 1 {
			vocabulary, space = chinese, ""
		}
		words := func(count int) string {
			var text []string
			for range count {
				text = append(text, vocabulary[random.IntN(len(vocabulary))])
			}
			return strings.Join(text, space) + " " + invented()
		}
		dir, title := fmt.Sprintf("%s/business/area-%02d", AppDir, i%25), invented()+" "+invented()
		text := fmt.Sprintf("---\nmode: auto\nphases: tech_design,develop_feature\nagents: design-agent,task-worker\napplies_to: [services/s%d/**]\n---\n\n# %s\n", i, title)
		for _, heading := range []string{"Overview", "How To Apply", "Rules", "Checklist"} {
			text += "\n## " + heading + "\n\n"
			for range 5 {
				text += "- " + words(14) + ".\n"
			}
		}
		file, index := fmt.Sprintf("%s/rule-%04d.md", dir, i), dir+"/index.md"
		if files[index] == "" {
			files[index] = "# Area\n\n| Spec | When To Use | Path |\n|---|---|---|\n"
		}
		files[file] = text
		files[index] += fmt.Sprintf("| %s | %s | `%s` |\n", title, words(4), file)
	}
	return files
}

func (p pages) writeTo(t testing.TB, root string) {
	for file, text := range p {
		require.NoError(t, os.MkdirAll(filepath.Join(root, path.Dir(file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, file), []byte(text), 0o644))
	}
}

const largeTask = "订单取消后释放库存, and prorate the subscription when the plan is upgraded in db/migrations/0042.sql"

func TestTheRightRulesAreFoundAmongMany(t *testing.T) {
	s := largeBook(t, 600).book(t).Select(Request{Phase: "tech_design", Text: largeTask})
	assert.Subset(t, names(s.Selected, AsAuto), []string{"db-migrations", "subscription-proration", "inventory"})
	assert.LessOrEqual(t, s.Used, s.Budget)
}

func BenchmarkSelect(b *testing.B) {
	tree := Worktree{Root: *largeDir}
	if tree.Root == "" {
		tree.Root = b.TempDir()
	}
	largeBook(b, 5000).writeTo(b, tree.Root)
	specs := strings.Join(slices.Sorted(maps.Values(archived(b, "specs.txtar"))), "\n")
	for name, text := range map[string]string{"sentence": largeTask, "spec": specs} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := tree.Select(b.Context(), Work{Request: Request{Phase: "tech_design", Agent: "design-agent", Text: text}})
				require.NoError(b, err)
			}
		})
	}
}

func names(choices []Choice, role Role) (found []string) {
	for _, c := range choices {
		if c.Role == role {
			found = append(found, c.Entry.name())
		}
	}
	return found
}
