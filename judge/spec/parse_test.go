package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	section = "## Acceptance Criteria\n\n"
	// header ends on line 4, so its first row is on line 5.
	header = section + "| # | When | Then | Verification |\n|---|---|---|---|\n"
	first  = "| AC-1 | a | b | |\n"
)

// parse lets a test write a backtick as ´.
func parse(t *testing.T, source string) *Spec {
	t.Helper()
	s, err := Parse("lattice/specs/pay/spec.md", []byte(strings.ReplaceAll(source, "´", "`")))
	require.NoError(t, err)
	return s
}

// summary lists everything that was found about ids, with its line.
func summary(s *Spec) string {
	var parts []string
	for _, c := range s.Criteria {
		parts = append(parts, fmt.Sprintf("%s@%d=%s", c.ID, c.Line, c.Text))
	}
	for _, r := range s.Repeats {
		parts = append(parts, fmt.Sprintf("repeat %s@%d restated=%t", r.ID, r.Line, r.Restated))
	}
	for _, p := range s.Unreadable {
		parts = append(parts, fmt.Sprintf("unreadable %s@%d", p.Text, p.Line))
	}
	for _, p := range s.Undefined {
		parts = append(parts, fmt.Sprintf("undefined %s@%d", p.Text, p.Line))
	}
	return strings.Join(parts, ", ")
}

