package ci

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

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

func narrowedTriggers(before, after *config.Value) []config.Difference {
	was, now := triggers(before), triggers(after)
	pullFilters, onPulls := now["pull_request"]
	_, wasOnPulls := was["pull_request"]
	var found []config.Difference
	for _, event := range []string{"pull_request", "pull_request_target", "merge_group", "push"} {
		filters, had := was[event]
		newFilters, has := now[event]
		// What runs on every pull request need not run again when it is pushed.
		if !had || event == "push" && onPulls && (wasOnPulls || !pullFilters.IsMap()) {
			continue
		}
		if !has {
			found = append(found, config.Difference{Key: "on", Before: event})
			continue
		}
		for _, key := range []string{"branches", "paths", "types", "branches-ignore", "paths-ignore"} {
			losesBranches := event == "push" && key == "branches" && filters.Get(key) == nil && newFilters.Get(key) != nil
			if losesBranches || narrowsFilter(key, filters.Get(key).Strings(), newFilters.Get(key).Strings()) {
				found = append(found, config.Difference{Key: "on." + event + "." + key, Before: filters.Get(key).String(), After: newFilters.Get(key).String()})
			}
		}
	}
	return found
}

func narrowsFilter(key string, before, after []string) bool {
	added := config.Lacking(after, before)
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
		return key != "branches" || len(config.Lacking([]string{"main", "master", "*", "**"}, after)) == 4
	}
	return slices.ContainsFunc(added, func(glob string) bool { return strings.HasPrefix(glob, "!") }) ||
		slices.ContainsFunc(before, func(old string) bool {
			return !strings.HasPrefix(old, "!") && !script.Covered(old, after) && (old != "master" || !slices.Contains(after, "main"))
		})
}
