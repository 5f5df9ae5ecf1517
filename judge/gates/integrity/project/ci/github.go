package ci

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

// job is a job of GitHub Actions.
type job struct {
	id              string
	value, workflow *config.Value
	steps           []script.Step
}

func jobsOf(side Side, file string) []job {
	workflow := side.Files.Value(file)
	var jobs []job
	for _, id := range config.Keys(workflow.Get("jobs")) {
		j := job{id: id, value: workflow.Get("jobs", id), workflow: workflow}
		j.steps = side.Follow(j.flatten(file))
		jobs = append(jobs, j)
	}
	return jobs
}

var (
	expression = regexp.MustCompile(`\$\{\{\s*(.*?)\s*\}\}`)
	// services are the actions that prepare or report, and decide nothing.
	services = regexp.MustCompile(`(?i)setup|install|cache|toolchain|artifact|coverall|codecov|labeler|stale|harden-runner|login|comment|^actions/checkout$`)
	// inputs are those of a checking action that do not change what it checks.
	routineInputs = regexp.MustCompile(`(?i)version|token|cache|install-mode|annotations|^name$|verbose|^advanced-security$`)
)

// plain turns expressions into words that a shell parser accepts.
func plain(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string {
		return "%" + strings.Map(func(r rune) rune {
			if strings.ContainsRune(" \t|&()'\"<>!;", r) {
				return '_'
			}
			return r
		}, expression.FindStringSubmatch(found)[1]) + "%"
	})
}

func conditions(holder *config.Value) []string {
	guards := environment(holder.Get("env"))
	condition := expression.ReplaceAllString(holder.Get("if").String(), "$1")
	if !slices.Contains([]string{"", "true", "always()", "success()", "!cancelled()"}, condition) {
		guards = append(guards, "if "+strings.Join(strings.Fields(strings.ReplaceAll(condition, `"`, "'")), " "))
	}
	if value := holder.Get("continue-on-error").String(); value != "" && value != "false" {
		guards = append(guards, "continue-on-error: "+value)
	}
	return guards
}

func (j job) flatten(file string) []script.Step {
	guards := slices.Concat(environment(j.workflow.Get("env")), conditions(j.value))
	defaults := config.Merge(j.workflow.Get("defaults", "run"), j.value.Get("defaults", "run"))
	var steps []script.Step
	// A job that calls a workflow is its own only step.
	for _, entry := range append(slices.Clone(j.value.Get("steps").Elements()), j.value) {
		own := slices.Concat(guards, conditions(entry))
		entry = config.Merge(defaults, entry)
		if entry.Get("uses") != nil {
			steps = append(steps, action(entry, file, own)...)
		}
		shell := entry.Get("shell").String()
		text := plain(entry.Get("run").String())
		if shell == "bash" {
			text = "set -o pipefail\n" + text
		} else if strings.Contains(shell, "{0}") && !strings.HasPrefix(shell, "msys2") {
			own = append(own, "shell: "+shell)
		}
		for _, step := range script.Steps(text, true) {
			step.Dir, step.File = path.Join(entry.Get("working-directory").String(), step.Dir), file
			steps = append(steps, step.Under(own...))
		}
	}
	return steps
}

func action(entry *config.Value, file string, guards []string) []script.Step {
	name, _, _ := strings.Cut(entry.Get("uses").String(), "@")
	with := entry.Get("with")
	step := script.Step{Words: []string{name}, Guards: guards, Dir: ".", File: file}
	if services.MatchString(name) {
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
		} else if !routineInputs.MatchString(input) {
			steps[0] = steps[0].Under(input + ": " + value)
		}
	}
	return steps
}

// triggers maps each event that judges a change before or as it lands to its filters.
func triggers(workflow *config.Value) map[string]*config.Value {
	on, events := workflow.Get("on"), map[string]*config.Value{}
	for _, event := range append(config.Keys(on), on.Strings()...) {
		filters := on.Get(event)
		onlyTags := filters.Get("tags") != nil && filters.Get("branches") == nil && filters.Get("branches-ignore") == nil
		if slices.Contains([]string{"push", "pull_request", "pull_request_target", "merge_group", "workflow_call"}, event) && !onlyTags {
			events[event] = filters
		}
	}
	return events
}

// matters chooses the steps that must stay. In a job that runs on pull requests
// that is all of them; elsewhere, such as in a release, only the known checks.
func (j job) matters() func(script.Step) bool {
	if _, judges := triggers(j.workflow)["pull_request"]; judges {
		return script.Everything
	}
	return script.Step.IsCheck
}

func (j job) checks() bool { return len(script.Weakenings(j.steps, nil, j.matters())) > 0 }

