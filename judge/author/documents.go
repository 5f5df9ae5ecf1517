package author

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"lattice/judge/checkpoint"
	"lattice/judge/plan"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
	"lattice/judge/workspace"
)

// Document is a page that was written for an agent or a reviewer.
type Document struct {
	Header
	TaskID string `json:"task_id"`
	File   string `json:"file"`
	Text   string `json:"text"`
	// Rules has the paths of the rules in a brief.
	Rules       []string `json:"rules,omitempty"`
	NextCommand string   `json:"next_command"`
}

func (d *Desk) publish(doc Document, name string, p page) (Document, error) {
	doc.File, doc.Text = path.Join(evidenceRoot(doc.SpecID, doc.TaskID), name), string(p.bytes())
	return doc, d.write(doc.File, p.bytes())
}

// BriefRequest names a task. Phase and Agent narrow the rules, and are empty for any.
type BriefRequest struct {
	Spec  string `json:"spec,omitempty"`
	Task  string `json:"task"`
	Phase string `json:"phase,omitempty"`
	Agent string `json:"agent,omitempty"`
}

// Brief writes all that one task needs, and notes the working tree as the task starts.
func (d *Desk) Brief(ctx context.Context, r BriefRequest) (Document, error) {
	w, t, err := d.loadTask(r.Spec, r.Task)
	if err != nil {
		return Document{}, err
	}
	doc := Document{Header: header("task-brief", w.ID), TaskID: t.ID, NextCommand: w.completeCommand([]plan.Task{t})}
	var p page
	p.block("# " + t.ID + " of " + escape(w.ID) + ": " + escape(t.Title))
	p.block("The spec is " + escape(w.Path) + ", and its mode is " + w.mode() + ".")
	p.section("Goal", w.section("intent", "objective", "goal", "background", "目标", "背景"))
	p.section("Policy", w.section("execution policy", "执行策略"))
	p.section("Constraints", w.Plan.Section(plan.ConstraintsSection))
	p.section("Task", w.Plan.Source(t))
	p.criteria(w.criteriaOf(t))
	p.section("Last attempt", escape(w.memory.attemptAt(t).Message))
	p.section("To finish", w.howToFinish(t)+" Leave the box alone, and run:\n\n    "+doc.NextCommand)

	request := rulebook.Request{Phase: r.Phase, Agent: r.Agent, Text: t.Title + "\n" + t.Fields[plan.Scope].Text, Now: d.Now()}
	for _, c := range w.criteriaOf(t) {
		request.Text += "\n" + c.Text
	}
	for _, field := range []plan.Field{plan.Files, plan.TestFile} {
		request.Text += "\n" + t.Fields[field].Text
	}
	selection, err := d.Rules().Select(ctx, rulebook.Work{Request: request})
	if err != nil {
		return Document{}, err
	}
	for _, rule := range selection.Selected {
		doc.Rules = append(doc.Rules, rule.Path)
		p.code("Rule: "+escape(rule.Path), "markdown", rule.Text)
	}
	if !t.Done {
		if err := checkpoint.Begin(ctx, d.Root, w.ID, t.ID); err != nil {
			return Document{}, err
		}
	}
	return d.publish(doc, "brief.md", p)
}

func (w *work) howToFinish(t plan.Task) string {
	if t.Kind == plan.Red {
		return "Write a test for each criterion, which cites its id. It must run and fail, so add a stub for it to call, and no more."
	}
	text := "Each criterion needs a test that cites its id, passes, and fails when the code is broken."
	if others := w.Plan.Sharing(w.cites, t, plan.Implementation); len(others) > 0 && w.TaskList() == "" {
		text += " It shares criteria with " + strings.Join(taskIDs(others), ", ") + ": if they cannot pass without that work, do it too and name those tasks as well."
	}
	return text
}

// section returns the text under the spec's first heading that ends in one of some names.
func (w *work) section(names ...string) string {
	var lines []string
	level := 0
	for _, line := range w.Lines {
		switch {
		case level == 0:
			if line.Level > 0 && !line.Title && slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(spec.Words(line.Text), name) }) {
				level = line.Level
			}
		case line.Level > 0 && line.Level <= level:
			return strings.Join(lines, "\n")
		case line.Item:
			lines = append(lines, "- "+line.Source)
		default:
			lines = append(lines, line.Source)
		}
	}
	return strings.Join(lines, "\n")
}

// PackageRequest asks for what a reviewer reads.
type PackageRequest struct {
	Spec string `json:"spec,omitempty"`
	// Task is empty for all the spec's work.
	Task string `json:"task,omitempty"`
	Base string `json:"base,omitempty"`
}

const maxPatchBytes = 4 << 20

// Package writes the criteria and the whole change since the base, committed or not.
func (d *Desk) Package(ctx context.Context, r PackageRequest) (Document, error) {
	w, err := d.load(r.Spec)
	if err != nil {
		return Document{}, err
	}
	id, tasks, err := w.reviewed(r.Task)
	if err != nil {
		return Document{}, err
	}
	digest, err := d.digest(ctx, w)
	if err != nil {
		return Document{}, err
	}
	doc := Document{Header: header("review-package", w.ID), TaskID: id, NextCommand: w.summaryCommand(id)}
	var p page
	p.frontMatter(append(doc.fields(), "task_id", id, "work_digest", digest)...)
	p.block("# Review package for " + escape(w.ID))
	p.block("Read " + escape(w.Path) + " and the change below. Then answer, with pass, fail or cannot_verify for each V:\n\n    " + doc.NextCommand)
	if tasks == nil {
		p.criteria(slices.DeleteFunc(slices.Clone(w.Criteria), func(c spec.Criterion) bool { return c.Deprecated }))
	} else {
		p.section("Task", w.Plan.Source(tasks[0]))
		p.criteria(w.criteriaOf(tasks...))
	}
	if err := d.addChange(ctx, w, &p, r.Base); err != nil {
		return Document{}, err
	}
	return d.publish(doc, packageFile, p)
}

func (d *Desk) addChange(ctx context.Context, w *work, p *page, base string) error {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return err
	}
	defer repo.Close()
	_, head, err := repo.Snapshot(ctx)
	if err == nil && base == "" {
		base, err = w.reviewBase(ctx, repo)
	}
	var start string
	if err == nil {
		start, err = repo.Resolve(ctx, base)
	}
	if err == nil {
		start, err = repo.MergeBase(ctx, start, head)
	}
	if err != nil {
		return err
	}
	heading := "Change since " + escape(base)
	switch patch, err := repo.Patch(ctx, start, head, maxPatchBytes); {
	case errors.Is(err, workspace.ErrTooLarge):
		p.section(heading, "It is too large to show. Read it with `git diff "+start+"`, and `git status` for new files.")
	case err != nil:
		return err
	case patch == "":
		p.section(heading, "There is none. If the work is on that branch already, give the commit before it as --base.")
	default:
		p.code(heading, "diff", patch)
	}
	return nil
}

// reviewBase is the default branch or, for work on that branch itself, the commit before the plan.
func (w *work) reviewBase(ctx context.Context, repo *workspace.Local) (string, error) {
	base, err := repo.DefaultBranch(ctx)
	if err != nil || repo.Branch(ctx, "HEAD") != strings.TrimPrefix(base, "origin/") {
		return base, err
	}
	before, err := repo.Before(ctx, base, w.planFile)
	return cmp.Or(before, base), err
}

// Rules is the working tree's rules and knowledge.
func (d *Desk) Rules() rulebook.Worktree {
	return rulebook.Worktree{Root: d.Root, Manifest: d.manifest}
}
