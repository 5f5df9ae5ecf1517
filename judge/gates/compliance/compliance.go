// Package compliance checks that a spec says what it rests on, and what is still unknown.
package compliance

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/gates/teamrules"
	"lattice/judge/manifest"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

// The findings of compliance.
const (
	noBasis     = "context-missing"
	noSources   = "context-unsourced"
	noQuestions = "questions-unrecorded"
	noFile      = "knowledge-missing"
	noAnchor    = "knowledge-anchor-missing"
	ruleUncited = "rule-uncited"
	noAnswers   = "rule-questions-unanswered"
	noDecision  = "rule-update-undecided"
)

// Gate replaces the shell Lattice's compliance.sh.
var Gate = gate.Gate{
	Name: evidence.StepCompliance,
	Doc:  "Checks a spec's Context Basis, the knowledge that it cites, and the rules that it must answer to. It only advises, unless it is strict.",
	Rules: []gate.Rule{
		{Code: noBasis, Doc: "The spec has no Context Basis."},
		{Code: noSources, Doc: "Its Context Basis names no source."},
		{Code: noQuestions, Doc: "It neither lists open questions nor says that there are none."},
		{Code: noFile, Doc: "It cites a knowledge file that does not exist."},
		{Code: noAnchor, Doc: "It cites a heading that the file does not have."},
		{Code: ruleUncited, Doc: "A rule of the base plainly matches the change, and no Context Basis cites it."},
		{Code: noAnswers, Doc: "A matching or cited rule has pre-design questions that the design does not answer."},
		{Code: noDecision, Doc: "A finished spec does not say whether the rules need updating."},
	},
	Phase:    gate.Beside,
	Waivable: true,
	Run:      run,
}

// audit is one run of the gate.
type audit struct {
	*library
	specsDir string
	record   evidence.Compliance
	findings []evidence.Finding
}

func run(_ context.Context, pass *gate.Pass) (gate.Outcome, error) {
	a := audit{library: newLibrary(pass.Change.Head, pass.Manifest.KnowledgeDir), specsDir: pass.Manifest.Specs.Dir}
	a.record.Strict = slices.Contains(pass.Step.Args, "--strict") || pass.Manifest.Judge.LevelOf(pass.Step) == manifest.Block
	a.record.KnowledgeFiles = a.count()
	var designs []*design
	checked := 0
	for _, s := range teamrules.Judged(pass.Change) {
		b, err := a.basisOf(s.Head)
		if err != nil {
			return gate.Outcome{}, err
		}
		// A draft that is still being clarified cannot know all this yet.
		d := &design{Spec: s, basis: b, blocks: a.record.Strict && (s.Owed || s.Head.Status != spec.Clarifying)}
		before := len(a.record.Checks)
		if err := a.check(d); err != nil {
			return gate.Outcome{}, err
		}
		if designs = append(designs, d); len(a.record.Checks) > before {
			checked++
		}
	}
	var cited map[*rulebook.Entry]bool
	reach, err := teamrules.Read(pass)
	if err == nil && reach.HasRules() {
		cited, err = a.checkRules(pass.Change, reach, designs)
		checked = len(designs)
	}
	outcome := a.outcome(len(pass.Change.Specs), checked)
	if errors.Is(err, teamrules.ErrOverLimit) {
		outcome.Unchecked = err.Error()
		return outcome, nil
	} else if err != nil {
		return outcome, err
	}
	outcome.Rules = reach.Touched(cited)
	return outcome, nil
}

func (a *audit) outcome(specs, checked int) gate.Outcome {
	switch {
	case specs == 0:
		return gate.NotApplicable("the change has no spec")
	case checked == 0:
		return gate.NotApplicable("no spec of the change needs a Context Basis or cites knowledge")
	}
	outcome := gate.Checked(english.Plural(checked, "spec", "")+" checked", a.findings...)
	outcome.Compliance = &a.record
	return outcome
}