func TestDefinitions(t *testing.T) {
	const one = "AC-1@5=a; b"
	for name, c := range map[string]struct{ source, want string }{
		"spellings": {header + "| **AC1** | a |\n| ´ac-02´ | b |\n| ＡＣ－３ | c |\n| [AC 4](#x) | d |\n| <a id=x></a>AC\\-5 | e |\n| _AC‑6_ | f |\n",
			"AC-1@5=a, AC-2@6=b, AC-3@7=c, AC-4@8=d, AC-5@9=e, AC-6@10=f"},
		"blank line in a table":    {header + first + "\n| AC-2 | c | d | TestX |\n", one + ", AC-2@7=c; d"},
		"comment in a table":       {header + first + "<!-- more -->\n| AC-2 | c | d | TestX |\n", one + ", AC-2@7=c; d"},
		"indented row":             {header + first + "\n    | AC-2 | c | d |\n", one + ", AC-2@7=c; d"},
		"no outer pipes":           {section + "ID | When\n--- | ---\nAC-1 | a\n\nAC-2 | b\n", "AC-1@5=a, AC-2@7=b"},
		"short delimiter":          {section + "| # | When | Then |\n|---|---|\n| AC-1 | a | b |\n", one},
		"no header":                {section + "| AC-1 | a |\n|---|---|\n| AC-2 | b |\n", "AC-1@3=a, AC-2@5=b"},
		"surplus cell":             {header + "| AC-1 | a | b | | c |\n", "AC-1@5=a; b; c"},
		"pipe in code":             {header + "| AC-1 | ´a|b´ | c \\| d | TestX |\n", "AC-1@5=a|b; c | d"},
		"empty and grouping rows":  {header + "| | | | |\n| **Errors** | | | |\n" + first, "AC-1@7=a; b"},
		"continued row":            {header + first + "| | | and c | |\n", one + "; and c"},
		"rule below a table":       {header + first + "---\n", one},
		"full-width pipes":         {section + "｜#｜When｜\n｜－－｜－－｜\n｜AC-1｜a｜\n", "AC-1@5=a"},
		"id in the second column":  {section + "| No | ID | When |\n|-|-|-|\n| 1 | AC-1 | a |\n", "AC-1@5=a"},
		"header named AC-ID":       {section + "| AC-ID | When |\n|-|-|\n| AC-1 | a |\n", "AC-1@5=a"},
		"table in details":         {section + "<details>\n| AC-1 | a |\n</details>\n", "AC-1@4=a"},
		"HTML table":               {section + "<table>\n<tr><td>AC-1</td><td>a</td></tr>\n</table>\n", "AC-1@4=a"},
		"status column":            {section + "| # | When | Status |\n|-|-|-|\n| AC-1 | a | done |\n", "AC-1@5=a"},
		"table in another section": {header + first + "## Edge cases\n| # | When |\n|-|-|\n| AC-2 | c |\n", one + ", AC-2@9=c"},
		"items": {section + "- AC1: a\n- **AC-2:** b\n- [x] ✅ **AC-3**: c\n- [ ] AC-4：文字\n\n1. **AC-5：**文字\n2. AC-6 f\n   g\n   - h\n",
			"AC-1@3=a, AC-2@4=b, AC-3@5=c, AC-4@6=文字, AC-5@8=文字, AC-6@9=f g h"},
		"items with code ids":    {section + "- ´AC-1´: a\n- ´AC-2´ - b\n", "AC-1@3=a, AC-2@4=b"},
		"headings":               {section + "### AC-01: Pay\n\nIt pays.\n\n## AC-2 退款\n- x\n\n## Risks\ny\n", "AC-1@3=Pay It pays., AC-2@7=退款 x"},
		"bare lines":             {"## 9. 验收标准\nAC-1: a\nAC-2: b\n\n**AC-3** c\n", "AC-1@2=a, AC-2@3=b, AC-3@5=c"},
		"cross-reference":        {header + first + "| AC-2 | AC-1 holds | c | |\n", one + ", AC-2@6=AC-1 holds; c"},
		"prose":                  {header + first + "\nAC-1 comes first.\nAC-7 was dropped, as was other/AC-9.\n", one + ", undefined AC-7@8"},
		"notes in a list":        {header + first + "\n- AC-1 comes first\n- AC-1 and AC-2 differ\n", one + ", undefined AC-2@8"},
		"mention above":          {section + "- AC-1 is the main one\n\n| AC-1 | a | b |\n", one},
		"list in another place":  {header + first + "## Notes\n- AC-2: later\n", one + ", undefined AC-2@7"},
		"fence":                  {header + first + "´´´\n| AC-1 | x |\n| AC-2 | y |\n´´´\n", one + ", undefined AC-2@8"},
		"comment":                {header + first + "<!--\n| AC-2 | y |\n-->\nText <!-- old\n| AC-3 | z |\n--> ends\n", one},
		"comment across rows":    {header + "| AC-1 | a <!-- |\n| AC-2 | b --> |\n", "AC-1@5=a <!--, AC-2@6=b -->"},
		"quote":                  {header + first + "\n> AC-1: as agreed\n", one},
		"red test plan":          {header + first + "## Red Test Plan\n| Test | Expected Failure |\n|-|-|\n| AC-1 | x |\n| AC-2 | y |\n", one + ", undefined AC-2@10"},
		"mapping in the section": {header + first + "\n| AC | Test | Status |\n|-|-|-|\n| AC-1 | TestX | ok |\n| AC-1 | TestY | ok |\n", one},
		"later table":            {header + first + "## Rollout\n| AC | Wave |\n|-|-|\n| AC-1 | 1 |\n", one},
		"duplicate":              {header + first + "| AC-01 | c | d | |\n", one + ", repeat AC-1@6 restated=false"},
		"duplicate in a second table": {header + first + "### Failures\n| # | When |\n|-|-|\n| AC-1 | c |\n",
			one + ", repeat AC-1@9 restated=false"},
		"duplicate item":                      {section + "- AC-1 a\n- AC-1 b\n", "AC-1@3=a, repeat AC-1@4 restated=false"},
		"duplicate item, one without a colon": {section + "- AC-1: a\n- AC-1 b\n", "AC-1@3=a, repeat AC-1@4 restated=true"},
		"restated":                            {header + first + "### AC-1: details\n", one + ", repeat AC-1@6 restated=true"},
		"unreadable rows": {"## Context Basis\n" + strings.Replace(header, "\n\n", "\n", 1) + first + "| AC-1.2 | c |\n| AC-PAY-01 | c |\n| AC-1a | c |\n| AC-01-2 | c |\n| 2 | c |\n| AC-? | c |\n",
			one + ", unreadable AC-1.2@6, unreadable AC-PAY-01@7, unreadable AC-1a@8, unreadable AC-01-2@9, unreadable 2@10, unreadable AC-?@11"},
		"only longer ids":    {"## Context Basis\n## Acceptance Criteria\n" + "- AC-1.2: a\n- **AC-US1-01** b\n- AC-powered devices work\n### AC-PAY-01 标题\n", "AC-1.2@3=a, AC-US1-01@4=b, AC-PAY-01@6=标题"},
		"two ids in one row": {header + first + "| AC-2/3 | c |\n", one + ", unreadable AC-2/3@6, undefined AC-2@6, undefined AC-3@6"},
		"duplicate below a heading that sounds like a report": {header + first + "### Search results\n| # | When | Then | Test |\n|-|-|-|-|\n| AC-1 | c |\n",
			one + ", repeat AC-1@9 restated=false"},
		"duplicate in another section": {header + first + "## Edge cases\n| # | When | Then | Test |\n|-|-|-|-|\n| AC-1 | c |\n| AC-2 | d |\n",
			one + ", AC-2@10=d, repeat AC-1@9 restated=false"},
		"priorities":               {header + first + "\n| AC | Priority |\n|-|-|\n| AC-1 | high |\n", one + ", repeat AC-1@9 restated=true"},
		"numbered steps":           {header + first + "\n| Step | Action |\n|-|-|\n| 1 | x |\n", one},
		"row with no id":           {header + first + "| Refund | c | d | |\n", one + ", unreadable Refund@6"},
		"dotted id in a test plan": {header + first + "## Test Plan\n| AC | Test |\n|-|-|\n| AC-1.1 | TestX |\n", one},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, summary(parse(t, c.source))) })
	}
}

