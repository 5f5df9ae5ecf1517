package author

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/manifest"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// work is a spec and the files beside it, as they were at one moment.
type work struct {
	*spec.Spec
	plan.Artifacts
	// name is what to call the spec in a command.
	name               string
	specText, planText []byte
	planFile           string
	cites              plan.Citations
	reviewProblems     []plan.Problem
	memory             memory
}

func (d *Desk) load(name string) (*work, error) {
	file, err := d.find(name)
	if err != nil {
		return nil, err
	}
	return d.loadFile(file)
}

func (d *Desk) loadFile(file string) (w *work, err error) {
	w = &work{name: spec.Locate(file).ID}
	if found, _ := d.find(w.name); found != file {
		w.name = file
	}
	if w.specText, err = d.read(file); err != nil {
		return nil, err
	}
	if w.Spec, err = spec.Parse(file, w.specText); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	w.planFile = plan.Path(w.Spec)
	if w.planText, err = d.read(w.planFile); err != nil {
		return nil, err
	} else if w.planText != nil {
		w.Plan = plan.Parse(w.planText)
		w.cites = w.Plan.Cites(w.Spec)
	}
	if content, err := d.read(w.beside(plan.ReviewFile)); err != nil {
		return nil, err
	} else if content != nil {
		w.Review, w.reviewProblems = plan.ReadReview(content)
	}
	if content, err := d.read(w.beside(plan.VerificationFile)); err != nil {
		return nil, err
	} else if content != nil {
		w.Verification = plan.ReadVerified(content)
	}
	w.memory, err = d.recall(w.ID)
	return w, err
}

// loadPlanned is load for a request that needs tasks.
func (d *Desk) loadPlanned(name string) (*work, error) {
	w, err := d.load(name)
	switch {
	case err != nil:
		return nil, err
	case w.Plan == nil:
		return nil, fmt.Errorf("there is no %s: start it with %s", w.planFile, w.planCommand())
	case w.Plan.Err != nil:
		return nil, fmt.Errorf("%s: %w", w.planFile, w.Plan.Err)
	}
	return w, nil
}

func (w *work) planCommand() string {
	if w.TaskList() != "" {
		return "the tool that wrote the spec"
	}
	return command("plan new", w.name)
}

func (w *work) beside(name string) string { return plan.Beside(w.Spec, name) }

// keepsStatus is false for the specs of other tools, whose files are theirs to shape.
func (w *work) keepsStatus() bool {
	return path.Base(w.Path) == "spec.md" && (w.Dialect == spec.Lattice || w.Dialect == spec.FreeForm)
}

const notFilledIn = "The spec is not filled in: write its criteria, replace what is in braces, and remove its scaffolded line."

func (w *work) isScaffold() bool {
	return strings.EqualFold(w.Fields["scaffolded"].Text, "true") || len(w.Criteria) == 0
}

func (w *work) mode() string {
	if w.Plan == nil {
		return new(plan.Plan).ModeFor(w.Spec)
	}
	return w.Plan.ModeFor(w.Spec)
}

func (w *work) task(id string) (plan.Task, error) {
	task, ok := w.Plan.Task(id)
	if !ok {
		return task, fmt.Errorf("%s has no task %q%s", w.planFile, id, manifest.Suggest(id, taskIDs(w.Plan.Tasks)))
	}
	if twin := slices.IndexFunc(w.Plan.Tasks, func(t plan.Task) bool { return t.ID == task.ID && t.Line != task.Line }); twin >= 0 {
		return task, fmt.Errorf("%s: the tasks on lines %d and %d are both %s: give each its own id", w.planFile, task.Line, w.Plan.Tasks[twin].Line, task.ID)
	}
	return task, nil
}

// criteriaOf returns, in the spec's order, the criteria in force that some tasks name.
func (w *work) criteriaOf(tasks ...plan.Task) []spec.Criterion {
	named := map[string]bool{}
	for _, t := range tasks {
		for _, id := range w.cites.Of(t) {
			named[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(w.Criteria), func(c spec.Criterion) bool { return c.Deprecated || !named[c.ID] })
}

// checkPlan refuses a plan that fails its lint.
func (w *work) checkPlan() *Outcome {
	if w.Plan == nil {
		return refuse("There is no "+w.planFile+".", command("plan new", w.name))
	}
	problems := plan.Blocking(plan.Lint(w.Plan, w.Spec))
	if len(problems) == 0 {
		return nil
	}
	refusal := refuse("The plan has problems.", command("plan lint", w.name))
	refusal.Problems = inFile(w.planFile, problems)
	return refusal
}

func taskIDs(tasks []plan.Task) []string {
	ids := []string{}
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	return ids
}

func criterionIDs(criteria []spec.Criterion) []string {
	ids := []string{}
	for _, c := range criteria {
		ids = append(ids, c.ID)
	}
	return ids
}

func (d *Desk) loadTask(specName, id string) (*work, plan.Task, error) {
	w, err := d.loadPlanned(specName)
	if err != nil {
		return nil, plan.Task{}, err
	}
	task, err := w.task(id)
	return w, task, err
}
