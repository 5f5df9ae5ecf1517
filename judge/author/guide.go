package author

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"lattice/judge/evidence"
	"lattice/judge/plan"
	"lattice/judge/spec"
)

// Stage is a part of the workflow.
type Stage string

// The stages, in order.
const (
	Specification  Stage = "specification"
	Planning       Stage = "planning"
	Implementation Stage = "implementation"
	Review         Stage = "review"
	Verification   Stage = "verification"
	Finished       Stage = "done"
)

// Guidance says where a spec stands, and what to do next.
type Guidance struct {
	Header
	Host       string `json:"host"`
	Status     string `json:"status"`
	Scaffolded bool   `json:"scaffolded"`
	Step
	MissingArtifacts []string `json:"missing_artifacts"`
	Mode             string   `json:"mode"`
	SpecDir          string   `json:"spec_dir"`
	RunDir           string   `json:"run_dir"`
	VerifyCommand    string   `json:"verify_command"`
	AutomationPolicy string   `json:"automation_policy"`
	StopConditions   []string `json:"stop_conditions"`
	// Candidates are the specs that could be meant, when none was named.
	Candidates []string `json:"candidates,omitempty"`
}

// Step is the next thing to do. Its Command is empty only when the work is done.
type Step struct {
	Stage   Stage  `json:"stage"`
	Reason  string `json:"route_reason"`
	Action  string `json:"next_action"`
	Command string `json:"command_hint"`
}

// guide returns no work when it finds no one spec. The mode is for a spec that is yet to be written.
func (d *Desk) guide(specName, mode string) (Guidance, *work, error) {
	g := Guidance{
		Header: header("guide", specName), Host: "lattice", Status: "none", MissingArtifacts: []string{}, VerifyCommand: "lattice judge",
		AutomationPolicy: "Do the next action, run its command, and ask again. Never tick a box or edit a status, review.md or verify.md by hand.",
		StopConditions:   []string{"a command exits with 2", "route_reason is needs_person or waiting", "the spec has a question that only its owner can answer"},
	}
	if mode != "" {
		mode = " --mode " + mode
	}
	w, err := d.load(specName)
	if unknown, ok := errors.AsType[unknownSpec](err); ok && !strings.Contains(unknown.name, "/") {
		g.SpecID, g.MissingArtifacts = unknown.name, []string{"spec.md"}
		g.Step = Step{Specification, "missing_specification_artifacts", "Write the spec, since " + unknown.Error() + ".", command("spec new", unknown.name) + mode}
		return g, nil, nil
	} else if several, ok := errors.AsType[severalSpecs](err); ok {
		g.Step, g.Candidates = Step{Specification, "several_specs", "Name one of these specs: " + strings.Join(several, ", ") + ".", command("guide", several[0])}, several
		return g, nil, nil
	} else if errors.Is(err, errNoSpec) {
		g.Step = Step{Specification, "no_spec", "No spec is under way. Start one, with a name of your own.", "lattice spec new NAME" + mode}
		return g, nil, nil
	} else if err != nil {
		return Guidance{}, nil, err
	}

	g.SpecID, g.Status, g.Scaffolded, g.Mode = w.ID, cmp.Or(string(w.Status), "none"), w.isScaffold(), w.mode()
	g.SpecDir, g.RunDir, g.VerifyCommand = path.Dir(w.Path), evidenceRoot(w.ID, ""), command("judge --spec", w.name)
	for file, isMissing := range map[string]bool{path.Base(w.planFile): w.Plan == nil, plan.ReviewFile: w.Review == nil, plan.VerificationFile: w.Verification == nil && w.keepsStatus()} {
		if isMissing {
			g.MissingArtifacts = append(g.MissingArtifacts, file)
		}
	}
	slices.Sort(g.MissingArtifacts)
	if step := w.beforeTasks(); step != nil {
		g.Step = *step
	} else if len(w.Plan.Open()) > 0 {
		g.Step, err = d.duringTasks(w)
	} else {
		g.Step = d.afterTasks(w)
	}
	return g, w, err
}

