package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parseAt lets a test write a backtick as ´.
func parseAt(t *testing.T, file, source string) *Spec {
	t.Helper()
	s, err := Parse(file, []byte(strings.ReplaceAll(source, "´", "`")))
	require.NoError(t, err)
	return s
}

// reading lists a spec's dialect, its criteria, and what lint would ask about.
func reading(s *Spec) string {
	parts := []string{string(s.Dialect)}
	for _, c := range s.Criteria {
		parts = append(parts, c.ID+"="+c.Text)
	}
	for _, g := range s.Groups {
		if g.Size == 0 {
			parts = append(parts, "empty "+g.Text)
		}
	}
	for _, r := range s.Repeats {
		parts = append(parts, "repeat "+r.ID)
	}
	for _, p := range s.Unjudged {
		parts = append(parts, fmt.Sprint("unjudged@", p.Line))
	}
	return strings.Join(parts, " | ")
}

func checkReadings(t *testing.T, file string, cases map[string][2]string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c[1], reading(parseAt(t, file, c[0]))) })
	}
}

const (
	story       = "### User Story 2 - Pay (Priority: P1)\n\n**Independent Test**: pay\n\n**Acceptance Scenarios**:\n\n"
	requirement = "### Requirement 3\n\n**User Story:** As a buyer\n\n#### Acceptance Criteria\n\n"
	capability  = "## Requirements\n### Requirement: Pay\nThe shop SHALL charge.\n"
)

func TestSpecKit(t *testing.T) {
	checkReadings(t, "specs/001-pay/spec.md", map[string][2]string{
		"stories": {story + "1. **Given** a,\n   **Then** b\n   1. c\n2. d\n\n---\n### User Story 3 — Refund\n**Acceptance Scenarios:**\n1. e\n" +
			"### Edge Cases\n1. f\n## Requirements\n- **FR-001**: g\n- **SC-001**: h\n", "spec-kit | US2/AC1=Given a, Then b c | US2/AC2=d | US3/AC1=e"},
		"older template": {"## Execution Flow\n1. Parse\n## User Scenarios\n### Primary User Story\nx\n### Acceptance Scenarios\n1. a\n2. b\n### Edge Cases\n- c\n",
			"spec-kit | US1/AC1=a | US1/AC2=b"},
		"scenario headings":   {"## User Scenarios\n### Scenario 1: Pay\n**Given** a\n**Then** b\n### Scenario 2: Refund\nc\n## Scope\nd", "spec-kit | US1/AC1=Pay Given a Then b | US1/AC2=Refund c"},
		"simplified Chinese":  {"### 用户故事 1 — 付款（优先级：P1）\n**验收场景**：\n1. 甲\n### 用户故事二：退款\n**验收场景：**\n1、乙\n2、丙\n", "spec-kit | US1/AC1=甲 | US2/AC1=乙 | US2/AC2=丙"},
		"traditional Chinese": {"### 使用者故事 1 - 付款\n**驗收情境**：\n1. **當** 甲 **則** 乙\n", "spec-kit | US1/AC1=當 甲 則 乙"},
		"unknown language":    {"### Käyttäjätarina 4 - Maksu (Prioriteetti: P1)\n**Hyväksymisskenaariot**:\n1. a\n", "spec-kit | US4/AC1=a"},
		"unnumbered stories":  {"### 用户故事：甲（优先级：P0）\n**验收场景**：\n1. a\n### 用户故事：乙（优先级：P1）\n**验收场景**：\n1. b\n", "spec-kit | US1/AC1=a | US2/AC1=b"},
		"no label":            {"### User Story 1\n1. open the page\n\nSo:\n\n1. Given a, then b\n", "spec-kit | US1/AC1=Given a, then b"},
		"steps as bullets":    {story + "- Given a\n- When b\n- Then c\n- Given d\n- Then e\n", "spec-kit | US2/AC1=Given a When b Then c | US2/AC2=Given d Then e"},
		"table":               {story + "| # | Given | Then |\n|-|-|-|\n| 1 | a | b |\n| 2 | c | d |\n", "spec-kit | US2/AC1=a; b | US2/AC2=c; d"},
		"divided list":        {story + "1. a\n\n**Errors**\n\n2. b\n\n**Notes**:\n1. c, then d\n", "spec-kit | US2/AC1=a | US2/AC2=b"},
		"labels that restart": {story + "1. **AC1**: a\n### User Story 3\n**Acceptance Scenarios**:\n1. **AC1**: b\n", "spec-kit | US2/AC1=a | US3/AC1=b"},
		"ids of its own":      {story + "1. **AC-2.1**: a\n2. **AC-2.1**: b\n", "free-form | AC-2.1=a | repeat AC-2.1"},
		"a few other ids":     {story + "1. a\n2. b\n## Acceptance Criteria\n- AC-1: c\n", "spec-kit | US2/AC1=a | US2/AC2=b | unjudged@10"},
		"mostly other ids":    {story + "1. a\n## Acceptance Criteria\n- AC-1: b\n- AC-2: c\n", "free-form | AC-1=b | AC-2=c | unjudged@7"},
		"ids above bullets":   {"## Story 1\n### Acceptance Criteria\n#### AC-1.1: a\n- b\n- c\n", "free-form | AC-1.1=a b c"},
		"empty story":         {story + "1. a\n### User Story 3\n### Notes on\n### User Story 2 in tests\n", "spec-kit | US2/AC1=a | empty US3"},
		"hidden":              {story + "1. a\n\n<!--\n2. b\n-->\n> 3. c\n", "spec-kit | US2/AC1=a"},
	})
}

