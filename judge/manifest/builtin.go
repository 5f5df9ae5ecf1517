package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lattice/judge/script"
)

// replacedScripts maps the shell Lattice's scripts, by the end of their paths,
// to the gates that replace them.
var replacedScripts = map[string]string{
	"kernel/delivery/bootstrap.sh":                  "bootstrap",
	"kernel/delivery/gates/spec-lint.sh":            "spec-lint",
	"kernel/delivery/gates/ac-coverage.sh":          "ac-coverage",
	"kernel/delivery/gates/drift-check.sh":          "drift-check",
	"kernel/delivery/gates/compliance.sh":           "compliance",
	"kernel/orchestrator/sdd/plan-lint.sh":          "plan-lint",
	"kernel/orchestrator/sdd/spec-state-lint.sh":    "spec-state-lint",
	"kernel/orchestrator/sdd/task-evidence-lint.sh": "task-evidence-lint",
	"kernel/context/knowledge-lint.sh":              "knowledge-lint",
	"prismspec/bin/lint.sh":                         "prismspec-lint",
}

// Builtins lists the gates that a step can name.
func Builtins() []string {
	return slices.Concat(slices.Sorted(maps.Values(replacedScripts)), lastSteps)
}

// recognise returns the gate that replaces a step's script, if there is one.
func recognise(command Command) (builtin string, args []string, err error) {
	// Bash is the authority on syntax, and will report what we cannot parse.
	calls, alone := script.Calls(command.Run)
	for _, call := range calls {
		for suffix, name := range replacedScripts {
			if !strings.HasSuffix("/"+call.Script, "/"+suffix) {
				continue
			}
			if !alone {
				return "", nil, &Error{command.Line, fmt.Sprintf(
					"step %q combines %s, which is built in, with other commands: give it a step of its own", command.Name, call.Script)}
			}
			return name, slices.DeleteFunc(call.Args, func(arg string) bool { return arg == "" }), nil
		}
	}
	return "", nil, nil
}