func TestFrontMatterIsNotYAML(t *testing.T) {
	s := parse(t, "\n---\nid: other\ntitle: Pay: {now\nlinks:\n  status: open\nStatus： \"Implemented\" # since May\nowner: ´@shop´\n---\n"+header+first)
	assert.Equal(t, "pay", s.ID)
	assert.Equal(t, Implemented, s.Status)
	assert.Equal(t, 7, s.StatusLine)
	assert.Equal(t, "@shop", s.Owner)
	assert.Equal(t, "Pay: {now", s.Fields["title"].Text)
	assert.Equal(t, "AC-1@14=a; b", summary(s))
}

func TestSectionsAreHeadingsOtherThanTheTitle(t *testing.T) {
	s := parse(t, "# Scope tokens\n\nIntent\n------\n\n´´´\n## Risk\n´´´\n## **2.** Context ##\n### AC-1: scope\n")
	assert.Equal(t, []Passage{{"Intent", 3}, {"2. Context", 9}}, s.Sections)
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		line   int
		cause  string
	}{
		"too large":                 {strings.Repeat("x", maxBytes+1), 0, "larger than"},
		"too many lines":            {strings.Repeat("\n", maxLines+1), 0, "lines"},
		"deep quotes":               {"a\n\n" + strings.Repeat(">", 100_000), 3, "nested"},
		"deep lists":                {strings.Repeat("- ", 100_000) + "x", 1, "nested"},
		"another encoding":          {"a\n\xd1\xe9\xca\xd5\n", 2, "UTF-8"},
		"the same with a BOM":       {"\ufeffa\n\xd1\xe9\xca\xd5\n", 2, "UTF-8"},
		"binary":                    {"a\x00b", 1, "UTF-8"},
		"open front matter":         {"---\nid: x\n", 1, "front matter"},
		"closed by a rule":          {"---\nid: x\n\n" + header + first + "\n---\n", 1, "front matter"},
		"open comment":              {header + first + "<!--\n| AC-2 | c |\n", 6, "comment"},
		"open fence over scenarios": {capability + "```\n#### Scenario: A\n", 4, "code block"},
		"long name":                 {"### Requirement: " + strings.Repeat("x", maxNameBytes), 1, "longer than 1024 bytes"},
		"open fence":                {header + first + "```\n| AC-2 | c |\n", 6, "code block"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("spec.md", []byte(c.source))
			var refusal *Error
			require.ErrorAs(t, err, &refusal)
			assert.Equal(t, c.line, refusal.Line)
			assert.ErrorContains(t, err, c.cause)
		})
	}
}

