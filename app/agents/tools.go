package agents

import (
	"context"

	"lattice/judge/author"
	"lattice/judge/rulebook"
	"lattice/judge/spec"
)

// The inputs leave out what only a person or a reviewer may say: accepting a doubt, forcing a status, and a review's verdict.
type (
	ofSpec struct {
		Spec string `json:"spec,omitempty" jsonschema:"the spec's id or path; by default the one under way"`
	}
	ofTask struct {
		ofSpec
		Task string `json:"task" jsonschema:"the task's id, such as T1"`
	}
	against struct {
		Base string `json:"base,omitempty" jsonschema:"the branch to judge against; by default the default branch"`
	}
	audience struct {
		Phase string `json:"phase,omitempty" jsonschema:"the phase of the work, as the rules name it; by default any"`
		Agent string `json:"agent,omitempty" jsonschema:"who does the work, as the rules name it; by default any"`
	}
	searchInput struct {
		Query string `json:"query" jsonschema:"words in any language, identifiers or paths"`
		Limit int    `json:"limit,omitempty" jsonschema:"the most pages to return"`
	}
	selectInput struct {
		audience
		Task   string   `json:"task,omitempty" jsonschema:"the work, in words"`
		Spec   string   `json:"spec,omitempty" jsonschema:"a spec that describes the work"`
		Paths  []string `json:"paths,omitempty" jsonschema:"files that the work touches, from the top of the repository"`
		Budget int      `json:"budget,omitempty" jsonschema:"the most bytes of text to select"`
	}
	nextInput struct {
		ofSpec
		Claim bool `json:"claim,omitempty" jsonschema:"also keep other agents off the task, for two hours"`
	}
	briefInput struct {
		ofTask
		audience
	}
	completeInput struct {
		ofSpec
		against
		Tasks []string `json:"tasks" jsonschema:"the ids of the tasks, which pass or fail together"`
	}
	statusInput struct {
		ofSpec
		against
		Status    spec.Status `json:"status" jsonschema:"clarifying, drafted, planned, implemented or verified"`
		Knowledge []string    `json:"knowledge,omitempty" jsonschema:"for verified: the lessons worth a rule, or why no rule needs updating"`
	}
)

func (s server) addTools() {
	add(s, "guide", reads, "Say which stage a spec is at, and what to do next.",
		func(_ context.Context, d *author.Desk, in ofSpec) (author.Guidance, error) {
			return d.Guide(author.GuideRequest{Spec: in.Spec})
		})
	add(s, "context_search", reads, "Search the team's rules and knowledge.",
		func(_ context.Context, d *author.Desk, in searchInput) (rulebook.Results, error) {
			return d.Rules().Search(rulebook.Search{Query: in.Query, Limit: in.Limit})
		})
	add(s, "context_select", writes, "Return the text of the rules that apply to a piece of work, with the reasons, and record the choice.", selectRules)
	add(s, "plan_lint", reads, "Check a spec's plan.",
		func(_ context.Context, d *author.Desk, in ofSpec) (author.Linted, error) { return d.LintPlan(in.Spec) })
	add(s, "task_list", reads, "List a spec's tasks and their states.",
		func(_ context.Context, d *author.Desk, in ofSpec) (author.TaskList, error) { return d.Tasks(in.Spec) })
	add(s, "task_next", writes, "Name the next task that nobody else holds, and claim it if asked.",
		func(ctx context.Context, d *author.Desk, in nextInput) (author.Next, error) {
			return d.Next(ctx, author.NextRequest{Spec: in.Spec, Claim: in.Claim})
		})
	add(s, "task_brief", writes, "Return a task's goal, criteria and rules. Call it before editing, so that a rollback knows where the task began.",
		func(ctx context.Context, d *author.Desk, in briefInput) (author.Document, error) {
			return d.Brief(ctx, author.BriefRequest{Spec: in.Spec, Task: in.Task, Phase: in.Phase, Agent: in.Agent})
		})
	add(s, "task_release", writes, "Give up a task that you claimed.",
		func(ctx context.Context, d *author.Desk, in ofTask) (author.Claimed, error) {
			return d.Release(ctx, author.ClaimRequest{Spec: in.Spec, Task: in.Task})
		})
	add(s, "task_complete", runs, "Run the judge on a task's criteria, and tick the task only on a pass.",
		func(ctx context.Context, d *author.Desk, in completeInput) (author.Completion, error) {
			return d.Complete(ctx, author.CompleteRequest{Spec: in.Spec, Tasks: in.Tasks, Judging: author.Judging{Base: in.Base}})
		})
	add(s, "spec_status", runs, "Move a spec to its next status. From implemented on, the judge must pass all its criteria.",
		func(ctx context.Context, d *author.Desk, in statusInput) (author.Moved, error) {
			return d.Move(ctx, author.StatusRequest{Spec: in.Spec, To: in.Status, Knowledge: in.Knowledge, Judging: author.Judging{Base: in.Base}})
		})
	add(s, "judge", runs, "Judge the working tree as the pull request's check would: commands, criteria, proof, drift and integrity.", judgeWork)
}

func selectRules(ctx context.Context, d *author.Desk, in selectInput) (rulebook.Selection, error) {
	request := rulebook.Request{Phase: in.Phase, Agent: in.Agent, Text: in.Task, Paths: in.Paths, Budget: in.Budget}
	selection, err := d.Rules().Select(ctx, rulebook.Work{Request: request, Spec: in.Spec})
	if err == nil {
		err = d.Rules().Save(selection)
	}
	return selection, err
}
