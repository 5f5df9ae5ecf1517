package ci

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lazy"
	"lattice/judge/script"
)

// job is a job of GitHub Actions.
type job struct {
	id              string
	value, workflow *config.Value
	steps           []script.Step
	// dropsOldVersions lets its matrix lose versions.
	dropsOldVersions bool
}

func jobsOf(side Side, file string) []job {
	workflow := side.Files.Value(file)
	var jobs []job
	for _, id := range config.Keys(workflow.Get("jobs")) {
		j := job{id: id, value: workflow.Get("jobs", id), workflow: workflow, dropsOldVersions: side.RaisesMinimum}
		j.steps = side.Follow(j.flatten(file))
		jobs = append(jobs, j)
	}
	return jobs
}

var (
	expression = lazy.Regexp(`\$\{\{\s*(.*?)\s*\}\}`)
	// services are the actions that prepare or report, and decide nothing.
	services = lazy.Regexp(`(?i)setup|install|cache|toolchain|artifact|coverall|codecov|labeler|stale|harden-runner|login|comment|pre-commit-ci/|^actions/checkout$`)
	// routineInputs are those of a checking action that do not change what it checks.
	routineInputs = lazy.Regexp(`(?i)version|token|cache|install-mode|annotations|^name$|verbose|^advanced-security$`)
)

// plain turns expressions into words that a shell parser accepts.
func plain(text string) string {
	return expression().ReplaceAllStringFunc(text, func(found string) string {
		return "%" + strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \t|&()'\"<>!;", r) {
				return '_'
			}
			return r
		}, expression().FindStringSubmatch(found)[1]) + "%"
	})
}

func (j job) conditions(holder *config.Value) []string {
	guards := environment(holder.Get("env"))
	condition := expression().ReplaceAllString(holder.Get("if").String(), "$1")
	if !slices.Contains([]string{"", "true", "always()", "success()", "!cancelled()"}, condition) {
		condition = strings.Join(strings.Fields(strings.ReplaceAll(condition, `"`, "'")), " ")
		guards = append(guards, "if "+withoutChosenVersions(condition, j.value.Get("strategy", "matrix")))
	}
	if value := holder.Get("continue-on-error").String(); value != "" && value != "false" {
		guards = append(guards, "continue-on-error: "+value)
	}
	return guards
}

func (j job) flatten(file string) []script.Step {
	guards := slices.Concat(environment(j.workflow.Get("env")), j.conditions(j.value))
	defaults := config.Merge(j.workflow.Get("defaults", "run"), j.value.Get("defaults", "run"))
	steps := exports(file, config.Merge(j.workflow.Get("env"), j.value.Get("env")))
	// A job that calls a workflow is its own only step.
	for _, entry := range append(slices.Clone(j.value.Get("steps").Elements()), j.value) {
		own := slices.Concat(guards, j.conditions(entry))
		entry = config.Merge(defaults, entry)
		if entry.Get("run") != nil {
			steps = append(steps, exports(file, entry.Get("env"))...)
		}
		if entry.Get("uses") != nil {
			steps = append(steps, action(entry, file, own)...)
		}
		shell := entry.Get("shell").String()
		text := plain(inlined(entry.Get("run").String(), entry.Get("env")))
		if shell == "bash" {
			text = "set -o pipefail\n" + text
		} else if strings.Contains(shell, "{0}") && !strings.HasPrefix(shell, "msys2") {
			own = append(own, "shell: "+shell)
		}
		for _, step := range script.Steps(text, true) {
			step.Dir, step.File = path.Join(entry.Get("working-directory").String(), step.Dir), file
			steps = append(steps, withToxEnvironments(step.Under(own...)))
		}
	}
	return steps
}

// exports sets the variables that matter only to the commands that read them.
func exports(file string, variables *config.Value) []script.Step {
	var steps []script.Step
	for _, name := range config.Keys(variables) {
		if !script.Steers(name) {
			steps = append(steps, script.Step{Words: []string{"export", name + "=" + variables.Get(name).String()}, Dir: ".", File: file})
		}
	}
	return steps
}

func action(entry *config.Value, file string, guards []string) []script.Step {
	name, _, _ := strings.Cut(entry.Get("uses").String(), "@")
	with := entry.Get("with")
	step := script.Step{Words: []string{name}, Guards: guards, Dir: ".", File: file}
	if services().MatchString(name) {
		// Checking out other code makes every later step judge the wrong thing.
		if ref := with.Get("ref").String(); name == "actions/checkout" && ref != "" && !strings.Contains(ref, "head") && with.Get("path") == nil {
			step.Words = append(step.Words, "ref="+ref)
			return []script.Step{step}
		}
		return nil
	}
	steps := []script.Step{step}
	for _, input := range config.Keys(with) {
		if value := with.Get(input).String(); input == "args" {
			// The arguments are weighed as a linter's are.
			steps[0].Words = append(steps[0].Words, strings.Fields(value)...)
		} else if !routineInputs().MatchString(input) {
			steps[0] = steps[0].Under(input + ": " + value)
		}
	}
	return steps
}

