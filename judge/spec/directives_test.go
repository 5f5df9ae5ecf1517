package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpecLines(t *testing.T) {
	for want, texts := range map[string][]string{
		"pay": {
			"Spec: pay", "Fix it\r\n\r\nSPEC：pay\r\nMore", "Fix it\nspec:pay.", "**Spec:** `pay`", "- **Spec**: pay (part 1)", "**Spec：**pay",
			"`Spec: pay`", "## Spec: pay", "Spec: pay\n---", "Spec: pay <!-- the id -->", "Spec: pay\nSpec: pay", "- [x] Spec: pay",
			"Spec: [the spec](lattice/specs/pay/spec.md)", "Spec: [pay](https://example.com/o/r/blob/main/docs/pay/spec.md)",
			"Spec: https://example.com/o/r/blob/main/lattice/specs/pay/spec.md#scope",
		},
		"付款":                        {"Spec：付款"},
		"pay refund_2":              {"Spec: pay, refund_2", "Specs: `pay`，`refund_2`"},
		"lattice/specs/pay/spec.md": {"Spec: lattice/specs/pay/spec.md"},
		"": {
			"", "Spec:", "Spec: none", "Spec: N/A", "Spec: None (docs only)", "Spec: -", "Spec: 无", "Spec: <id>", "Spec: <!-- id -->",
			"Spec: https://example.com/rfc/9110", "Spec: [RFC](https://example.com/rfc)", "Spec: www.example.com/x",
			"Spec: https://example.com/o/r/blob/main/spec.md", "Spec: not needed, trivial", "See the Spec: pay",
			"> Spec: pay", "```\nSpec: pay\n```", "    Spec: pay", "<!--\nSpec: pay\n-->", "Text <!-- like\nSpec: pay\n-->", "<!--\nSpec: pay",
			"- [ ] Spec: pay", "<blockquote>\nSpec: pay\n</blockquote>", "<details>\n<pre>\nSpec: pay\n</pre>",
		},
	} {
		for _, text := range texts {
			d := ReadDirectives(text)
			assert.Equal(t, want, strings.Join(d.Specs, " "), text)
		}
	}
}

func TestCriteriaLines(t *testing.T) {
	for want, values := range map[string][]string{
		"1 2":   {"AC-1, AC-2", "`ac1`、**AC-02**。", "AC-1 and AC-2", "AC-1 AC-2", "AC-1, 2", "AC-1/2", "AC-1/AC-2", "AC-1, AC-2 (AC-3 follows)", "[AC-1](x), AC-2"},
		"1 2 3": {"AC-1..AC-3", "AC-1 to 3", "AC-1–AC-3", "AC-1, AC-2, and AC-3"},
		"":      {"the first two", "all but AC-3", "AC-1, AC-1.2", "AC-1-3", "AC-1..AC-99999", "AC-3..AC-1", "1, 2", "AC-1, not AC-2"},
	} {
		for _, value := range values {
			lists := ReadDirectives("Criteria: " + value).Criteria
			require.Len(t, lists, 1, value)
			cited, _ := ReadList(lists[0])
			assert.Equal(t, want, ids(cited), value)
		}
	}
	for _, value := range []string{"", "none", "N/A", "all"} {
		assert.Empty(t, ReadDirectives("Criteria: "+value).Criteria, value)
	}
}

func TestQualifiedCriteria(t *testing.T) {
	cited, _ := ReadList("late-fine/AC-1, AC-2, 001-pay/AC-3")
	assert.Equal(t, []Citation{{"AC-1", "late-fine/"}, {"AC-2", ""}, {"AC-3", "001-pay/"}}, cited)
}
