package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/plan"
	"lattice/judge/spec"
)

const fareSpec = `---
id: fares
owner: author
status: planned
created_at: 2026-03-01T09:00:00Z
updated_at: 2026-03-01T09:00:00Z
execution_mode: plan
mode_source: project-default
approval: inferred
---

# Fares

## Acceptance Criteria

| # | When | Then |
|---|---|---|
| AC-1 | a child rides | the fare is halved |
| AC-2 | a ride is at night | 2 is added |
`

const farePlan = `# Plan

## Source

spec.md

## Global Constraints

Fares are whole numbers.

## Tasks

- [x] T1: Halve a child's fare
  - Criteria: AC-1
  - Mode: plan
  - Scope: the discount; AC-2 is left to T2
  - Files: fare.py
  - Verification: pytest
  - Done when:
    - [ ] the test passes
- [ ] T2: Add the night charge (AC-2)
  - Mode: plan
  - Scope: the charge
  - Files: fare.py
  - Verification:
    ~~~sh
    pytest -k night
    ~~~
  - Done when: the test passes
`

func readSpec(t *testing.T, file, text string) *spec.Spec {
	t.Helper()
	s, err := spec.Parse(file, []byte(text))
	require.NoError(t, err)
	return s
}

func outline(p *plan.Plan, s *spec.Spec) (lines []string) {
	cites := p.Cites(s)
	for _, t := range p.Tasks {
		lines = append(lines, fmt.Sprint(t.ID, " ", t.Done, " ", cites.Of(t)))
	}
	return lines
}

func TestParseReadsTasksAndFields(t *testing.T) {
	p := plan.Parse([]byte(farePlan))
	require.Len(t, p.Tasks, 2)
	first, second := p.Tasks[0], p.Tasks[1]
	assert.Equal(t, "Halve a child's fare", first.Title)
	assert.Equal(t, []int{13, 20}, []int{first.Line, first.End})
	assert.Equal(t, []string{"AC-1"}, first.Criteria)
	assert.Equal(t, plan.PlanMode, first.Mode)
	assert.Equal(t, "[ ] the test passes", first.Fields[plan.DoneWhen].Text)
	assert.Equal(t, []string{"AC-2"}, second.Criteria)
	assert.Equal(t, "`pytest -k night`", second.Fields[plan.Verification].Text)
	assert.Equal(t, "Fares are whole numbers.", p.Section(plan.ConstraintsSection))
}

func TestSavedFormsReadAndTickAlike(t *testing.T) {
	s := readSpec(t, "specs/fares/spec.md", fareSpec)
	for name, text := range map[string]string{
		"clean":      farePlan,
		"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(farePlan, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(farePlan, "\n", "\r"),
		"full width": strings.NewReplacer(": ", "：", "[ ]", "［　］", "[x]", "【X】").Replace(farePlan),
		"bold":       strings.NewReplacer("T1:", "**T1**:", "Mode:", "**MODE:**", "- ", "* ").Replace(farePlan),
		"Chinese": strings.NewReplacer("Source", "1. 来源", "Global Constraints", "2、全局约束", "Tasks", "任务拆解", "Criteria", "覆盖验收", "Mode", "模式",
			"Scope", "范围", "Files", "涉及文件", "Verification", "验证方式", "Done when", "完成条件").Replace(farePlan),
		"decoys": strings.Replace(farePlan, "spec.md", "```\n- [ ] T2: code\n```\n\n<!--\n- [x] T8: comment\n-->\n\n> - [x] T9: quoted\n\n- [ ] ask the team", 1),
	} {
		t.Run(name, func(t *testing.T) {
			p := plan.Parse([]byte(text))
			assert.Equal(t, []string{"T1 true [AC-1]", "T2 false [AC-2]"}, outline(p, s))
			assert.Empty(t, plan.Lint(p, s))
			ticked, err := plan.Tick([]byte(text), "t2")
			require.NoError(t, err)
			assert.Empty(t, plan.Parse(ticked).Open())
			assert.Equal(t, strings.NewReplacer("[ ] T2: Add", "[x] T2: Add", "［　］ T2", "［x］ T2").Replace(text), string(ticked))
		})
	}
}

func TestOtherToolsTaskLists(t *testing.T) {
	for name, c := range map[string]struct {
		file, spec, tasks string
		want, claimed     []string
	}{
		"Kiro": {
			".kiro/specs/fares/requirements.md",
			"# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN a child rides THEN the system SHALL halve the fare\n2. WHEN it is night THEN the system SHALL add 2\n",
			"- [-] 1. Fares\n  - [x] 1.1 Halve\n    - use version 1.2\n    - _Requirements: 1.1, 1.2_\n  - [ ] 1.2 Night\n    - _Requirements: 1.2_\n  - [ ]* 1.3 More tests\n    - **Validates: Requirements 1.1**\n",
			[]string{"1 false [1.1 1.2]", "1.1 true [1.1 1.2]", "1.2 false [1.2]", "1.3 false [1.1]"}, []string{"1.1"},
		},
		"Spec Kit": {
			"specs/001-fares/spec.md",
			"# Feature Specification: Fares\n\n### User Story 1 - Children (Priority: P1)\n\n**Acceptance Scenarios**:\n\n1. **Given** a child, **When** riding, **Then** half\n2. **Given** a baby, **When** riding, **Then** free\n\n### User Story 2 - Night (Priority: P2)\n\n**Acceptance Scenarios**:\n\n1. **Given** night, **When** riding, **Then** more\n",
			"## Phase 1\n\n- [X] T001 Set up\n- [x] T002 [P] [US1] Halve in fare.py\n- [x] T003 [US2] Read the clock\n- [ ] T003.5 [US2] Charge\n",
			[]string{"T001 true []", "T002 true [US1/AC1 US1/AC2]", "T003 true [US2/AC1]", "T003.5 false [US2/AC1]"}, []string{"US1/AC1", "US1/AC2"},
		},
		"OpenSpec": {
			"openspec/changes/night/specs/fares/spec.md",
			"## ADDED Requirements\n\n### Requirement: Night fare\nIt SHALL cost more.\n\n#### Scenario: Ride after ten\n- **WHEN** it is late\n- **THEN** 2 is added\n",
			"## 1. Build\n\n- [x] 1.1 Read the clock\n- [x] 1.2 Test scenario: Ride after ten\n",
			[]string{"1.1 true []", "1.2 true [" + spec.ScenarioID("Night fare", "Ride after ten") + "]"}, []string{spec.ScenarioID("Night fare", "Ride after ten")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, p := readSpec(t, c.file, c.spec), plan.Parse([]byte(c.tasks))
			assert.Equal(t, c.want, outline(p, s))
			assert.Equal(t, c.claimed, slices.Sorted(maps.Keys(p.Claimed(s))))
			assert.Empty(t, plan.Lint(p, s))
		})
	}
}

func TestSetFieldChangesOneLine(t *testing.T) {
	for before, after := range map[string]string{
		"---\r\nStatus：drafted\r\nid: a\r\n---\r\nstatus: x\r\n": "---\r\nstatus: planned\r\nid: a\r\n---\r\nstatus: x\r\n",
		"---\nscope:\n  - src\n---\n# A\n":                       "---\nscope:\n  - src\nstatus: planned\n---\n# A\n",
		"\ufeff# A\n":                                            "\ufeff---\nstatus: planned\n---\n\n# A\n",
	} {
		got, err := plan.SetField([]byte(before), "status", "planned")
		require.NoError(t, err)
		assert.Equal(t, after, string(got))
	}
}