func (w *work) beforeTasks() *Step {
	switch {
	case w.Status == spec.Deprecated:
		return &Step{Finished, "deprecated_spec", "The spec is deprecated, and owes nothing.", ""}
	case w.keepsStatus() && w.Status == spec.Clarifying:
		return &Step{Specification, "clarifying_spec", "Settle the open questions in " + w.Path + ".", w.statusCommand(spec.Drafted)}
	case w.isScaffold():
		return &Step{Specification, "scaffolded_spec", "Edit " + w.Path + ". " + notFilledIn, command("judge --only spec-lint --spec", w.name)}
	case w.keepsStatus() && !slices.Contains(plan.Stages(), w.Status):
		return &Step{Specification, "unknown_status", "Give the spec a status.", w.statusCommand(spec.Drafted)}
	case w.Plan == nil && w.TaskList() != "":
		return &Step{Planning, "missing_plan", "Write " + w.planFile + " with " + w.planCommand() + ".", command("plan lint", w.name)}
	case w.Plan == nil:
		return &Step{Planning, "missing_plan", "Start a plan from the criteria.", w.planCommand()}
	case w.checkPlan() != nil:
		return &Step{Planning, "invalid_plan", "Mend the problems of " + w.planFile + ".", command("plan lint", w.name)}
	case w.keepsStatus() && w.Status == spec.Drafted:
		return &Step{Planning, "unconfirmed_plan", "Read the plan over, and mark the spec as planned.", w.statusCommand(spec.Planned)}
	case w.keepsStatus() && w.Status.Built() && len(w.Plan.Open()) > 0:
		return &Step{Implementation, "status_ahead", "The spec says " + string(w.Status) + ", and has open tasks. Set it back.", w.statusCommand(spec.Planned)}
	default:
		return nil
	}
}

func (d *Desk) duringTasks(w *work) (Step, error) {
	claims, err := d.claims(w)
	if ready := d.ready(w, claims); len(ready) > 0 {
		t := w.describe(ready[0], claims[ready[0].ID])
		switch briefed, _ := d.read(path.Join(t.EvidenceRoot, "brief.md")); {
		case t.State == Failed:
			return Step{Implementation, "failed_task", "Mend " + t.ID + ". " + t.Reason, w.memory.attemptAt(ready[0]).Command}, err
		case briefed != nil:
			return Step{Implementation, "incomplete_plan", "Do " + t.ID + " as " + path.Join(t.EvidenceRoot, "brief.md") + " says: " + t.Title, w.completeCommand(ready[:1])}, err
		default:
			return Step{Implementation, "incomplete_plan", "Read the brief of " + t.ID + ": " + t.Title, command("task brief", w.name, t.ID)}, err
		}
	}
	for _, t := range w.Plan.Open() {
		if w.memory.attemptAt(t).State == InReview {
			action := "The judge leaves " + t.ID + " to a person. Open the pull request, where a maintainer decides. The person who checked it can then close the task."
			return Step{Implementation, "needs_person", action, w.completeCommand([]plan.Task{t}) + " --accepted-by NAME"}, err
		}
	}
	return Step{Implementation, "waiting", "Others hold the tasks that come next.", command("task list", w.name)}, err
}

func (d *Desk) afterTasks(w *work) Step {
	if !w.keepsStatus() {
		return Step{Verification, "unjudged_ticks", "Every task is ticked. Only a run shows that the criteria hold.", command("judge --spec", w.name)}
	} else if w.Status == spec.Planned {
		return Step{Implementation, "unjudged_ticks", "Every task is ticked. Have the judge confirm the whole spec.", w.statusCommand(spec.Implemented)}
	}
	reason, message := w.reviewFault()
	// A summary needs a current package, so one of other work than the review's came after it.
	file, packaged := d.packaged(w, wholeBranch)
	if packaged != "" && !w.memory.failed(wholeBranch, packaged) && (w.Review == nil || w.Review.Work != packaged || reason == invalidReview) && (reason != "" || w.Status != spec.Verified) {
		action := "Give " + file + " to a reviewer who did not write the code, and who answers pass, fail or cannot_verify for each V."
		return Step{Review, cmp.Or(reason, "stale_review"), action, w.summaryCommand(wholeBranch)}
	} else if reason != "" {
		return Step{Review, reason, message, w.reviewCommand("package", wholeBranch)}
	}
	if v := w.Verification; v == nil {
		return w.verifyStep("missing_verification_evidence", "Have the judge verify the spec, and write verify.md.")
	} else if w.Status != spec.Verified || !v.Covers(w.Spec) || v.Work != w.Review.Work || plan.IsBlank(v.Knowledge) {
		return w.verifyStep("unverified_evidence", "verify.md is not from a run on this spec and its review. Have the judge write it.")
	} else if v.Verdict != string(evidence.VerdictPass) {
		return Step{Finished, "complete", "Commit the work and open the pull request. It needs a maintainer's approval.", ""}
	}
	return Step{Finished, "complete", "Commit the work and open the pull request.", ""}
}

func (w *work) verifyStep(reason, action string) Step {
	verify := w.statusCommand(spec.Verified)
	if strings.HasSuffix(verify, knowledgePrompt) {
		action += " In place of " + knowledgePrompt + `, say which rule needs updating, or "No rule update is needed".`
	}
	return Step{Verification, reason, action, verify}
}
