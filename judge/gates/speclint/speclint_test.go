package speclint

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/manifest"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

const (
	specPath = "specs/pay/spec.md"
	// sound has 21 lines, and its criteria are on lines 14 and 15.
	sound = `---
status: implemented
execution_mode: plan
approval: explicit
---
# Pay for a cart
## 1. User Intent
## Scope
## Context Basis
## Part III — Acceptance Criteria

| # | When | Then |
|---|---|---|
| AC-1 | a card is given | the cart is paid |
| AC-2 | it is declined | the cart is kept |

## Design Decisions
## Risks
## Execution Policy
## Verification Plan
Unit tests.
`
	soundPlan = "## Tasks\n- [ ] T1: Pay (AC-1)\n  - **Mode**: `plan`\n  - 范围：cart\n  - Verification: go test\n" +
		"  - Evidence:\n    - Brief: a\n    - Review package: b\n  - Done when: it pays\n"
)

var generated = []string{"技术目标", "设计范围", "上下文依据", "架构设计", "接口契约", "核心不变量", "关键设计决策", "验收标准", "风险", "验证计划"}

// scenario is a pull request whose spec is sound, with some text replaced or added.
type scenario struct {
	// source stands in for sound.
	source string
	// file stands in for specPath. Tip and others are YAML.
	file, tip string
	others    []string
	edits     []string
	added     string
	base      string
	rules     manifest.Specs
	args      []string
	// beside holds the other files of the spec's folder.
	beside  map[string]string
	notOwed bool
	// want lists each finding as "severity rule file:line".
	want []string
}

func (c scenario) run(t *testing.T, g gate.Gate) gate.Outcome {
	t.Helper()
	s := &change.Spec{ID: "pay", Path: cmp.Or(c.file, specPath), Owed: !c.notOwed}
	s.Head, s.Err = spec.Parse(s.Path, []byte(strings.NewReplacer(c.edits...).Replace(cmp.Or(c.source, sound))+c.added))
	if c.base != "" {
		var err error
		s.Base, err = spec.Parse(s.Path, []byte(c.base))
		require.NoError(t, err)
	}
	pass := &gate.Pass{
		Step: manifest.Step{Args: c.args}, Manifest: &manifest.Manifest{Specs: c.rules}, Change: &change.Change{Specs: []*change.Spec{s}},
	}
	c.addModules(t, pass.Change)
	if c.beside != nil {
		pass.Change.Head = commit(t, c.beside)
	}
	outcome, err := g.Run(t.Context(), pass)
	require.NoError(t, err)
	return outcome
}

func commit(t *testing.T, beside map[string]string) *workspace.Tree {
	t.Helper()
	dir := t.TempDir()
	folder := filepath.Join(dir, filepath.Dir(specPath))
	require.NoError(t, os.MkdirAll(folder, 0o755))
	for name, content := range beside {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=author -c user.email=author@example.com -c commit.gpgsign=false commit -q --allow-empty -m Plan"} {
		output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	local, err := workspace.OpenLocal(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, local.Close()) })
	head, err := local.Resolve(t.Context(), "HEAD")
	require.NoError(t, err)
	tree, err := local.Tree(t.Context(), head)
	require.NoError(t, err)
	return tree
}

// check also demands that the scenarios show every rule of the gate, and no other.
func check(t *testing.T, g gate.Gate, scenarios map[string]scenario) {
	var listed, expected []string
	for _, rule := range g.Rules {
		listed = append(listed, rule.Code)
	}
	for name, c := range scenarios {
		for _, want := range c.want {
			expected = append(expected, "spec-"+strings.Fields(want)[1])
		}
		t.Run(name, func(t *testing.T) {
			outcome := c.run(t, g)
			assert.True(t, outcome.Checked)
			var got []string
			for _, f := range outcome.Findings {
				got = append(got, fmt.Sprintf("%s %s %s", f.Severity, strings.TrimPrefix(f.Rule, "spec-"), strings.TrimPrefix(f.String(), "specs/pay/")))
				assert.NotContains(t, []string{f.Message, f.Expected, f.Seen, f.Next}, "")
			}
			assert.Equal(t, c.want, got)
		})
	}
	slices.Sort(expected)
	assert.ElementsMatch(t, listed, slices.Compact(expected))
}

func with(items ...string) []string { return items }

