package agents

import (
	"context"
	"errors"
	"slices"

	"lattice/comment"
	"lattice/judge"
	"lattice/judge/author"
	"lattice/judge/evidence"
	"lattice/judge/workspace"
)

type judgeInput struct {
	against
	Spec        string   `json:"spec,omitempty" jsonschema:"one more spec to judge, by id or path"`
	Description string   `json:"description,omitempty" jsonschema:"the pull request's description, for its Spec: and Criteria: lines"`
	Only        []string `json:"only,omitempty" jsonschema:"run only these steps; the verdict is then partial"`
}

// judgement is what the pull request's comment would tell the agent. The whole record would fill its context.
type judgement struct {
	RunID    string `json:"run_id"`
	Headline string `json:"headline"`
	comment.NextActions
	// Criteria counts them by state.
	Criteria map[evidence.State]int `json:"criteria"`
	Advice   []string               `json:"advice"`
}

func judgeWork(ctx context.Context, d *author.Desk, in judgeInput) (judgement, error) {
	repo, err := workspace.OpenLocal(ctx, d.Root)
	if err != nil {
		return judgement{}, err
	}
	defer repo.Close()
	report, err := d.Judge(ctx, judge.Local{
		Repo: repo, Base: in.Base, Description: in.Description, Preview: judge.Preview{Spec: in.Spec, Selection: judge.Selection{Only: in.Only}},
	})
	if err == nil && report.Error != nil {
		err = errors.New("the judge could not run: " + report.Error.Message)
	}
	result := judgement{RunID: report.RunID, Headline: report.Headline, NextActions: comment.ActionsOf(&report), Criteria: map[evidence.State]int{}, Advice: []string{}}
	for _, criterion := range report.Criteria {
		result.Criteria[criterion.State]++
	}
	const mostAdvice = 20
	advice := slices.DeleteFunc(slices.Clone(report.Findings), func(f evidence.Finding) bool { return f.Severity != evidence.Advice })
	for _, f := range advice[:min(len(advice), mostAdvice)] {
		result.Advice = append(result.Advice, f.String()+": "+f.Message)
	}
	return result, err
}