func TestKiro(t *testing.T) {
	checkReadings(t, ".kiro/specs/pay/requirements.md", map[string][2]string{
		"requirements":     {"## Glossary\n1. x\n" + requirement + "1. a\n2. b\n### Requirement 10: Pay\n#### Acceptance Criteria\n1. c\n", "kiro | 3.1=a | 3.2=b | 10.1=c"},
		"all ones":         {requirement + "1. a\n1. b\n", "kiro | 3.1=a | 3.2=b"},
		"a gap stays":      {requirement + "1. a\n4. b\n", "kiro | 3.1=a | 3.4=b"},
		"lettered":         {requirement + "1. a\n1a. b\n2. c\n", "kiro | 3.1=a | 3.1a=b | 3.2=c"},
		"written in full":  {requirement + "3.1 a\n3.2. b\n\n**3.10** c\n", "kiro | 3.1=a | 3.2=b | 3.10=c"},
		"loose sub-items":  {requirement + "1. it SHALL show:\n- a\n- b\n2. c\n", "kiro | 3.1=it SHALL show: a b | 3.2=c"},
		"notes":            {requirement + "1. a\n#### Technical Notes\n1. it SHALL use x\n", "kiro | 3.1=a"},
		"code":             {requirement + "1. it SHALL send:\n   ´´´\n   {}\n   ´´´\n", "kiro | 3.1=it SHALL send: {}"},
		"other spaces":     {requirement + "1. a\n2.\u3000b\n###\u00a0Requirement\u00a04\n####验收标准\n1. c\n", "kiro | 3.1=a | 3.2=b | 4.1=c"},
		"Chinese":          {"### 需求 3：付款\n**用户故事：** 甲\n#### 验收标准\n1. 乙\n", "kiro | 3.1=乙"},
		"Japanese":         {"### 要件1\n#### 受け入れ基準\n1. a\n### 要件2\n#### 受入基準\n1. b\n", "kiro | 1.1=a | 2.1=b"},
		"Spanish":          {"### Requisito 3: Pagar\n#### Criterios de Aceptación\n1. a\n", "kiro | 3.1=a"},
		"unknown language": {"### Vaatimus 1\n#### Hyväksymiskriteerit\n1. a\n### Vaatimus 2\n#### Hyväksymiskriteerit\n1. b\n", "kiro | 1.1=a | 2.1=b"},
		"bare numbers":     {"### 1. Pay\n#### Acceptance Criteria\n1. a\n### 2. Terms\n1. b\n", "kiro | 1.1=a"},
		"a number twice":   {requirement + "1. a\n" + requirement + "1. b\n", "kiro | 3.1=a | 3b.1=b"},
		"non-functional":   {requirement + "1. a\n### NFR-3\n**Acceptance Criteria:**\n1. b\n", "kiro | 3.1=a | NFR-3.1=b"},
	})
}