func TestSpecLint(t *testing.T) {
	const missing = "fail missing-section spec.md:1"
	noRisks, template := with("## Risks", "## Notes"), func(name string) []string { return with("approval: explicit", "template: "+name) }
	scenarios := dialectScenarios()
	maps.Copy(scenarios, yamlScenarios())
	maps.Copy(scenarios, map[string]scenario{
		"sound":      {},
		"unreadable": {added: "\xff", want: with("fail unreadable spec.md:22")},

		"Chinese headings":      {edits: with("1. User Intent", "一、技术目标", "## Scope", "## 2.设计范围", "Part III — Acceptance Criteria", "９．验收标准")},
		"section only in prose": {edits: with("## Scope", "Scope is small."), want: with(missing)},
		"section in the title":  {edits: with("## Scope", "## Telescope", "# Pay for", "# Scope of"), want: with(missing)},
		"non-goals":             {edits: with("1. User Intent", "Non-goals"), want: with(missing)},
		"generated list":        {rules: manifest.Specs{RequiredSections: generated}, want: with(missing, missing, missing)},
		"generated list, lite":  {edits: template("lite"), rules: manifest.Specs{RequiredSections: generated}},
		"generated list, tdd":   {edits: template("tdd"), rules: manifest.Specs{RequiredSections: generated}, want: with(missing)},
		"own list, lite":        {edits: template("lite"), rules: manifest.Specs{RequiredSections: with("Architecture")}, want: with(missing)},
		"own names": {
			added: "## Roll-out\n## Backout\n", rules: manifest.Specs{RequiredSections: with("roll-out", "Undo|Backout", "C++ (notes")}, want: with(missing),
		},

		"gap":             {edits: with("AC-2", "AC-5"), want: with("fail numbering spec.md:15")},
		"from zero":       {edits: with("AC-2", "AC-0"), want: with("fail numbering spec.md:15")},
		"from two":        {edits: with("AC-1", "AC-3"), want: with("fail numbering spec.md:15")},
		"out of order":    {edits: with("AC-1", "AC-2", "AC-2", "AC-1")},
		"mention":         {added: "Unlike AC-9.\n", want: with("advice undefined-id spec.md:22")},
		"duplicate":       {edits: with("AC-2", "AC-1"), want: with("fail duplicate-id spec.md:15")},
		"restated":        {edits: with("## Design", "- AC-1: with any card\n## Design"), want: with("advice duplicate-id spec.md:17")},
		"dotted id":       {edits: with("AC-2", "AC-1.2"), want: with("fail unreadable-id spec.md:15")},
		"no criteria":     {edits: with("AC-1", "x", "AC-2", "y"), want: with("fail no-criteria spec.md:10")},
		"empty criterion": {edits: with("it is declined", "", "the cart is kept", "TBD"), want: with("fail empty-criterion spec.md:15")},
		"no reason":       {edits: with("AC-2", "AC-2 (deprecated)"), want: with("fail deprecated-reason spec.md:15")},
		"retired":         {edits: with("AC-2 | it is declined | the cart is kept", "AC-2 (deprecated: no cards) | |")},

		"unknown status": {edits: with("implemented", "done"), want: with("fail unknown-status spec.md:2")},
		"scaffolded":     {edits: with("approval: explicit", "scaffolded: True"), want: with("fail unfilled spec.md:4")},
		"open field":     {edits: with("approval: explicit", "owner: {owner}"), want: with("fail unfilled spec.md:4")},
		"open cell":      {edits: with("it is declined", "{When}"), want: with("fail unfilled spec.md:15")},
		"open item":      {added: "- Reason: {填写原因}\n", want: with("fail unfilled spec.md:22")},
		"honest braces": {
			edits: with("it is declined", "GET /carts/{id}", "the cart is kept", "{id, total}", "a card is given", "{id}", "the cart is paid", `{"状态": 1}`),
			added: "\n`{some words here}`\n\n返回 {订单号} 即可\n\n- Body: {订单号, 金额}\n```\n{When}\n```\n",
		},

		"JSON":         {added: "```json\n{\"url\": \"https://example.com\"}\n[]\n```\n```jsonc\n// fine\n```\n"},
		"JSON comment": {added: "```JSON\n{\n  // why\n}\n```\n", want: with("fail json-comment spec.md:24")},
		"invalid JSON": {added: "```json\n{}\n{\n  \"a\": ...\n}\n```\n", want: with("advice json-invalid spec.md:25")},

		"money":              {edits: noRisks, added: "The card is charged.\n", want: with("fail money-risk spec.md:22")},
		"money and risks":    {added: "The card is charged.\n"},
		"not money":          {edits: noRisks, added: "A fundamental load balancer serves static assets and `cost`.\n"},
		"risk category":      {added: "Data-loss cannot occur.\n", rules: manifest.Specs{RiskCategories: with("data loss")}},
		"category commented": {added: "<!-- privacy -->\n", rules: manifest.Specs{RiskCategories: with("privacy")}, want: with("fail risk-category spec.md:18")},

		"old fault of form": {
			edits: with("## Scope", "## Other", "AC-2", "AC-3"), base: strings.Replace(sound, "## Scope", "", 1),
			want: with("fail numbering spec.md:15", "advice missing-section spec.md:1"),
		},
		"early draft": {notOwed: true, edits: with("implemented", "clarifying", "## Scope", ""), want: with("advice missing-section spec.md:1")},
		"early draft with code": {
			edits: with("implemented", "clarifying", "## Scope", ""), base: strings.NewReplacer("implemented", "clarifying", "## Scope", "").Replace(sound),
			want: with(missing),
		},
		"old duplicate": {edits: with("AC-2", "AC-1"), base: strings.Replace(sound, "AC-2", "AC-1", 1), want: with("fail duplicate-id spec.md:15")},
	})
	check(t, Gate, scenarios)
}

