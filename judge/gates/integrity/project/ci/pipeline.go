package ci

import (
	"maps"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

// The keys that the CI systems other than GitHub's share, by what they hold.
var (
	scriptKeys  = strings.Fields("script before_script install run command commands bash pwsh test_script")
	routineKeys = strings.Fields(`name displayName label description cache caches save_cache restore_cache artifacts store_artifacts store_test_results
		timeout timeout_in_minutes timeoutInMinutes notifications interruptible resource_class after_script after_success deploy tags pool dist`)
	guardKeys = strings.Fields(`if when unless rules only except filters condition branches paths exclude trigger pr skip only_if enabled
		allow_failure allow_failures continueOnError continue-on-error soft_fail failure ignore_failure retry shell working_directory`)
)

// pipeline is a CI file whose schema we know only by the names of its keys.
type pipeline struct {
	file  string
	steps []script.Step
	// settings are its other leaves, each as "path: value".
	settings []string
	// guards are the settings that can stop something from running or failing,
	// with the paths of the maps that hold them.
	guards map[string]string
	places map[string]bool
}

func readPipeline(side Side, file string) *pipeline {
	p := &pipeline{file: file, guards: map[string]string{}, places: map[string]bool{"": true}}
	p.walk("", side.Files.Value(file), nil)
	p.steps = side.Follow(p.steps)
	return p
}

func (p *pipeline) walk(place string, value *config.Value, guards []string) {
	p.places[place] = true
	if value.IsList() {
		for _, item := range value.Items {
			p.walk(place, item, guards)
		}
		return
	}
	if !value.IsMap() {
		p.settings = append(p.settings, place+": "+value.String())
		// In a list, a name alone and a name with settings are the same entry.
		p.places[place+"."+value.String()] = true
		return
	}
	if value.Get("uses") != nil && len(action(value, p.file, nil)) == 0 {
		// As in a workflow, an action that only prepares or reports may come and go.
		return
	}
	for _, key := range guardKeys {
		if setting := value.Get(key).String(); value.Get(key) != nil && (setting != "false" || key == "enabled" || key == "if" || key == "when" || key == "condition") {
			guards = append(slices.Clip(guards), key+": "+setting)
			if !slices.ContainsFunc(scriptKeys, func(key string) bool { return value.Get(key) != nil }) {
				p.guards[place+"."+key+": "+setting] = place
			}
		}
	}
	for _, key := range []string{"env", "variables", "environment"} {
		guards = slices.Concat(guards, environment(value.Get(key)))
	}
	for _, key := range config.Keys(value) {
		switch field := value.Get(key); {
		case slices.Contains(routineKeys, key), slices.Contains(guardKeys, key):
		case slices.Contains(scriptKeys, key) && !field.IsMap():
			for _, step := range script.Steps(plain(strings.Join(field.Strings(), "\n")), true) {
				step.File = p.file
				p.steps = append(p.steps, step.Under(append(guards, "in "+strings.TrimPrefix(place+"."+key, "."))...))
			}
		default:
			p.walk(place+"."+key, field, guards)
		}
	}
}

func weakenedPipeline(before, after Side, file string) []config.Difference {
	was, now := readPipeline(before, file), readPipeline(after, file)
	var found []config.Difference
	// Each job is compared with itself, as the order of jobs means nothing.
	job := func(step script.Step) string {
		return step.Guards[slices.IndexFunc(step.Guards, func(guard string) bool { return strings.HasPrefix(guard, "in ") })]
	}
	oldJobs, newJobs := map[string][]script.Step{}, map[string][]script.Step{}
	for _, step := range was.steps {
		oldJobs[job(step)] = append(oldJobs[job(step)], step)
	}
	for _, step := range now.steps {
		newJobs[job(step)] = append(newJobs[job(step)], step)
	}
	for _, name := range slices.Sorted(maps.Keys(oldJobs)) {
		found = append(found, Describe("", script.Weakenings(oldJobs[name], newJobs[name], script.Everything))...)
	}
	for _, setting := range unmatched(config.Lacking(was.settings, now.settings), config.Lacking(now.settings, was.settings)) {
		found = append(found, config.Difference{Before: strings.TrimPrefix(setting, ".")})
	}
	for _, guard := range slices.Sorted(maps.Keys(now.guards)) {
		if _, had := was.guards[guard]; !had && was.places[now.guards[guard]] {
			found = append(found, config.Difference{After: strings.TrimPrefix(guard, ".")})
		}
	}
	return found
}