func TestBugfixLeavesOutTheDefect(t *testing.T) {
	s := parseAt(t, ".kiro/specs/crash/bugfix.md", "### Current Behavior (Defect)\n1.1 it crashes\n### Expected Behavior (Correct)\n2.1 a\n2.2 b\n\n**Minor**\n\n2.3 c\n"+
		"### Unchanged Behavior (Regression Prevention)\n3.1 d\n")
	assert.Equal(t, "kiro | 2.1=a | 2.2=b | 2.3=c | 3.1=d", reading(s))
	assert.Zero(t, s.Criteria[2].Marks)
	assert.Equal(t, Marks{Regression: true}, s.Criteria[3].Marks)
}

func TestOpenSpec(t *testing.T) {
	checkReadings(t, "openspec/specs/pay/spec.md", map[string][2]string{
		"scenarios":         {capability + "#### Scenario: A/B  test\n- **WHEN** a\n- **THEN** b\n#### Edge\nc\n##### More\nd\n## Notes\n#### e\n", "openspec | Pay / A/B test=WHEN a THEN b | Pay / Edge=c More d"},
		"Chinese":           {"## 新增需求\n### 需求：付款\n#### 场景：卡被拒（余额不足）\n- 甲\n", "openspec | 付款 / 卡被拒（余额不足）=甲"},
		"fenced example":    {capability + "#### Scenario: A\n´´´\n#### Scenario: B\n´´´\n", "openspec | Pay / A=#### Scenario: B"},
		"bold scenarios":    {capability + "\n**Scenario: A**\n- a\n\n**Scenario: B**\n- b\n", "openspec | Pay / A=a | Pay / B=b"},
		"listed scenario":   {capability + "- **Scenario**: A\n", "openspec | empty Pay | unjudged@4"},
		"repeated name":     {capability + "#### Scenario: A\na\n#### Scenario: A\nb\n", "openspec | Pay / A=a | repeat Pay / A"},
		"ids in a scenario": {capability + "#### Scenario: A\n- AC-1: a\n- AC-2: b\n", "openspec | Pay / A=AC-1: a AC-2: b"},
		"deeper headings":   {"### ADDED Requirements\n#### Requirement: A\n##### Scenario: a\nx\n### REMOVED Requirements\n#### Requirement: B\n##### Scenario: b\n", "openspec | A / a=x"},
	})
}

func TestDelta(t *testing.T) {
	s := parseAt(t, "spec.md", "## REMOVED Requirements\n### Requirement: Old\n**Reason**: unused\n#### Scenario: Gone\n"+
		"## RENAMED Requirements\n- FROM: ´### Requirement: Buy´\n- TO: ´### Requirement: Pay´\n- TO: ´### Requirement: Lost´\n"+
		"## MODIFIED Requirements\n### Requirement: Pay\n#### Scenario: Declined\nkept\n")
	assert.Equal(t, &Delta{
		Modified: []Passage{{"Pay", 10}}, Removed: []Removal{{Passage{"Old", 2}, "unused"}},
		Renamed: []Renaming{{"Buy", "Pay", 6}}, Unpaired: []Passage{{"TO: ### Requirement: Lost", 8}},
	}, s.Delta)
	assert.Equal(t, []Criterion{{ID: "Pay / Declined", Group: "Pay", Name: "Declined", Text: "kept", Line: 11}}, s.Criteria)
	assert.Nil(t, parseAt(t, "spec.md", capability+"#### Scenario: A\n").Delta)
}

