package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpecLines(t *testing.T) {
	for want, texts := range map[string][]string{
		"pay": {
			"Spec: pay", "Fix it\r\n\r\nSPEC：pay\r\nMore", "Fix it\nspec:pay.", "**Spec:** `pay`", "- **Spec**: pay (part 1)", "**Spec：**pay",
			"`Spec: pay`", "## Spec: pay", "Spec: pay\n---", "Spec: pay <!-- the id -->", "Spec: pay\nSpec: pay", "- [x] Spec: pay",
			"Spec: [the spec](lattice/specs/pay/spec.md)", "Spec: [pay](https://example.com/o/r/blob/main/docs/pay/spec.md)",
			"Spec: https://example.com/o/r/blob/main/lattice/specs/pay/spec.md#scope",
		},
		"pay refund_2":              {"Spec: pay, refund_2", "Specs: `pay`，`refund_2`"},
		"lattice/specs/pay/spec.md": {"Spec: lattice/specs/pay/spec.md"},
		"": {
			"", "Spec:", "Spec: none", "Spec: N/A", "Spec: None (docs only)", "Spec: -", "Spec: 无", "Spec: <id>", "Spec: <!-- id -->",
			"Spec: https://example.com/rfc/9110", "Spec: [RFC](https://example.com/rfc)", "Spec: www.example.com/x",
			"Spec: https://example.com/o/r/blob/main/spec.md", "Spec: not needed, trivial", "Spec: 这个改动很小", "See the Spec: pay",
			"> Spec: pay", "```\nSpec: pay\n```", "    Spec: pay", "<!--\nSpec: pay\n-->", "Text <!-- like\nSpec: pay\n-->", "<!--\nSpec: pay",
			"- [ ] Spec: pay", "<blockquote>\nSpec: pay\n</blockquote>", "<details>\n<pre>\nSpec: pay\n</pre>",
		},
	} {
		for _, text := range texts {
			d := ReadDirectives(text)
			assert.Equal(t, want, strings.Join(d.Specs, " "), text)
			assert.Empty(t, d.Unreadable, text)
		}
	}
}

func TestCriteriaLines(t *testing.T) {
	for want, values := range map[string][]string{
		"1 2":   {"AC-1, AC-2", "`ac1`、**AC-02**。", "AC-1 and AC-2", "AC-1 AC-2", "AC-1, 2", "AC-1/2", "AC-1/AC-2", "AC-1, AC-2 (AC-3 follows)", "[AC-1](x), AC-2"},
		"1 2 3": {"AC-1..AC-3", "AC-1 to 3", "AC-1–AC-3", "AC-1, AC-2, and AC-3"},
		"":      {"", "none", "N/A", "all"},
	} {
		for _, value := range values {
			d := ReadDirectives("Criteria: " + value)
			assert.Equal(t, want, ids(d.Criteria), value)
			assert.Empty(t, d.Unreadable, value)
		}
	}
	for _, value := range []string{"the first two", "all but AC-3", "AC-1, AC-1.2", "AC-1-3", "AC-1..AC-99999", "AC-3..AC-1", "1, 2", "AC-1, not AC-2"} {
		assert.Equal(t, Directives{Unreadable: []string{"Criteria: " + value}}, ReadDirectives("Criteria: "+value))
	}
}

func TestQualifiedCriteria(t *testing.T) {
	assert.Equal(t, []Citation{{"AC-1", "redeem-coupon/"}, {"AC-2", ""}, {"AC-3", "001-pay/"}},
		ReadDirectives("Criteria: redeem-coupon/AC-1, AC-2, 001-pay/AC-3").Criteria)
}
