package speclint

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/spec"
)

const (
	soundSpecKit = `# Feature Specification: Pay
**Status**: Ready for review

### User Story 1 - Pay (Priority: P1)
**Acceptance Scenarios**:
1. **Given** a cart, **When** I pay, **Then** the card is charged

## Requirements
- **FR-001**: System MUST charge once
`
	soundKiro = `# Requirements Document
## Requirements
### Requirement 2
#### Acceptance Criteria
1. WHEN the card is declined, THE System SHALL keep the balance
`
	soundOpenSpec = `## ADDED Requirements
### Requirement: Pay
The shop SHALL charge once.
#### Scenario: Declined
- **WHEN** the card is declined
- **THEN** the cart is kept
`
	soundFreeForm = "---\nstatus: in review\n---\n## Acceptance Criteria\n- AC-2: it costs a cent\n- AC-7.1: it is kept\n"
	renaming      = "## RENAMED Requirements\n- FROM: `### Requirement: Buy`\n"
)

func dialectScenarios() map[string]scenario {
	strict := manifest.Specs{RequiredSections: generated, RiskCategories: with("privacy")}
	return map[string]scenario{
		"Spec Kit":  {source: soundSpecKit, rules: strict},
		"Kiro":      {source: soundKiro, rules: strict},
		"OpenSpec":  {source: soundOpenSpec, rules: strict},
		"free-form": {source: soundFreeForm, rules: strict},
		"prose":     {source: "# Pay\nIt pays.\n", want: with("fail no-criteria spec.md:1")},

		"story with no scenario": {source: soundSpecKit, added: "### User Story 2 - Refund\nLater.\n", want: with("fail no-scenario spec.md:10")},
		"old story with no scenario": {
			source: soundSpecKit, added: "### User Story 2\n", base: soundSpecKit + "### User Story 2\n", want: with("advice no-scenario spec.md:10"),
		},
		"deferred story":    {source: soundSpecKit, added: "### User Story 2 - Refund (deferred)\n"},
		"requirement twice": {source: soundKiro, added: "### Requirement 2\n1. THE System SHALL log\n", want: with("fail duplicate-id spec.md:6")},
		"Spec Kit template": {
			source: soundSpecKit, edits: with("a cart", "[initial state]", "I pay", "[action]", "the card is charged", "[expected outcome]"),
			want: with("fail unfilled spec.md:6"),
		},
		"Kiro template": {source: soundKiro, added: "2. WHEN [event] THEN [system] SHALL [response]\n", want: with("fail unfilled spec.md:6")},
		"OpenSpec template": {
			source: soundOpenSpec, edits: with("the card is declined", "<!-- condition -->", "the cart is kept", "<result>"), want: with("fail unfilled spec.md:4"),
		},

		"question":                 {source: soundSpecKit, added: "- **FR-002**: Keep for [NEEDS CLARIFICATION: how long?]\n", want: with("fail needs-clarification spec.md:10")},
		"question before any code": {source: soundSpecKit, notOwed: true, added: "- Keep it [NEEDS CLARIFICATION]\n", want: with("advice needs-clarification spec.md:10")},
		"checklist on questions":   {source: soundSpecKit, added: "- [x] No [NEEDS CLARIFICATION] markers remain\n- Use [NEEDS CLARIFICATION: specific question]\n"},

		"requirement with no scenario": {source: soundOpenSpec, added: "### Requirement: Refund\nIt SHALL.\n", want: with("fail no-scenario spec.md:7")},
		"scenario twice":               {source: soundOpenSpec, added: "#### Scenario: Declined\n- **THEN** it is logged\n", want: with("fail duplicate-id spec.md:7")},
		"name twice": {
			source: soundOpenSpec, added: "### Requirement: Pay\n#### Scenario: Paid\n- **THEN** it ships\n", want: with("fail duplicate-id spec.md:7"),
		},
		"empty scenario":   {source: soundOpenSpec, added: "#### Scenario: Paid\n", want: with("fail empty-criterion spec.md:7")},
		"stray scenario":   {source: soundOpenSpec, added: "## Notes\n#### Scenario: Paid\n", want: with("advice unjudged spec.md:8")},
		"only a renaming":  {source: renaming + "- TO: `### Requirement: Pay`\n"},
		"only a removal":   {source: "## REMOVED Requirements\n### Requirement: Buy\n**Reason**: unused\n"},
		"half a renaming":  {source: renaming, want: with("fail delta spec.md:2")},
		"kept and removed": {source: soundOpenSpec, added: "## REMOVED Requirements\n### Requirement: Pay\n", want: with("fail delta spec.md:8")},

		"open enum":      {source: soundKiro, added: "2. THE System SHALL take Visa, Amex, etc.\n", want: with("advice open-enum spec.md:6")},
		"non-ASCII enum": {added: "状态枚举：待支付、已支付\n", want: with("advice non-ascii-enum spec.md:22")},
		"vague":          {source: soundOpenSpec, edits: with("is kept", "is kept quickly"), want: with("advice vague spec.md:4")},
		"placeholder":    {source: soundFreeForm, added: "\nOwner: TBD\n", want: with("advice placeholder spec.md:8")},
	}
}

func TestPrismLintLeavesOtherDialectsAlone(t *testing.T) {
	assert.Equal(t, gate.NotApplicable("the change's specs are in other dialects than PrismSpec's"), scenario{source: soundKiro}.run(t, PrismGate))
}

func checkUndecidable(texts []spec.Passage) []evidence.Finding {
	return slices.Concat(openList.check(specPath, texts), foreignValues.check(specPath, texts), vagueWord.check(specPath, texts), leftOpen.check(specPath, texts))
}

func TestUndecidableWords(t *testing.T) {
	for words, want := range map[string]string{
		"takes PNG, JPEG, etc.":           openEnum.Code,
		"支持微信、支付宝等方式":                     openEnum.Code,
		"enum: [有效, 无效]":                  nonASCIIEnum.Code,
		"status ENUM('有效','无效')":          nonASCIIEnum.Code,
		"the page loads quickly":          vague.Code,
		"系统应尽快响应":                         vague.Code,
		"the limit is TBD":                placeholder.Code,
		"上限：待定":                           placeholder.Code,
		"reads /etc/hosts":                "",
		"创建、删除均幂等":                        "",
		"提交、审核后等待结果":                      "",
		"枚举：PAID（已支付）、OPEN（待支付）":          "",
		"取值：1-有效、2-无效":                    "",
		"loads quickly, within 200 ms":    "",
		`shows "Fast delivery"`:           "",
		"it fails fast on a fast-forward": "",
		"a task moves from TODO to DONE":  "",
		"the status is `TBD`":             "",
	} {
		var got string
		for _, f := range checkUndecidable([]spec.Passage{{Text: words, Line: 1}}) {
			got += f.Rule
		}
		assert.Equal(t, want, got, words)
	}
}

func TestAdviceOnWordingIsShort(t *testing.T) {
	texts := make([]spec.Passage, 10)
	for i := range texts {
		texts[i] = spec.Passage{Text: "it is fast", Line: i + 1}
	}
	findings := checkUndecidable(texts)
	require.Len(t, findings, maxDoubts)
	assert.Equal(t, `"is fast" gives no measure (and 7 more like it)`, findings[maxDoubts-1].Message)
}
