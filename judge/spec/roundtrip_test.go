package spec

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var markdownDialects = []Dialect{SpecKit, Kiro, OpenSpec, FreeForm}

// generateIn writes a spec of a dialect in a random style, with distractions between its groups.
func generateIn(dialect Dialect, random *rand.Rand) (source string, want []Criterion) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	opening := map[Dialect]string{
		SpecKit:  pick("### User Story %d - Pay (Priority: P1)\n\n**Acceptance Scenarios**:\n\n", "### 用户故事 %d — 付款（优先级：P2）\n**验收场景**：\n"),
		Kiro:     pick("### Requirement %d\n\n**User Story:** As a buyer\n\n#### Acceptance Criteria\n\n", "### 需求 %d：付款\n#### 验收标准\n"),
		OpenSpec: pick("### Requirement: R%d\nIt SHALL.\n", "### 需求：R%d\n"),
		FreeForm: pick("## AC-%d Pay\n\n", "## %d. 验收标准\n\n"),
	}[dialect]
	item := pick("%d. %s", "%d) %s", "%d. [x] %s", "%d. %s ✅")
	labelled := pick("- %s: %s", "- [ ] **%s**：%s", "1. `%s` - %s", "### %s %s", "| %s | %s |", "%s: %s\n")
	source = "# Pay\n\n"
	for g := range 1 + random.IntN(4) {
		source += fmt.Sprintf(opening, g+1)
		for n := range 1 + random.IntN(12) {
			c := Criterion{Line: strings.Count(source, "\n") + 1, Marks: Marks{Soft: random.IntN(4) == 0}}
			c.Text = pick("a soft delete is kept", "返回 200，不扣款", "as in 3.2 and US1/AC2, it works", "GET /carts/{id} answers")
			text := c.Text
			if c.Soft {
				text += " [soft]"
			}
			switch dialect {
			case SpecKit:
				c.ID, source = fmt.Sprintf("US%d/AC%d", g+1, n+1), source+fmt.Sprintf(item, n+1, text)
			case Kiro:
				c.ID, source = fmt.Sprintf("%d.%d", g+1, n+1), source+fmt.Sprintf(item, n+1, text)
			case OpenSpec:
				c.Group, c.Name = fmt.Sprint("R", g+1), fmt.Sprint(pick("Paid ", "已付 ", "A/B "), n)
				c.ID, source = ScenarioID(c.Group, c.Name), source+"#### "+pick("Scenario: ", "场景：")+c.Name+pick("\n- ", "\n\n")+text
			default:
				c.ID = fmt.Sprintf("AC-%d.%d", g+1, n+1)
				source += fmt.Sprintf(labelled, c.ID, text)
			}
			want, source = append(want, c), source+pick("\n", "  \n", "\n\n", "\n<!--\n9. AC-9.9: x\n-->\n")
		}
		source += pick("\n", "\n---\n\n", "\n## Notes\n1. AC-1.1 matters\n```\n### Requirement 9\n#### Scenario: X\n```\n")
	}
	return source, want
}

func TestEveryDialectRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		for _, dialect := range markdownDialects {
			source, want := generateIn(dialect, random)
			for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
				s, err := Parse("docs/pay.md", []byte(saved))
				require.NoError(t, err, source)
				require.Equal(t, dialect, s.Dialect, source)
				require.Equal(t, want, s.Criteria, source)
				require.Empty(t, s.Repeats, source)
				require.Empty(t, s.Unjudged, source)
			}
		}
	}
}

func FuzzDialects(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, dialect := range markdownDialects {
		source, _ := generateIn(dialect, random)
		f.Add(source[:min(len(source), 600)], false)
	}
	f.Add("### Expected Behavior\n2.1 a\n2.1a `b`\n### Unchanged Behavior\n| a | b |\n| 1 | c |\n", true)
	f.Add("## RENAMED Requirements\n- FROM: `### Requirement: A`\n## REMOVED Requirements\n- Requirement: B\n**Reason**: c\n", false)
	f.Add("### 1. Pay\n**验收标准**\n**Scenario 1:** `a`\n- Given b\n```\nAC-1-1: c\n```\n", true)
	f.Fuzz(func(t *testing.T, source string, inKiro bool) {
		s, err := Parse(map[bool]string{true: ".kiro/specs/pay/requirements.md", false: "docs/pay.md"}[inKiro], []byte(source))
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		seen, line := map[string]bool{}, 0
		for _, c := range s.Criteria {
			require.Greater(t, c.Line, line)
			require.NotEmpty(t, c.ID)
			require.False(t, seen[c.ID])
			require.NotContains(t, c.ID+c.Text+c.Reason+strings.Join(c.TestNames, ""), codeMark)
			seen[c.ID], line = true, c.Line
		}
	})
}

// BenchmarkDialects reads each shape at two sizes, the second four times the first.
func BenchmarkDialects(b *testing.B) {
	long := func(n int) string { return strings.Repeat("given a ✅ ", n) }
	for name, shape := range map[string]func(n int) string{
		"stories":      func(n int) string { return strings.Repeat("### User Story 1\n1. Given a\n", n) },
		"one list":     func(n int) string { return requirement + strings.Repeat("1. WHEN a THEN b\n", 2*n) },
		"long entry":   func(n int) string { return story + "- " + long(n) + "\n" + strings.Repeat("- Then a\n", n) },
		"scenarios":    func(n int) string { return capability + strings.Repeat("#### Scenario: A\n- a\n", n) },
		"requirements": func(n int) string { return strings.Repeat("### Requirement: A\n#### B\n", n) },
		"sub-ids":      func(n int) string { return section + strings.Repeat("### AC-1 a\n- AC-1.1: b\n", n) },
		"long line":    func(n int) string { return section + "AC-1.1: " + long(n) + "\n" + strings.Repeat("\nb\n", n) },
		"code":         func(n int) string { return section + "```\n" + strings.Repeat("AC-1-1: a\n", 2*n) + "```\n" },
	} {
		for _, n := range []int{5000, 20000} {
			source := []byte(shape(n))
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					_, err := Parse("pay/spec.md", source)
					require.NoError(b, err)
				}
			})
		}
	}
}
