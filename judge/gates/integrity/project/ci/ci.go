// Package ci finds where a change weakens continuous integration or code ownership.
package ci

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

var otherSystems = strings.Fields(`.gitlab-ci.y*ml .gitlab/ci/*.y*ml .circleci/config.y*ml .travis.yml azure-pipelines*.y*ml .azure-pipelines/*.y*ml
	bitbucket-pipelines.yml .buildkite/*.y*ml .drone.yml .woodpecker.y*ml .woodpecker/*.y*ml .cirrus.yml appveyor.yml .appveyor.yml
	.github/actions/*/action.y*ml`)

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func isWorkflow(file string) bool { return matchesAny([]string{".github/workflows/*.y*ml"}, file) }

// Defines reports whether a file configures a CI system.
func Defines(file string) bool {
	return isWorkflow(file) || matchesAny(otherSystems, file) || file == "Jenkinsfile"
}

// Follow replaces the steps that only call others with those.
type Follow func([]script.Step) []script.Step

// Side is one commit.
type Side struct {
	Files  *config.Files
	Follow Follow
	// RaisesMinimum says that the commit needs a newer toolchain than the base
	// did, so that CI has reason to stop testing old ones.
	RaisesMinimum bool
}

// Weakened compares one of the changed files. A job may have moved to any of the others.
func Weakened(before, after Side, file string, changed []string) []config.Difference {
	switch {
	case isWorkflow(file):
		return weakenedWorkflow(before, after, file, changed)
	case !before.Files.Has(file):
		return nil
	case file == "Jenkinsfile":
		return changedLines(before.Files.Text(file), after.Files.Text(file))
	}
	return weakenedPipeline(before, after, file)
}

// Describe words what happened to some steps.
func Describe(key string, weakenings []script.Weakening) []config.Difference {
	var found []config.Difference
	for _, weakening := range weakenings {
		difference := config.Difference{Key: key}
		if weakening.Before != nil {
			difference.Before = weakening.Before.String()
		}
		if weakening.After != nil {
			difference.After = weakening.After.String()
		}
		found = append(found, difference)
	}
	return found
}

// changedLines compares Groovy, which we cannot parse: any line that is not a
// comment counts, apart from its version numbers.
func changedLines(before, after string) []config.Difference {
	code := func(text string) []string {
		var lines []string
		for line := range strings.Lines(text) {
			if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "//") {
				lines = append(lines, script.WithoutVersions(line))
			}
		}
		return lines
	}
	was, now := code(before), code(after)
	if slices.Equal(was, now) {
		return nil
	}
	return []config.Difference{{Key: "pipeline", Before: strings.Join(config.Lacking(was, now), "\n"), After: strings.Join(config.Lacking(now, was), "\n")}}
}

// environment lists, as guards, the variables of a map that can steer a check.
func environment(variables *config.Value) []string {
	var guards []string
	for _, name := range config.Keys(variables) {
		if script.Steers(name) {
			guards = append(guards, name+"="+variables.Get(name).String())
		}
	}
	return guards
}