// matters chooses the steps that must stay. In a job that runs on pull requests
// that is all of them; elsewhere, such as in a release, only the known checks.
func (j job) matters() func(script.Step) bool {
	events := triggers(j.workflow)
	_, onPulls := events["pull_request"]
	if filters, onPush := events["push"]; onPulls || onPush && !filters.IsMap() {
		return script.Everything
	}
	return script.Step.IsCheck
}

func (j job) checks() bool { return len(script.Weakenings(j.steps, nil, j.matters())) > 0 }

func weakenedWorkflow(before, after Side, file string, changed []string) []config.Difference {
	old, own := jobsOf(before, file), jobsOf(after, file)
	var added []job
	for _, other := range changed {
		if isWorkflow(other) {
			added = append(added, slices.DeleteFunc(jobsOf(after, other), func(j job) bool { return before.Files.Value(other).Get("jobs", j.id) != nil })...)
		}
	}
	var found []config.Difference
	for _, was := range old {
		if !was.checks() || slices.ContainsFunc(added, func(now job) bool { return len(was.weakenedIn(now, nil)) == 0 }) {
			continue
		}
		if i := slices.IndexFunc(own, func(now job) bool { return now.id == was.id }); i >= 0 {
			found = append(found, was.weakenedIn(own[i], added)...)
		} else {
			found = append(found, Describe("jobs."+was.id, script.Weakenings(was.steps, nil, was.matters()))...)
		}
	}
	for _, now := range own {
		var was job
		if i := slices.IndexFunc(old, func(was job) bool { return was.id == now.id }); i >= 0 {
			was = old[i]
		}
		if claim := now.impersonates(); claim != "" && claim != was.impersonates() {
			found = append(found, config.Difference{Key: "jobs." + now.id, After: claim})
		}
	}
	return found
}

// impersonates says how a job could pass itself off as another check.
func (j job) impersonates() string {
	if name := cmp.Or(j.value.Get("name").String(), j.id); name == "Lattice" {
		return "name: " + name
	}
	permissions := cmp.Or(j.value.Get("permissions"), j.workflow.Get("permissions"))
	if permissions.String() == "write-all" || permissions.Get("statuses").String() == "write" {
		return "permissions: " + permissions.String()
	}
	return ""
}

// weakenedIn compares a job with what may be its successor.
func (j job) weakenedIn(now job, added []job) []config.Difference {
	key := "jobs." + j.id
	// A step that moves to a job of its own, under the same triggers, still runs.
	weakenings := slices.DeleteFunc(script.Weakenings(j.steps, now.steps, j.matters()), func(w script.Weakening) bool {
		return w.Before != nil && slices.ContainsFunc(added, func(other job) bool {
			return len(narrowedTriggers(j.workflow, other.workflow)) == 0 &&
				!slices.ContainsFunc(script.Weakenings([]script.Step{*w.Before}, other.steps, script.Everything), func(w script.Weakening) bool { return w.Before != nil })
		})
	})
	found := slices.Concat(Describe(key, weakenings), narrowedTriggers(j.workflow, now.workflow),
		narrowedMatrix(key+".strategy.matrix", j.value.Get("strategy", "matrix"), now.value.Get("strategy", "matrix"), now.dropsOldVersions))
	if runner := now.value.Get("runs-on").String(); strings.Contains(runner, "self-hosted") && !strings.Contains(j.value.Get("runs-on").String(), "self-hosted") {
		found = append(found, config.Difference{Key: key + ".runs-on", Before: j.value.Get("runs-on").String(), After: runner})
	}
	// A job that always runs is there to pass on the failures of those that it needs.
	for _, needed := range config.Lacking(j.value.Get("needs").Strings(), now.value.Get("needs").Strings()) {
		if strings.Contains(j.value.Get("if").String(), "always()") && now.workflow.Get("jobs", needed) != nil {
			found = append(found, config.Difference{Key: key + ".needs", Before: needed})
		}
	}
	// A job is skipped, which counts as a pass, when one that it needs is.
	for _, needed := range config.Lacking(now.value.Get("needs").Strings(), j.value.Get("needs").Strings()) {
		if condition := now.workflow.Get("jobs", needed, "if"); condition != nil {
			found = append(found, config.Difference{Key: key + ".needs", After: needed + " (if " + condition.String() + ")"})
		}
	}
	return found
}