func TestPrismLint(t *testing.T) {
	specOnly, planOnly := with("specs/pay", "spec"), with("plan")
	none := map[string]string{}
	check(t, PrismGate, map[string]scenario{
		"sound":       {beside: map[string]string{"plan.md": soundPlan, "verify.md": "```\ngo test ./...\n```\n"}},
		"scaffolded":  {args: specOnly, edits: with("status: implemented", "scaffolded: true"), want: with("fail unfilled spec.md:2")},
		"no criteria": {args: specOnly, edits: with("AC-1", "x", "AC-2", "y"), want: with("fail no-criteria spec.md:10")},
		"no scope":    {args: specOnly, edits: with("## Scope", ""), want: with("fail missing-section spec.md:1")},
		"service":     {args: specOnly, edits: with("## Scope", "", "status: implemented", "template: service")},
		"open choices": {
			args: specOnly, edits: with(": plan", ": auto", "explicit", "explicit | inferred"), added: "- Mode: `plan` / `tdd`\n",
			want: with("fail execution-mode spec.md:3", "fail approval spec.md:4"),
		},
		"choices in the body": {args: specOnly, edits: with(": plan", ":", "explicit", ""), added: "- 执行模式：`tdd`\n\n| 状态 | inferred |\n"},
		"clarifying":          {args: specOnly, notOwed: true, edits: with("implemented", "clarifying", ": plan", ": TBD"), want: with("advice execution-mode spec.md:3")},

		"no files": {beside: none, want: with("fail plan-missing spec.md:2", "fail evidence-missing spec.md:2")},
		"spec before its code": {
			beside: none, notOwed: true, edits: with("implemented", "drafted"), want: with("advice plan-missing spec.md:2", "advice evidence-missing spec.md:2"),
		},
		"planned without a plan": {args: planOnly, beside: none, notOwed: true, edits: with("implemented", "planned"), want: with("fail plan-missing spec.md:2")},
		"label missing": {
			args: planOnly, beside: map[string]string{"plan.md": strings.Replace(soundPlan, "Brief", "Note", 1)}, want: with("fail plan-incomplete plan.md:1"),
		},
		"tdd without a red task": {
			args: planOnly, edits: with(": plan", ": tdd"), beside: map[string]string{"plan.md": soundPlan}, want: with("fail plan-incomplete plan.md:1"),
		},
		"tdd":             {args: planOnly, edits: with(": plan", ": tdd"), beside: map[string]string{"plan.md": soundPlan + "- [ ] RED-1: Fails\n"}},
		"unreadable plan": {args: planOnly, beside: map[string]string{"plan.md": "a\n\xff"}, want: with("fail unreadable plan.md:2")},
		"empty evidence":  {args: with("evidence"), beside: map[string]string{"verify.md": "Looks good.\n"}, want: with("fail evidence-missing verify.md:1")},
	})
}

func TestNothingToCheckIsNotAPass(t *testing.T) {
	for _, g := range []gate.Gate{Gate, PrismGate} {
		outcome, err := g.Run(t.Context(), &gate.Pass{Change: &change.Change{}})
		require.NoError(t, err)
		assert.Equal(t, gate.NotApplicable("the change has no spec"), outcome)
		assert.False(t, scenario{edits: with("implemented", "deprecated")}.run(t, g).Checked)
	}
	assert.False(t, scenario{args: with("skillpack")}.run(t, PrismGate).Checked)
}

func TestManyFindingsAreCounted(t *testing.T) {
	findings := scenario{edits: with("| AC-2 |", strings.Repeat("| AC-1 | a | b |\n", 100)+"| AC-2 |")}.run(t, Gate).Findings
	require.Len(t, findings, maxPerRule)
	assert.Equal(t, "AC-1 is defined twice (and 80 more like it)", findings[maxPerRule-1].Message)
	assert.Equal(t, evidence.Failure, findings[maxPerRule-1].Severity)
}