func TestMarks(t *testing.T) {
	soft, manual, retired := Marks{Soft: true}, Marks{Manual: true}, Marks{Deprecated: true}
	for row, want := range map[string]Criterion{
		"| AC-1 (soft) | a | b | |":                      {Marks: soft},
		"| **AC-1** ´[Soft]´ | a | b | |":                {Marks: soft},
		"| [soft] AC-1 | a | b | |":                      {Marks: soft},
		"| AC-1（软性） | a | b | |":                         {Marks: soft},
		"| AC-1 | 【回归】a | b | |":                         {Marks: Marks{Regression: true}},
		"| AC-1 | a | b [soft] | |":                      {Marks: soft},
		"| AC-1 | a | b | | soft |":                      {Marks: soft},
		"| AC-1 (soft, regression) | a | b | |":          {Marks: Marks{Soft: true, Regression: true}},
		"| AC-1 (deprecated: see (AC-1)) | a | b | |":    {Marks: retired, Reason: "see (AC-1)"},
		"| ~~AC-1~~ (已废弃：不再支持) | a | b | |":              {Marks: retired, Reason: "不再支持"},
		"| AC-1 | a | b | Deprecated: no carts |":        {Marks: retired, Reason: "no carts"},
		"| AC-1 (deprecated) | a | b | |":                {Marks: retired},
		"| AC-1 | a | b | manual |":                      {Marks: manual},
		"| AC-1 | a | b | Visual check of the banner |":  {Marks: manual},
		"| AC-1 | a | b | 人工检查 |":                        {Marks: manual},
		"| AC-1 | a | b | unit / manual |":               {},
		"| AC-1 | a | b | no manual step |":              {},
		"| AC-1 | a | b | regression |":                  {},
		"| AC-1 | a | b | manual, and ´TestPays´ |":      {TestNames: []string{"TestPays"}},
		"| AC-1 | a | b | TestManual_Refund |":           {TestNames: []string{"TestManual_Refund"}},
		"| AC-1 | a | b | \"manual refund is logged\" |": {TestNames: []string{"manual refund is logged"}},
		"| AC-1 <!-- (soft) --> | a | b | |":             {},
	} {
		want.ID, want.Line, want.Text = "AC-1", 5, "a; b"
		assert.Equal(t, []Criterion{want}, parse(t, header+row).Criteria, row)
	}
}

func TestOrdinaryWordsAreNotMarks(t *testing.T) {
	for _, row := range []string{
		"| AC-1 | a soft delete | a manual refund is made | |",
		"| AC-1 | the row is deleted (soft) | no regression | |",
		"| AC-1 | manual | deprecated | |",
		"| AC-1 (soft delete) | a | b | |",
		"| AC-1 (soft-delete) | a | b | |",
		"| AC-1 | ´[soft]´ is typed | modes[manual] is set | |",
		"| AC-1 | see the [manual](guide.md) | b | |",
		"| AC-1 | a | Deprecated: true is in the headers | |",
		"\n- AC-1: soft deletes are kept",
		"\n- AC-1: deprecated: true is returned",
	} {
		criteria := parse(t, header+row).Criteria
		require.Len(t, criteria, 1, row)
		assert.Zero(t, criteria[0].Marks, row)
	}
}

func TestReasonOutsideTheMark(t *testing.T) {
	s := parse(t, section+"| # | When | Notes |\n|-|-|-|\n| AC-1 (deprecated) | a | no carts |\n| AC-2 (deprecated) | Replaced by AC-1 | |\n")
	assert.Equal(t, "no carts", s.Criteria[0].Reason)
	assert.Equal(t, "Replaced by AC-1", s.Criteria[1].Reason)
}

func TestNamesOfTests(t *testing.T) {
	const row = header + "| AC-1 | ´TestGiven´ runs | test_then holds | "
	for source, want := range map[string][]string{
		row + "unit test |":                                     nil,
		row + "TestRedeemValid, TestRedeem/twice |":             {"TestRedeemValid", "TestRedeem/twice"},
		row + "tests/test_fee.py::test_free |":                  {"tests/test_fee.py::test_free"},
		row + "´TestA´<br>´test_b()´ |":                         {"TestA", "test_b"},
		row + "´it('付款（成功）')´ or “pays once” |":                 {"付款（成功）", "pays once"},
		row + "´go test -run TestPay´ |":                        {"go test -run TestPay", "TestPay"},
		section + "- AC-1: ´pay_now´ works. Test: ´TestPay´":    {"TestPay"},
		section + "### AC-1 Pay\n- **Verification:** ´TestPay´": {"TestPay"},
		row + "|\n## Test Plan\n| AC | Test | Expected Failure |\n|-|-|-|\n| AC-1 | TestA | ´ErrUsed´ |\n| AC-1, AC-2 | TestB | |": {"TestA", "TestB"},
		row + "|\n## Test Plan\n| Test | Covers |\n|-|-|\n| TestA | AC-1 |\n| TestB | other/AC-1 |":                                {"TestA"},
	} {
		assert.ElementsMatch(t, want, parse(t, source).Criteria[0].TestNames, source)
	}
}