func weakenedWorkflow(before, after Side, file string, changed []string) []config.Difference {
	old, own := jobsOf(before, file), jobsOf(after, file)
	candidates := slices.Clone(own)
	for _, other := range changed {
		if other != file && isWorkflow(other) {
			candidates = append(candidates, jobsOf(after, other)...)
		}
	}
	var found []config.Difference
	for _, was := range old {
		if !was.checks() || slices.ContainsFunc(candidates, func(now job) bool { return len(was.weakenedIn(now, candidates)) == 0 }) {
			continue
		}
		if i := slices.IndexFunc(own, func(now job) bool { return now.id == was.id }); i >= 0 {
			found = append(found, was.weakenedIn(own[i], candidates)...)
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
func (j job) weakenedIn(now job, all []job) []config.Difference {
	key := "jobs." + j.id
	// A step that moves to a job of its own, under the same triggers, still runs.
	weakenings := slices.DeleteFunc(script.Weakenings(j.steps, now.steps, j.matters()), func(w script.Weakening) bool {
		return w.Before != nil && now.id == j.id && slices.ContainsFunc(all, func(other job) bool {
			return other.id != j.id && j.workflow.Get("jobs", other.id) == nil && len(narrowedTriggers(j.workflow, other.workflow)) == 0 &&
				!slices.ContainsFunc(script.Weakenings([]script.Step{*w.Before}, other.steps, script.Everything), func(w script.Weakening) bool { return w.Before != nil })
		})
	})
	found := slices.Concat(Describe(key, weakenings), narrowedTriggers(j.workflow, now.workflow),
		narrowedMatrix(key+".strategy.matrix", j.value.Get("strategy", "matrix"), now.value.Get("strategy", "matrix")))
	// A job is skipped, which counts as a pass, when one that it needs is.
	for _, needed := range missing(now.value.Get("needs").Strings(), j.value.Get("needs").Strings()) {
		if condition := now.workflow.Get("jobs", needed, "if"); condition != nil {
			found = append(found, config.Difference{Key: key + ".needs", After: needed + " (if " + condition.String() + ")"})
		}
	}
	return found
}

func narrowedTriggers(before, after *config.Value) []config.Difference {
	was, now := triggers(before), triggers(after)
	_, onPulls := now["pull_request"]
	var found []config.Difference
	for _, event := range []string{"pull_request", "pull_request_target", "merge_group", "push"} {
		filters, had := was[event]
		newFilters, has := now[event]
		// What runs on every pull request need not run again when it is pushed.
		if !had || event == "push" && onPulls {
			continue
		}
		if !has {
			found = append(found, config.Difference{Key: "on", Before: event})
			continue
		}
		for _, key := range []string{"branches", "paths", "types", "branches-ignore", "paths-ignore"} {
			if narrowsFilter(key, filters.Get(key).Strings(), newFilters.Get(key).Strings()) {
				found = append(found, config.Difference{Key: "on." + event + "." + key, Before: filters.Get(key).String(), After: newFilters.Get(key).String()})
			}
		}
	}
	return found
}

func narrowsFilter(key string, before, after []string) bool {
	added := missing(after, before)
	isProse := func(glob string) bool {
		return slices.Contains([]string{".md", ".rst"}, path.Ext(glob)) || strings.HasPrefix(glob, "docs/") || strings.HasPrefix(glob, "LICENSE")
	}
	switch {
	case strings.HasSuffix(key, "-ignore"):
		return len(slices.DeleteFunc(added, isProse)) > 0
	case len(after) == 0:
		return false
	case len(before) == 0 && key == "types":
		before = []string{"opened", "synchronize", "reopened"}
	case len(before) == 0:
		return key != "branches" || len(missing([]string{"main", "master", "*", "**"}, after)) == 4
	}
	return slices.ContainsFunc(added, func(glob string) bool { return strings.HasPrefix(glob, "!") }) ||
		slices.ContainsFunc(before, func(old string) bool {
			return !strings.HasPrefix(old, "!") && !script.Covered(old, after) && (old != "master" || !slices.Contains(after, "main"))
		})
}

// narrowedMatrix counts entries without their versions, so a window of versions may move on.
func narrowedMatrix(key string, before, after *config.Value) []config.Difference {
	if !before.IsMap() {
		return nil
	}
	var found []config.Difference
	for _, axis := range config.Keys(before, after) {
		was, now := before.Get(axis).Strings(), after.Get(axis).Strings()
		if axis == "exclude" {
			was, now = now, was
		}
		if len(unmatched(was, now)) > 0 {
			found = append(found, config.Difference{Key: key + "." + axis,
				Before: strings.Join(missing(before.Get(axis).Strings(), after.Get(axis).Strings()), ", "),
				After:  strings.Join(missing(after.Get(axis).Strings(), before.Get(axis).Strings()), ", ")})
		}
	}
	return found
}

var number = regexp.MustCompile(`v?\d[\w.-]*|latest|\b(old)?stable\b|lts/\*`)

// unmatched lists the old entries that no new one stands in for, version numbers apart.
func unmatched(before, after []string) []string {
	available := map[string]int{}
	for _, entry := range after {
		available[number.ReplaceAllString(entry, "#")]++
	}
	return slices.DeleteFunc(slices.Clone(before), func(entry string) bool {
		shape := number.ReplaceAllString(entry, "#")
		available[shape]--
		return available[shape] >= 0
	})
}