func (a *audit) check(d *design) error {
	s, b, blocks := d.Spec, d.basis, d.blocks
	if b.named || a.needsBasis(s.Head) {
		a.checkBasis(s.ID, b, blocks)
	} else if len(b.citations) == 0 {
		return nil
	}
	faults, cited := 0, 0
	for _, c := range b.citations {
		finding, isKnowledge, err := a.verify(c)
		if err != nil {
			return err
		}
		if isKnowledge {
			cited++
		}
		if finding.Rule != "" {
			if faults++; faults <= maxFaults {
				// Elsewhere a spec may name a page that it has yet to write.
				a.report("knowledge_reference", finding, blocks && c.inBasis)
			}
		}
	}
	switch {
	case faults > maxFaults:
		a.findings[len(a.findings)-1].Message += " (and " + english.Plural(faults-maxFaults, "more citation", "") + ")"
	case faults == 0 && cited > 0:
		a.note("knowledge_reference", "pass", "the knowledge that "+s.ID+" cites exists")
	case faults == 0 && b.Line > 0 && (b.named || a.needsBasis(s.Head)):
		a.note("knowledge_reference", "skip", s.ID+" cites no knowledge")
	}
	return nil
}

// maxFaults bounds the broken citations that are reported for one spec.
const maxFaults = 20

// needsBasis spares by default the dialects that have no such section. Under
// strict it spares none that a person writes, or a change of dialect would be a way out.
func (a *audit) needsBasis(s *spec.Spec) bool {
	switch s.Dialect {
	case spec.Lattice:
		return true
	case spec.FreeForm:
		return a.record.Strict || strings.HasPrefix(s.Path, a.specsDir+"/") && strings.EqualFold(path.Base(s.Path), "spec.md")
	case spec.OpenSpec:
		return a.record.Strict && s.Delta != nil
	default:
		return a.record.Strict
	}
}

// basisOf looks in the proposal too, which is where an OpenSpec change gives its reasons.
func (a *audit) basisOf(s *spec.Spec) (basis, error) {
	if s.YAML != nil {
		return yamlBasis(s), nil
	}
	own, folder := markdownBasis(s.Path, s.Document), spec.Locate(s.Path).Proposal
	proposal := path.Join(folder, "proposal.md")
	if own.named || folder == "" || a.tree.ID(proposal) == "" {
		return own, nil
	}
	page, err := a.page(proposal)
	if err != nil {
		return own, err
	}
	b := markdownBasis(proposal, page.Document)
	b.citations = append(b.citations, own.citations...)
	return b, nil
}

func (a *audit) checkBasis(id string, b basis, blocks bool) {
	addBasis, addSource, addQuestions := `Add a section "Context Basis", with a table of sources and the fact taken from each.`,
		`Add a row or a line such as "Source: the request in ticket 12", and the fact taken from it.`, `Add a row or a line "Open questions: None", or list them.`
	if spec.IsYAMLFile(b.File) {
		addBasis, addQuestions = `Add the key "sources", with a list of what the spec rests on.`, `Add "open_questions: []", or list them there.`
		addSource = addBasis
	}
	require := func(check string, holds bool, passed string, finding evidence.Finding) {
		if finding.Place = (evidence.Place{File: b.File, Line: max(b.Line, 1)}); holds {
			a.note(check, "pass", id+passed)
		} else {
			a.report(check, finding, blocks)
		}
	}
	require("context_basis", b.Line > 0, " has a Context Basis", evidence.Finding{
		Rule: noBasis, Message: id + " has no Context Basis", Expected: "the facts that the spec rests on, their sources, and the open questions", Next: addBasis + " " + addQuestions,
	})
	if b.Line == 0 {
		return
	}
	if b.sourced || b.asks {
		a.note("context_structure", "pass", id+" records sources or open questions")
	} else {
		a.note("context_structure", "warning", id+" records neither sources nor open questions")
	}
	require("source_trace", b.sourced, " names its sources", evidence.Finding{
		Rule: noSources, Message: "The Context Basis of " + id + " names no source", Expected: "at least one source, such as a request, code or a knowledge file",
		Seen: "nothing but empty rows, placeholders, N/A or unsourced text", Next: addSource,
	})
	require("ambiguity_tracking", b.asks, " records its open questions", evidence.Finding{
		Rule: noQuestions, Message: id + " does not record its open questions", Expected: "the open questions, or None", Next: addQuestions,
	})
}

func (a *audit) report(check string, finding evidence.Finding, blocks bool) {
	if finding.Severity = evidence.Advice; blocks {
		finding.Severity = evidence.Failure
	}
	a.findings = append(a.findings, finding)
	a.note(check, "warning", finding.Message)
}

func (a *audit) note(check, status, message string) {
	a.record.Checks = append(a.record.Checks, evidence.GateFinding{Check: check, Status: status, Message: message})
}
