package project

import (
	"cmp"
	"path"
	"slices"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/manifest"
)

const failureCategories = "lattice/config/failure-categories.yaml"

func (r *review) rules() {
	// The manifest step reports a first manifest, and one that is invalid.
	if !r.before.Has(manifest.Path) {
		return
	}
	custom := r.before.Value(manifest.Path).Get("pipeline", "failure_categories_file").String()
	for _, file := range slices.Compact([]string{manifest.Path, path.Clean(cmp.Or(custom, failureCategories)), failureCategories}) {
		if !r.isChanged(file) {
			continue
		}
		before, after := r.before.Value(file), r.after.Value(file)
		if file == manifest.Path {
			before, after = withoutActiveSpec(before), withoutActiveSpec(after)
		}
		verb := " changes the rules that judge pull requests"
		if !r.after.Has(file) {
			verb = " is deleted"
		}
		r.report(rulesChanged, file, file+verb, config.Differences("", before, after), after.String())
	}
}

// withoutActiveSpec drops the one key that changes with every feature.
func withoutActiveSpec(rules *config.Value) *config.Value {
	if !rules.Get("specs").IsMap() {
		return rules
	}
	rest := rules.Without("specs")
	if specs := rules.Get("specs").Without("active"); len(specs.Fields) > 0 {
		rest.Fields["specs"] = specs
	}
	return rest
}