func TestFreeForm(t *testing.T) {
	checkReadings(t, "docs/pay.md", map[string][2]string{
		"forms": {section + "- ✅ **AC-1.2**: a\n- [ ] ac-pay-01：b\n\n2. **AC-US1-01** c\n\n**AC-01-2** (auth)\nd\n\n| # | Then |\n|-|-|\n| AC3.1 | e |\n### AC-04 f\ng\n",
			"free-form | AC-1.2=a | AC-PAY-01=b | AC-US1-01=c | AC-01-2=(auth) d | AC-3.1=e | AC-4=f g"},
		"by the title":                  {"# 验收标准\n## 测试\n- AC-1 a\n", "free-form | AC-1=a"},
		"under a label":                 {"## Pay\n**Acceptance Criteria:**\n- AC-1 a\n", "free-form | AC-1=a"},
		"no section":                    {"## Pay\n- AC-1: a\n- AC-7 comes later\n## Order status\n- AC-2: b\n", "free-form | AC-1=a | AC-2=b"},
		"headings that sound like work": {"## Task creation\n- AC-1: a\n## Validation\n- AC-2: b\n## Review\n- AC-1: met\n", "free-form | AC-1=a | AC-2=b"},
		"beside a section":              {section + "- AC-1: a\n## Sessions\n**AC-2** b\n## Notes\n- AC-3: later\n", "free-form | AC-1=a | AC-2=b"},
		"grouping heading":              {section + "## AC-01 — Login\n- AC-01-1: a\n## AC-02 — Logout\nb\n", "free-form | AC-01-1=a | AC-2=Logout b"},
		"in code blocks":                {section + "## AC-01 — Login\n´´´\nAC-01-1: GIVEN a\n  THEN b\n\nAC-01-2: c\n´´´\n", "free-form | AC-01-1=GIVEN a THEN b | AC-01-2=c"},
		"code beside them":              {section + "- AC-1: a\n## Log\n´´´\nAC-2: b\n´´´\n", "free-form | AC-1=a"},
		"titled line":                   {section + "AC 1.1: Speed\n\nDat fiind a\n\nAC 1.2: It is kept.\n\nSee the notes.\n", "free-form | AC-1.1=Speed Dat fiind a | AC-1.2=It is kept."},
		"summary first":                 {section + "| ID | Title |\n|-|-|\n| AC-1.1 | Pay |\n### AC-1.1: In full\na\n", "free-form | AC-1.1=Pay In full a"},
		"later mentions": {section + "- AC-1.1: a\n\nAC-1.1 through AC-1.4 matter.\n## Status\n| AC | Result |\n|-|-|\n| AC-1.1 | ok |\n## Change log\n- AC-1.9: dropped\n",
			"free-form | AC-1.1=a"},
		"checks of a list with no ids": {section + "1. a\n## QA Results\n**Acceptance Criteria:**\n- AC1: met\n", "free-form"},
		"mapping alone":                {"## 6. 验收标准映射\n| AC | 内容 |\n|-|-|\n| AC-1 | a |\n", "free-form"},
	})
}

func TestGuidesDefineNothing(t *testing.T) {
	for _, source := range []string{
		"# Guide\n´´´markdown\n" + story + "1. a\n" + capability + "#### Scenario: A\n" + section + "- AC-1: a\n´´´\n",
		"# Writing acceptance criteria\n## Example\n- AC-1: a\n",
		"# Writing acceptance criteria\nNumber them like this:\n´´´\nAC-1: Given a\n´´´\n",
		"# Guide\n## Specs\nFor example:\n" + requirement + "1. a\n",
		"# 指南\n## 示例\n### Requirement: Pay\n#### Scenario: A\na\n",
		"# Guide\n> ### Requirement: Pay\n> #### Scenario: A\n\nCite AC-1, or US1/AC2.\n",
		"# Tool\n## Requirements\n1. Go\n## 1. Install\n1. Run it\n",
		"## Current behavior\n1. a\n## Expected behavior\n1. b\n",
		"---\n\n# A rule above the title\n\n## Usage\n",
	} {
		assert.Empty(t, parseAt(t, "README.md", source).Criteria, source)
	}
}

func TestWhatIsLattice(t *testing.T) {
	const plain, dotted = section + "- AC-1: a\n", section + "- AC-1.1: a\n"
	for _, c := range []struct {
		file, source string
		want         Dialect
	}{
		{"lattice/specs/pay/spec.md", plain, Lattice},
		{"shop/lattice/specs/pay/spec.md", "# Nothing yet\n", Lattice},
		{"docs/pay.md", "---\nexecution_mode: tdd\n---\n" + plain + "- AC-1.1: b\n", Lattice},
		{"docs/pay.md", "---\nexecution_mode: tdd\n---\n" + dotted, FreeForm},
		{"docs/pay.md", "## 3. 上下文依据\n" + plain, Lattice},
		{"docs/pay.md", "---\nstatus: implemented\ntemplate: page\n---\n" + plain, FreeForm},
		{"lattice/specs/pay/spec.md", dotted, FreeForm},
		{"requirements.md", "### Vaatimus 1\n**Tarina:** a\n#### Kriteerit\n1. b\n", Kiro},
		{"requirements.md", "### 1. Install\n**Note:** a\n#### Steps\n1. b\n", FreeForm},
		{"specs/pay/tasks.md", "## User Story 1\n- [ ] T1\n", FreeForm},
		{"specs/pay/spec.md", "## User Story 1\n", SpecKit},
		{"lattice/specs/pay/spec.md", story + "1. a\n", SpecKit},
		{"openspec/specs/pay/spec.md", requirement + "1. a\n", Kiro},
		{".kiro/specs/pay/requirements.md", capability + "#### Scenario: A\n", OpenSpec},
	} {
		assert.Equal(t, c.want, parseAt(t, c.file, c.source).Dialect, c)
	}
}

