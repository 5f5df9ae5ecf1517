package speclint

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lazy"
	"lattice/judge/spec"
)

// PrismGate replaces PrismSpec's lint.sh.
var PrismGate = gate.Gate{
	Name:     "prismspec-lint",
	Doc:      "Checks that the pull request's specs, plans and verification notes follow PrismSpec.",
	Rules:    []gate.Rule{unreadable, unfilled, noCriteria, missingSection, noMode, noApproval, planMissing, planIncomplete, evidenceMissing},
	Phase:    gate.Beside,
	Waivable: true,
	Run:      runPrism,
}

var (
	noMode     = gate.Rule{Code: "spec-execution-mode", Doc: "The spec does not say whether its mode is plan or tdd."}
	noApproval = gate.Rule{Code: "spec-approval", Doc: "The spec does not record how it was approved."}
)

func runPrism(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
	mode := "all"
	for _, arg := range pass.Step.Args {
		if slices.Contains([]string{"spec", "plan", "evidence", "all", "skillpack"}, arg) {
			mode = arg
		}
	}
	if mode == "skillpack" {
		return gate.NotApplicable("skillpack checks PrismSpec's own files, which the judge does not use"), nil
	}
	own := slices.DeleteFunc(slices.Clone(pass.Change.Specs), func(s *change.Spec) bool { return s.Head != nil && s.Head.Dialect != spec.Lattice })
	if len(own) == 0 && len(pass.Change.Specs) > 0 {
		return gate.NotApplicable("the change's specs are in other dialects than PrismSpec's"), nil
	}
	return lintEach(own, func(s *change.Spec) ([]evidence.Finding, error) {
		var findings []evidence.Finding
		if mode == "all" || mode == "spec" {
			findings = excuse(s, lintPrism)
		}
		for _, c := range companions {
			if mode != "all" && mode != c.mode {
				continue
			}
			found, err := c.lint(pass.Change.Head, s)
			if err != nil {
				return nil, err
			}
			findings = append(findings, found...)
		}
		return findings, nil
	})
}

var prismSections = []*section{intent, scope, contextBasis, risk, verification}

func lintPrism(s *spec.Spec) []evidence.Finding {
	return slices.Concat(
		checkScaffold(s), checkHasCriteria(s), checkSections(s, inTemplate(s, prismSections)),
		executionMode.check(s), approval.check(s),
	)
}

// choice is a decision that a spec records in its front matter or its body.
type choice struct {
	rule      gate.Rule
	key, name string
	values    []string
	// label matches what stands before the value in the body.
	label func() *regexp.Regexp
}

var (
	executionMode = choice{
		noMode, "execution_mode", "execution mode", []string{"plan", "tdd"},
		lazy.Regexp(`^((execution[_ -]?)?mode|(执行)?模式)$`),
	}
	approval = choice{
		noApproval, "approval", "approval", []string{"explicit", "inferred", "skipped-with-reason"},
		lazy.Regexp(`^(approval( status)?|status|(审批)?状态)$`),
	}
)

// read returns the value that the spec chose, if any.
func (c choice) read(s *spec.Spec) string {
	if value := c.chosen(field(s, c.key)); value != "" {
		return value
	}
	for i, passage := range s.Prose {
		label, value, found := strings.Cut(strings.ToLower(spec.Fold(passage.Text)), ":")
		if !found && i+1 < len(s.Prose) && s.Prose[i+1].Line == passage.Line {
			value = strings.ToLower(spec.Fold(s.Prose[i+1].Text))
		}
		if c.label().MatchString(strings.Trim(label, "* ")) && c.chosen(value) != "" {
			return c.chosen(value)
		}
	}
	return ""
}

// chosen returns the value that text starts with, unless text is still the
// template's list of them all.
func (c choice) chosen(text string) string {
	words := spec.Words(text) + " "
	for _, value := range c.values {
		rest, found := strings.CutPrefix(words, spec.Words(value)+" ")
		if found && !slices.ContainsFunc(c.values, func(other string) bool { return strings.HasPrefix(rest, spec.Words(other)+" ") }) {
			return value
		}
	}
	return ""
}

func (c choice) check(s *spec.Spec) []evidence.Finding {
	if c.read(s) != "" {
		return nil
	}
	written := s.Fields[c.key]
	return []evidence.Finding{fail(c.rule, s.Path, written.Line, text{
		Message:  s.ID + " records no " + c.name,
		Expected: "one of: " + strings.Join(c.values, ", "),
		Seen:     cmp.Or(excerpt(written.Text), "no "+c.key+" in the front matter"),
		Next:     "Set " + c.key + " in the front matter to one of those values.",
	})}
}
