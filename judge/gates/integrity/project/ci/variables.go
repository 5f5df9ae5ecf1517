package ci

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/gates/integrity/project/config"
	"lattice/judge/script"
)

// inlined puts back the expressions that a step takes from its own variables, as
// GitHub advises against injection. A script that may set one is left as it is.
func inlined(text string, variables *config.Value) string {
	for _, name := range config.Keys(variables) {
		value, quoted := variables.Get(name).String(), regexp.QuoteMeta(name)
		reference, err := regexp.Compile(`\$(` + quoted + `\b|\{` + quoted + `\})`)
		if err == nil && expression().MatchString(value) && len(reference.FindAllString(text, -1)) == strings.Count(text, name) {
			text = reference.ReplaceAllLiteralString(text, value)
		}
	}
	return text
}

// withToxEnvironments restates the variable that chooses tox's environments as its option.
func withToxEnvironments(step script.Step) script.Step {
	chooses := func(guard string) bool {
		return strings.HasPrefix(guard, "TOX_ENV=") || strings.HasPrefix(guard, "TOXENV=")
	}
	i := slices.IndexFunc(step.Guards, chooses)
	if i < 0 || step.Command()[0] != "tox" || slices.Contains(step.Words, "-e") || slices.ContainsFunc(step.Guards[i+1:], chooses) {
		return step
	}
	_, environments, _ := strings.Cut(step.Guards[i], "=")
	step.Words = slices.Concat(step.Words, []string{"-e", plain(environments)})
	step.Guards = slices.Concat(step.Guards[:i], step.Guards[i+1:])
	return step
}