func TestMarksClaimsAndTestsInEveryDialect(t *testing.T) {
	for _, layout := range []string{story + "1. %s", requirement + "1. %s", section + "- AC-1.2 %s", capability + "#### Scenario: A\n- %s"} {
		for written, want := range map[string]Criterion{
			"it pays [soft]":                      {Marks: Marks{Soft: true}},
			"[deprecated: no cards] it pays":      {Marks: Marks{Deprecated: true}, Reason: "no cards"},
			"【回归】it pays":                         {Marks: Marks{Regression: true}},
			"it pays\n   - Verification: manual":  {Marks: Marks{Manual: true}},
			"it pays\n   - Test: ´TestPays´":      {TestNames: []string{"TestPays"}},
			"[x] it pays":                         {},
			"✅ it pays (done)":                    {},
			"it pays — ✅ PASS\n   - Status: done": {},
			"it\n   - [x] pays":                   {},
			"it pays\n## Tests\n| ID | Test |\n|-|-|\n| US2/AC1, 3.1, AC-1.2, Pay / A | TestPays |": {TestNames: []string{"TestPays"}},
		} {
			criteria := parseAt(t, "spec.md", fmt.Sprintf(layout, written)).Criteria
			require.Len(t, criteria, 1, layout+written)
			got := criteria[0]
			want.ID, want.Group, want.Name, want.Line, want.Text = got.ID, got.Group, got.Name, got.Line, "it pays"
			assert.Equal(t, want, got, layout+written)
		}
	}
}

func TestMarksOfAHeading(t *testing.T) {
	s := parseAt(t, "spec.md", "### Requirement: Pay [regression]\n#### Scenario: A (soft)\n#### Scenario: Old flag (deprecated)\n")
	assert.Equal(t, []Criterion{
		{ID: "Pay / A", Group: "Pay", Name: "A", Line: 2, Marks: Marks{Soft: true, Regression: true}},
		{ID: "Pay / Old flag (deprecated)", Group: "Pay", Name: "Old flag (deprecated)", Line: 3, Marks: Marks{Regression: true}},
	}, s.Criteria)
}

func TestVerifyMayOpenTheCriterion(t *testing.T) {
	assert.Equal(t, "free-form | AC-1=pay 验证：返回 200", reading(parseAt(t, "pay.md", section+"- AC-1: pay\n  - 验证：返回 200\n")))
}

func TestStatedStatus(t *testing.T) {
	for written, want := range map[string]Status{
		"**Status**: Draft": Drafted, "**Status**: Complete": Drafted, "**Status**: Partly implemented": Drafted,
		"**Status**: Implemented except US3": Drafted, "**Status:** ✅ Implemented (2026-01-02)": Implemented, "**状态**：已实现": Implemented,
		"**Status**: Superseded by 004": Deprecated, "---\nstatus: verified\n---": Verified, "## Story\n**Status**: Implemented": "",
	} {
		assert.Equal(t, want, parseAt(t, "spec.md", written+"\n"+story+"1. a\n").Status, written)
	}
}

func TestAResultColumnIsPartOfTheCriterionUnlessItIsAStatus(t *testing.T) {
	s := parseAt(t, "docs/pay.md", section+"| ID | Condition | Result |\n|-|-|-|\n| AC-1 | Late | 20 cents |\n| AC-2 | Early | ✅ Passed |\n\n"+
		"| 编号 | 条件 | 结果 |\n|-|-|-|\n| AC-3 | 逾期 | 收取 20 分 |\n| AC-4 | 按时 | 通过 |\n")
	var texts []string
	for _, c := range s.Criteria {
		texts = append(texts, c.Text)
	}
	assert.Equal(t, []string{"Late; 20 cents", "Early", "逾期; 收取 20 分", "按时"}, texts)
}
