package rulebook

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func strengths(s Selection) map[string]Strength {
	found := map[string]Strength{}
	for _, c := range s.Selected {
		if c.Role == AsAuto {
			found[c.Entry.name()] = c.Strength
		}
	}
	return found
}

func TestLeads(t *testing.T) {
	b := pages{
		business + "kiln.md":   "# Kiln firing\nHeat slowly. Porcelain cracks.",
		business + "glaze.md":  "# Glaze recipes\nWeigh the cobalt.",
		business + "wheel.md":  rule("applies_to: [throwing and trimming in studio/bay/**]", "# Wheels\nCentre it."),
		business + "boats.md":  "# 租船\n先交押金。",
		business + "gate.md":   "# 闸机\n适用：先付款后入园",
		business + "wages.md":  "# Wages\nWe pay on Fridays.",
		business + "other.md":  rule("phases: review", "# Shelves\nDust the terracotta."),
		known + "materials.md": "# Materials\n## Slip\nexpires_at: 2020-01-01\n\nAdd feldspar.\n## Grog\nAdd chamotte.",
	}.book(t)
	for text, want := range map[string]map[string]Strength{
		"Sell porcelain abroad":               {"kiln": Faint},
		"Kiln firing turns the cobalt grey":   {"kiln": Strong, "glaze": Faint},
		"Tidy studio/bay/x.go":                {"wheel": Faint},
		"想租一条船":                               {"boats": Faint},
		"Pay sooner":                          {"wages": Faint},
		"Buy chamotte":                        {"materials": Faint},
		"Buy feldspar":                        {},
		"Buy terracotta":                      {},
		"Add a thing, and update the example": {},
	} {
		s := b.Select(Request{Phase: "tech_design", Text: text, Now: today})
		assert.Equal(t, want, strengths(s), text)
		assert.NotContains(t, s.Markdown(), "feldspar", "it has expired")
	}
}

func TestLeadsAreFewInALargeBook(t *testing.T) {
	files := pages{business + "kiln.md": "# Kiln firing\nHeat slowly."}
	for i := range 500 {
		files[fmt.Sprintf("%sr%d.md", business, i)] = fmt.Sprintf("# Rule\nMind the mineral%d.", i%100)
	}
	text := "Kiln firing of"
	for i := range 15 {
		text += fmt.Sprint(" mineral", i)
	}
	s := files.book(t).Select(Request{Text: text})
	assert.Len(t, s.Selected, maxWithLeads)
	assert.Equal(t, "kiln", s.Selected[0].Entry.name())
}

func TestALongRuleIsCutToWhatMatchesAndLeavesRoom(t *testing.T) {
	filler := strings.Repeat("## Notes\n\n"+strings.Repeat("Sweep the floor. ", 30)+"\n\n", 60)
	wanted := "## Clays\n\n### Porcelain\n\n```\n# porcelain\n\nsoak = 20\n```\n"
	b := pages{
		business + "kiln.md":  rule("mode: auto", "# Kiln firing\n\n"+filler+wanted+"\n"+filler),
		business + "glaze.md": "# Glaze recipes\nWeigh the cobalt.\n",
	}.book(t)
	for budget := 1000; budget <= DefaultBudget; budget += 1550 {
		s := b.Select(Request{Text: "Kiln firing of porcelain with cobalt", Budget: budget})
		require.Equal(t, []string{"kiln", "glaze"}, names(s.Selected, AsAuto), budget)
		require.LessOrEqual(t, s.Used, budget)
		long := s.Selected[0]
		require.True(t, long.Abridged && !s.Selected[1].Abridged)
		require.True(t, strings.HasPrefix(long.Text, "# Kiln firing\n"))
		require.Contains(t, strings.ReplaceAll(long.Text, gapMark, "\n"), wanted)
		require.Contains(t, s.Markdown(), "abridged")
	}
	assert.False(t, b.Select(Request{Text: "Kiln firing", Budget: 100_000}).Selected[0].Abridged)
}
