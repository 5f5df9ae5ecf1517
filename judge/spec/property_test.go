package spec

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/width"
)

// generate writes a spec in a random style, with distractions between its criteria.
func generate(random *rand.Rand) (source string, want []Criterion) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	source = "---\nstatus: planned\ntemplate: lite\n---\n# Pay\n\n" + pick("## Acceptance Criteria", "## 9. 验收标准", "## Part III — ACCEPTANCE CRITERIA") + "\n\n"
	layout := pick("| %s%s | %s |", "- %s%s: %s", "- [ ] %s%s：%s", "1. %s%s - %s", "### %s%s: %s")
	if layout[0] == '|' {
		source += "| # | Then |\n|---|---|\n"
	}
	for n := range 1 + random.IntN(12) {
		id := fmt.Sprintf(pick("AC-%d", "AC%d", "ac-%02d", "AC %d", "AC-%03d"), n+1)
		if random.IntN(4) == 0 {
			id = width.Widen.String(id)
		}
		wrap, mark := pick("", "**", "`", "*"), pick("", "", " (soft)", "（SOFT）", " [soft]")
		text := pick("a soft delete is kept", "返回 200，不扣款", "as in AC-1, a manual refund works", "GET /carts/{id} answers")
		want = append(want, Criterion{ID: criterionID(n + 1), Text: text, Line: strings.Count(source, "\n") + 1, Marks: Marks{Soft: mark != ""}})
		source += fmt.Sprintf(layout, wrap+id+wrap, mark, text) + pick("\n", "  \n", "\n\n", "\n<!--\n| AC-99 | x |\n-->\n", "\n\n```\n- AC-1: x\n```\n", "\n| | |\n")
	}
	return source + "\n## Red Test Plan\n\n| Test | Failure |\n|---|---|\n| AC-1 | none |\n", want
}

func TestEveryStyleAndEncodingReadsAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		source, want := generate(random)
		windows := strings.ReplaceAll(source, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		require.NoError(t, err)
		for _, saved := range []string{source, "\ufeff" + windows, utf16} {
			s, err := Parse("pay/spec.md", []byte(saved))
			require.NoError(t, err, source)
			require.Equal(t, want, s.Criteria, source)
			require.Equal(t, Planned, s.Status)
			require.Empty(t, s.Repeats, source)
			require.Empty(t, s.Unreadable, source)
			require.Empty(t, s.Undefined, source)
		}
	}
}

func FuzzReaders(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		source, _ := generate(random)
		f.Add(source)
	}
	f.Add("Spec: [a](b/spec.md), c\nCriteria: a/AC-1..3, 5")
	f.Add(header + "| AC-1 (deprecated: x) | `a|b` | [soft] | manual `it('x')` |\n")
	f.Fuzz(func(t *testing.T, source string) {
		cited := Citations(source)
		for _, list := range ReadDirectives(source).Criteria {
			listed, _ := ReadList(list)
			cited = append(cited, listed...)
		}
		for _, c := range cited {
			require.Equal(t, []Citation{{ID: c.ID}}, Citations(c.ID))
		}
		require.Equal(t, len(Citations(source)) > 0, MayCite([]byte(source)))
		s, err := Parse("pay/spec.md", []byte(source))
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		seen, line := map[string]bool{}, 0
		for _, c := range s.Criteria {
			require.Greater(t, c.Line, line)
			require.False(t, seen[c.ID])
			require.NotContains(t, c.Text+c.Reason+strings.Join(c.TestNames, ""), codeMark)
			seen[c.ID], line = true, c.Line
		}
	})
}

// BenchmarkParse fills the limits with ordinary rows, and with the shapes
// that make Markdown parsers quadratic.
func BenchmarkParse(b *testing.B) {
	fill := func(unit string) string {
		count := (maxBytes - len(header)) / len(unit)
		if lines := strings.Count(unit, "\n"); lines > 0 {
			count = min(count, (maxLines-10)/lines)
		}
		return header + strings.Repeat(unit, count)
	}
	var rows strings.Builder
	for n := range 1000 {
		fmt.Fprintf(&rows, "| AC-%d | A price is over %d | A tenth is taken off | `TestDiscount%d` |\n", n+1, n, n)
	}
	for name, source := range map[string]string{
		"1000 criteria": header + rows.String(),
		"one long line": fill("[a]("),
		"open links":    fill(strings.Repeat("[a]("+strings.Repeat("x", 50), maxInlineMarkup/2) + "\n"),
		"emphasis":      fill(strings.Repeat("*a_ ", maxInlineMarkup/2) + "\n"),
		"open tags":     fill(strings.Repeat("a <!-- ", maxInlineMarkup) + "\n"),
		"references":    fill("[a]: b\n"),
		"open quotes":   header + "| AC-1 | a | b | " + strings.Repeat(`“ "a" `, maxBytes/10),
		"cells":         fill(strings.Repeat("|a", 60) + "\n"),
		"tables":        fill("| AC-1 | `a\\|b` |\n|-|-|\n"),
		"deep lists":    fill(strings.Repeat("- ", maxDepth) + "a\n\n\n\n"),
		"blank lines":   header + strings.Repeat("- ", maxDepth) + "a" + strings.Repeat("\n", maxLines-10),
		"headings":      fill("## a\n"),
		"ranges":        header + "| AC-1 | a | b | |\n" + strings.Repeat("| AC-1..AC-50 | a | b | TestX |\n", maxLines-10),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Parse("pay/spec.md", []byte(source))
				require.NoError(b, err)
			}
		})
	}
}
