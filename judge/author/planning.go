package author

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/plan"
	"lattice/judge/spec"
)

// LintPlan checks a spec's plan.
func (d *Desk) LintPlan(specName string) (Linted, error) {
	w, err := d.load(specName)
	if err != nil {
		return Linted{}, err
	} else if w.Plan == nil {
		return w.linted("plan-lint", w.planFile, []plan.Problem{{Code: plan.NoTasks, Message: "There is no plan.", Next: "Start it with " + w.planCommand() + "."}}), nil
	}
	return w.linted("plan-lint", w.planFile, plan.Lint(w.Plan, w.Spec)), nil
}

// Planned is the answer to NewPlan.
type Planned struct {
	Header
	PlanFile string `json:"plan_file"`
	Outcome
}

// NewPlan writes a plan that passes its lint: a task for each criterion, and in tdd mode a red task before it.
func (d *Desk) NewPlan(specName string) (Planned, error) {
	w, err := d.load(specName)
	if err != nil {
		return Planned{}, err
	} else if w.TaskList() != "" {
		return Planned{}, fmt.Errorf("the tasks of %s belong in %s, which its own tool writes", w.ID, w.planFile)
	}
	result := Planned{Header: header("plan-new", w.ID), PlanFile: w.planFile}
	switch guide := command("guide", w.name); {
	case w.Plan != nil:
		result.Outcome = *refuse(w.planFile+" exists already.", guide)
	case w.isScaffold():
		result.Outcome = *refuse(notFilledIn, guide)
	default:
		result.Outcome = Outcome{Status: Completed, Message: "Created " + w.planFile + ". Merge or reorder its tasks, and name their files.", NextCommand: guide}
		err = d.write(w.planFile, w.draftPlan())
	}
	return result, err
}

func (w *work) draftPlan() []byte {
	criteria := slices.DeleteFunc(slices.Clone(w.Criteria), func(c spec.Criterion) bool { return c.Deprecated })
	// What waits for a person comes last, so that it holds up nothing else.
	slices.SortStableFunc(criteria, func(a, b spec.Criterion) int { return cmp.Compare(rank(a.Manual), rank(b.Manual)) })
	var tasks []string
	add := func(id, title string, c spec.Criterion, fields ...string) {
		lines := append([]string{"- [ ] " + id + ": " + title, "Criteria: " + c.ID}, fields...)
		tasks = append(tasks, strings.Join(lines, "\n  - "))
	}
	reds := 0
	for i, c := range criteria {
		id, mode, title := fmt.Sprint("T", i+1), plan.PlanMode, titleOf(c)
		verification := func(id string) string { return "Verification: `" + command("task complete", w.name, id) + "`" }
		if w.mode() == plan.TDDMode && !c.Manual {
			reds, mode = reds+1, plan.TDDMode
			red := fmt.Sprint("RED-", reds)
			add(red, title, c, "Expected failure: the behaviour is not there yet", "Test file: beside the other tests of this code",
				verification(red), "Done when: the judge has seen its test fail")
		}
		done := "the judge has proven " + c.ID
		if c.Manual {
			done = "a person has checked " + c.ID
		}
		root := evidenceRoot(w.ID, id)
		add(id, title, c, "Mode: "+mode, "Scope: what "+c.ID+" asks for, and no more", "Files: its code and its tests", verification(id),
			"Evidence:\n    - Brief: `"+path.Join(root, "brief.md")+"`\n    - Review package: `"+path.Join(root, packageFile)+"`", "Done when: "+done)
	}
	var p page
	p.block("# Plan for " + escape(w.ID))
	p.section(plan.SourceSection[0], "- Spec: `"+w.Path+"`\n- Execution mode: "+w.mode())
	p.section(plan.ConstraintsSection[0], "- Stay within the spec's scope.\n- Only `lattice task complete` ticks a box.")
	p.section(plan.TasksSection[0], strings.Join(tasks, "\n\n"))
	return p.bytes()
}

func rank(later bool) int { return slices.Index([]bool{false, true}, later) }

// titleOf quotes a criterion whose words could be taken for markup or for a placeholder.
func titleOf(c spec.Criterion) string {
	const most = 100
	text := []rune(oneLine(strings.ReplaceAll(c.Text, "`", "")))
	if len(text) > most {
		text = append(text[:most], '…')
	}
	title := cmp.Or(string(text), c.ID)
	if strings.ContainsAny(spec.Fold(title), `{<[*_\&`) {
		return "`" + title + "`"
	}
	return title
}
