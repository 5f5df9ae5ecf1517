package loop

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"lattice/judge/evidence"
	"lattice/judge/lazy"
	"lattice/judge/manifest"
)

// Class is a failure's category, and the next action for it.
type Class struct{ Category, Action string }

var (
	environment    = Class{"environment", "fix_environment"}
	specStructure  = Class{"spec_structure", "fix_spec"}
	implementation = Class{"implementation", "fix_code"}
	acGap          = Class{"ac_gap", "add_or_map_tests"}
	drift          = Class{"drift", "align_code_or_spec"}
	compliance     = Class{"compliance", "add_context_or_clarification_evidence"}
	deployment     = Class{"deployment", "fix_deployment"}
	integrity      = Class{"integrity", "restore_the_check"}
	configuration  = Class{"configuration", "fix_rules"}
	dependencies   = Class{"dependencies", "fix_dependencies"}
	flakyTest      = Class{"flaky_test", "steady_the_test"}
	baseFailure    = Class{"base_failure", "fix_the_base"}
	unknown        = Class{"unknown", "escalate"}

	stock = []Class{
		environment, specStructure, implementation, acGap, drift, compliance, deployment,
		integrity, configuration, dependencies, flakyTest, baseFailure,
	}
)

// askPerson is the action for a finding that the author cannot settle.
const askPerson = "ask_maintainer"

// bySteps is keyed by a built-in gate, or by the usual name of a command.
var bySteps = map[string]Class{
	manifest.StepManifest: configuration, manifest.StepSetup: dependencies, "bootstrap": environment,
	"spec-lint": specStructure, "prismspec-lint": specStructure, evidence.StepCoverage: acGap, evidence.StepProof: acGap,
	evidence.StepDrift: drift, evidence.StepCompliance: compliance, "integrity": integrity, evidence.StepReview: {"review", askPerson},
	"plan-lint": specStructure, "spec-state-lint": specStructure, "task-evidence-lint": acGap,
	"knowledge-lint": compliance, "build": implementation, "lint": implementation, "deploy": deployment,
}

// byRules holds the findings that say more than their step does.
var byRules = map[string]Class{
	"test-failed": implementation, "diagnostic": implementation, "criterion-failing": implementation,
	"test-flaky": flakyTest, "proof-flaky": flakyTest, "test-red-on-base": baseFailure,
	"step-evaded": integrity, "plugin-broken": environment, "commit-unreadable": {"unreadable_change", "fix_branch"},
	"criteria-absent": specStructure, "spec-required": specStructure, "change-without-spec": specStructure,
	"reference-unknown": specStructure, "criteria-deferred": specStructure,
}

// opaque lists the findings that say only that a command failed, and not why.
var opaque = []string{"command-failed", "setup-failed"}

// vague are the phrases of the shell Lattice's environment rule that compilers
// and tests print about the code itself.
var vague = []string{"cannot find", "no such file", "permission denied"}

var brokenEnvironment = lazy.Regexp(`(?i)command not found|missing required tool|docker.*not.*running|` +
	`connection refused|no space left on device|could not resolve host|sh: .*: not found$|\] Error 12[67]$|` + strings.Join(vague, "|"))

// Classify gives each finding that can block its category and next action.
// Steps are the manifest's, if there is one.
func (c Categories) Classify(report *evidence.Report, steps []manifest.Step) {
	outputs := map[string]*stepOutput{}
	for i, result := range report.Steps {
		step := manifest.Step{Command: manifest.Command{Name: result.Name}}
		if at := slices.IndexFunc(steps, func(s manifest.Step) bool { return s.Name == result.Name }); at >= 0 {
			step = steps[at]
		}
		outputs[result.Name] = &stepOutput{Step: step, exitCode: result.ExitCode, text: cmp.Or(result.Output, result.Summary), matches: map[*regexp.Regexp][]string{}}
		report.Steps[i].Output = ""
	}
	for i, finding := range report.Findings {
		if finding.Severity != evidence.Advice {
			class := c.classOf(failure{finding, outputs[finding.Step]})
			report.Findings[i].Category, report.Findings[i].Action = class.Category, class.Action
		}
	}
}

func (c Categories) classOf(f failure) Class {
	own, certain := f.known()
	if !certain && f.blamesEnvironment(brokenEnvironment()) {
		own = environment
	}
	if own == unknown {
		own = cmp.Or(c.fallback, unknown)
	}
	for _, r := range c.rules {
		// A rule that only restates a step's usual category yields to what is known of this failure.
		if r.matches(f, certain) && (r.output != nil || r.Category != f.step.usual().Category || r.Category == own.Category) {
			own = r.Class
			break
		}
	}
	if f.Severity == evidence.NeedsHuman && slices.Contains(stock, own) {
		own.Action = askPerson
	}
	return own
}

func (r rule) matches(f failure, certain bool) bool {
	names := []string{f.step.Name, f.step.Stem()}
	switch {
	case r.step != "" && !slices.Contains(names, r.step), r.stepPattern != nil && !slices.ContainsFunc(names, r.stepPattern.MatchString):
		return false
	case r.output == nil:
		return true
	case r.Category == environment.Category && r.step == "" && r.stepPattern == nil:
		// Words that any step may print do not outweigh a known cause.
		return !certain && f.blamesEnvironment(r.output)
	default:
		return len(f.found(r.output)) > 0
	}
}

// failure is a finding, with the step that reported it.
type failure struct {
	evidence.Finding
	step *stepOutput
}

// known is the class that follows from the rule, the exit code and the step.
// It is not certain when the output may know better.
func (f failure) known() (class Class, certain bool) {
	const cannotExecute, notFound = 126, 127
	if class, ok := byRules[f.Rule]; ok {
		return class, true
	}
	if !slices.Contains(opaque, f.Rule) {
		return f.step.usual(), true
	}
	if f.step.exitCode == cannotExecute || f.step.exitCode == notFound {
		return environment, true
	}
	return f.step.usual(), false
}

func (f failure) blamesEnvironment(pattern *regexp.Regexp) bool {
	aboutCode := f.step.usual() == implementation
	return slices.ContainsFunc(f.found(pattern), func(phrase string) bool { return !aboutCode || !slices.Contains(vague, phrase) })
}

// found lists what a pattern matches in the finding and in its step's output.
func (f failure) found(pattern *regexp.Regexp) []string {
	if _, done := f.step.matches[pattern]; !done {
		f.step.matches[pattern] = phrases(pattern, ansi.Strip(f.step.text))
	}
	return append(phrases(pattern, f.Message+"\n"+f.Seen), f.step.matches[pattern]...)
}

// phrases matches line by line, as the shell Lattice does. A few tell all that is needed.
func phrases(pattern *regexp.Regexp, text string) []string {
	var found []string
	for line := range strings.Lines(text) {
		for _, phrase := range pattern.FindAllString(strings.TrimRight(line, "\r\n"), -1) {
			if phrase = strings.ToLower(phrase); !slices.Contains(found, phrase) {
				found = append(found, phrase)
			}
		}
		if len(found) > len(vague) {
			break
		}
	}
	return found
}

// stepOutput searches a step's output once for each pattern, however many findings it has.
type stepOutput struct {
	manifest.Step
	exitCode int
	text     string
	matches  map[*regexp.Regexp][]string
}

func (s *stepOutput) usual() Class {
	if class, ok := bySteps[cmp.Or(s.Builtin, s.Stem())]; ok {
		return class
	}
	if s.RunsTests() {
		return implementation
	}
	return unknown
}
