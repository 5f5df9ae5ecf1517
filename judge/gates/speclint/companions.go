package speclint

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lattice/judge/change"
	"lattice/judge/evidence"
	"lattice/judge/gate"
	"lattice/judge/lang"
	"lattice/judge/lazy"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

var (
	planMissing     = gate.Rule{Code: "spec-plan-missing", Doc: "There is no plan.md beside the spec."}
	planIncomplete  = gate.Rule{Code: "spec-plan-incomplete", Doc: "The plan lacks tasks, criteria or labels."}
	evidenceMissing = gate.Rule{Code: "spec-evidence-missing", Doc: "There is no verify.md with commands or results beside the spec."}
)

// companion is a file that PrismSpec keeps beside a spec.
type companion struct {
	name string
	// mode is the argument of lint.sh that checks it.
	mode                string
	missing, incomplete gate.Rule
	// due is the status from which the file must exist, even with no code owed.
	due   spec.Status
	needs func(*spec.Spec) []need
}

// need is something that a companion must hold somewhere.
type need struct {
	what, example string
	metBy         func(text string) bool
}

func matches(pattern string) func(string) bool {
	expression := lazy.Regexp(pattern)
	return func(text string) bool { return expression().MatchString(text) }
}

func labelled(name, aliases string) need {
	return need{"a " + name + " label", "- " + name + ": ...", matches(`(?i)(` + name + `|` + aliases + `)[ *]*:`)}
}

var (
	planNeeds = []need{
		{"a reference to a criterion", "AC-1", func(text string) bool { return spec.MayCite([]byte(text)) }},
		{"a verification step", "- Verification: go test ./...", matches(`(?i)verif|test|lint|build|验证|测试`)},
		{"a task id", "- [ ] T1: Round prices", matches(`(?m)(^|[^A-Za-z0-9])(T|RED-)\d+($|[^A-Za-z0-9])`)},
		{"a Mode label of plan or tdd", "- Mode: plan", matches("(?i)(mode|模式)[ *]*:[ *`]*(plan|tdd)")},
		labelled("Scope", "范围"),
		labelled("Evidence", "证据"),
		labelled("Brief", "任务简报"),
		labelled("Review package", "评审包"),
		labelled("Done when", "完成条件"),
	}
	redTask       = need{"a red-test task, which the tdd mode needs", "- [ ] RED-1: Rounding fails", matches(`(?i)\bRED-\d|\bred test|failing test|红灯|失败测试`)}
	evidenceNeeds = []need{{"a command or its result", "go test ./... passed", matches(`(?i)command|exit|pass|fail|pipeline|test|build|lint|命令|通过|失败`)}}

	companions = []companion{
		{"plan.md", "plan", planMissing, planIncomplete, spec.Planned, func(s *spec.Spec) []need {
			if executionMode.read(s) == "tdd" {
				return append(slices.Clip(planNeeds), redTask)
			}
			return planNeeds
		}},
		{"verify.md", "evidence", evidenceMissing, evidenceMissing, spec.Verified, func(*spec.Spec) []need { return evidenceNeeds }},
	}
)

func (c companion) lint(head lang.Source, s *change.Spec) ([]evidence.Finding, error) {
	file := path.Join(path.Dir(s.Path), c.name)
	if head.ID(file) == "" {
		return []evidence.Finding{c.absent(s)}, nil
	}
	content, err := head.Read(file)
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	var document spec.Document
	if err == nil {
		document, err = spec.ParseDocument(content)
	}
	if err != nil {
		return []evidence.Finding{cannotRead(file, err)}, nil
	}
	return c.check(file, document, s.Head), nil
}

// absent only advises a spec that is merged before its code and before the file is due.
func (c companion) absent(s *change.Spec) evidence.Finding {
	f := fail(c.missing, s.Path, s.Head.StatusLine, text{
		Message:  s.Head.ID + " has no " + c.name,
		Expected: path.Join(path.Dir(s.Path), c.name),
		Seen:     "no such file",
		Next:     "Write " + c.name + " beside the spec, and commit it.",
	})
	if !s.Owed && slices.Index(statuses, s.Head.Status) < slices.Index(statuses, c.due) {
		return advise(f)
	}
	return f
}

func (c companion) check(file string, document spec.Document, s *spec.Spec) []evidence.Finding {
	var visible strings.Builder
	for _, passage := range document.Prose {
		visible.WriteString(passage.Text + "\n")
	}
	for _, block := range document.Code {
		visible.WriteString(block.Text)
	}
	content := spec.Fold(visible.String())
	var findings []evidence.Finding
	for _, n := range c.needs(s) {
		if !n.metBy(content) {
			findings = append(findings, fail(c.incomplete, file, 1, text{
				Message:  c.name + " lacks " + n.what,
				Expected: n.what,
				Seen:     "none in the file",
				Next:     "Add one, such as: " + n.example,
			}))
		}
	}
	return findings
}
