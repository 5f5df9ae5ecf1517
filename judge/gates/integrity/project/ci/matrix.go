package ci

import (
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/lazy"
	"lattice/judge/script"
)

// narrowedMatrix counts entries without their versions, so a window of versions may move on.
func narrowedMatrix(key string, before, after *config.Value, dropsOldVersions bool) []config.Difference {
	if !before.IsMap() {
		return nil
	}
	var found []config.Difference
	for _, axis := range config.Keys(before, after) {
		was, now := entries(before.Get(axis)), entries(after.Get(axis))
		lost := unmatched(was, now)
		if axis == "exclude" {
			lost = unmatched(now, was)
		} else if dropsOldVersions || len(config.Lacking(now, was)) > 0 {
			lost = slices.DeleteFunc(lost, func(entry string) bool {
				return number().MatchString(entry) && slices.ContainsFunc(now, func(kept string) bool { return len(unmatched([]string{entry}, []string{kept})) == 0 })
			})
		}
		if len(lost) > 0 {
			found = append(found, config.Difference{Key: key + "." + axis, Before: strings.Join(config.Lacking(was, now), ", "), After: strings.Join(config.Lacking(now, was), ", ")})
		}
	}
	return found
}

// entries lists an axis of a matrix, without the names that entries are shown by.
func entries(axis *config.Value) []string {
	var list []string
	for _, entry := range axis.Elements() {
		if entry.IsMap() {
			entry = entry.Without("name")
		}
		for _, single := range perVersion(entry) {
			list = append(list, single.String())
		}
	}
	return list
}

var versionNames = lazy.Regexp(`^py\d[\w.]*(, ?py\d[\w.]*)+$`)

// perVersion splits an entry that runs several versions, as {python: 3.13, tox: "py3.13,py3.13t"} does.
func perVersion(entry *config.Value) []*config.Value {
	keys := config.Keys(entry)
	if i := slices.IndexFunc(keys, func(key string) bool { return versionNames().MatchString(entry.Get(key).String()) }); i >= 0 {
		versions := number().FindAllString(entry.Get(keys[i]).String(), -1)
		if j := slices.IndexFunc(keys, func(key string) bool { return slices.Contains(versions, entry.Get(key).String()) }); j >= 0 {
			var singles []*config.Value
			for _, version := range versions {
				singles = append(singles, config.Merge(entry.Without(keys[i]), &config.Value{Fields: map[string]*config.Value{keys[j]: {Text: version}}}))
			}
			return singles
		}
	}
	return []*config.Value{entry}
}

var number = lazy.Regexp(`\b[0-9a-f]{40}\b|v?\d[\w.-]*|latest|\b(old)?stable\b|lts/\*`)

func shapeOf(entry string) string {
	if script.NamesLimit(entry) {
		return entry
	}
	return number().ReplaceAllString(entry, "#")
}

// unmatched lists the old entries that no new one stands in for, version numbers apart.
func unmatched(before, after []string) []string {
	available := map[string]int{}
	for _, entry := range after {
		available[shapeOf(entry)]++
	}
	return slices.DeleteFunc(slices.Clone(before), func(entry string) bool {
		shape := shapeOf(entry)
		available[shape]--
		return available[shape] >= 0
	})
}

var chosenVersion = lazy.Regexp(`\bmatrix\.([\w-]+) ?== ?'?(v?\d[\w.-]*)'?`)

// withoutChosenVersions lets a condition follow its matrix from one version to
// the next. One that asks for a version which the matrix lacks is never met.
func withoutChosenVersions(condition string, matrix *config.Value) string {
	return chosenVersion().ReplaceAllStringFunc(condition, func(comparison string) string {
		parts := chosenVersion().FindStringSubmatch(comparison)
		axis, version := parts[1], parts[2]
		listed := entries(matrix.Get(axis))
		for _, entry := range matrix.Get("include").Elements() {
			if value := entry.Get(axis); value != nil {
				listed = append(listed, value.String())
			}
		}
		switch {
		case len(listed) == 0 || slices.ContainsFunc(listed, expression().MatchString):
			return comparison
		case slices.Contains(listed, version):
			return "matrix." + axis + " == <one of its versions>"
		}
		return comparison + " <not in the matrix>"
	})
}
