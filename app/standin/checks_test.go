package standin_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/app/standin/contract"
)

func annotations(count int) []*github.CheckRunAnnotation {
	return slices.Repeat([]*github.CheckRunAnnotation{{
		Path: new("round.go"), StartLine: new(3), EndLine: new(3), AnnotationLevel: new("failure"), Message: new("untested"),
	}}, count)
}

func TestCheckRunLimits(t *testing.T) {
	w := newWorld(t, standin.Options{})
	type options = github.CreateCheckRunOptions
	fullest := func() options {
		// Three bytes each, so these are far below the limit in characters.
		text := strings.Repeat("界", 65535/3)
		button := github.CheckRunAction{Label: strings.Repeat("é", 20), Description: strings.Repeat("é", 40), Identifier: strings.Repeat("i", 20)}
		return options{
			Name: "Lattice", HeadSHA: w.branch.Tip(), Status: new("completed"), Conclusion: new("failure"),
			Output:  &github.CheckRunOutput{Title: new("t"), Summary: new(text), Text: new(text), Annotations: annotations(50)},
			Actions: []*github.CheckRunAction{&button, &button, &button},
		}
	}
	id := w.createRun(fullest())

	for problem, spoil := range map[string]func(*options){
		"summary has 65536 bytes": func(o *options) { *o.Output.Summary += "x" },
		"text has 65536 bytes":    func(o *options) { *o.Output.Text += "x" },
		"a title and a summary":   func(o *options) { o.Output.Title = nil },
		"annotations has 51":      func(o *options) { o.Output.Annotations = annotations(51) },
		"1 <= start_line":         func(o *options) { o.Output.Annotations[0].StartLine = new(0) },
		"cannot have columns":     func(o *options) { o.Output.Annotations[0].EndLine, o.Output.Annotations[0].EndColumn = new(4), new(1) },
		"title has 256":           func(o *options) { o.Output.Annotations[0].Title = new(strings.Repeat("t", 256)) },
		"actions has 4":           func(o *options) { o.Actions = append(o.Actions, o.Actions[0]) },
		"label has 21":            func(o *options) { o.Actions[0].Label += "x" },
		"description has 41":      func(o *options) { o.Actions[0].Description += "x" },
		"identifier has 21":       func(o *options) { o.Actions[0].Identifier += "x" },
		"needs a conclusion":      func(o *options) { o.Conclusion = nil },
		"conclusion must be":      func(o *options) { o.Conclusion = new("stale") },
		"status must be":          func(o *options) { o.Status = new("waiting") },
	} {
		o := fullest()
		spoil(&o)
		_, _, err := w.api.Checks.CreateCheckRun(w.ctx, owner, name, o)
		assert.ErrorContains(t, err, problem)
		update := github.UpdateCheckRunOptions{Name: o.Name, Status: o.Status, Conclusion: o.Conclusion, Output: o.Output, Actions: o.Actions}
		assert.Equal(t, http.StatusUnprocessableEntity, status(w.api.Checks.UpdateCheckRun(w.ctx, owner, name, id, update)), problem)
	}
	for _, sha := range []string{"", "main", strings.Repeat("a", 40)} {
		assert.Equal(t, http.StatusUnprocessableEntity, status(w.api.Checks.CreateCheckRun(w.ctx, owner, name, options{Name: "Lattice", HeadSHA: sha})))
	}
	runs := w.repo.CheckRuns(w.branch.Tip())
	require.Len(t, runs, 1)
	assert.Len(t, runs[0].Annotations, 50)
}

func TestUpdatesAppendAnnotationsAndNeverReopen(t *testing.T) {
	w := newWorld(t, standin.Options{})
	id := w.createRun(github.CreateCheckRunOptions{Name: "Lattice", HeadSHA: w.branch.Tip(), ExternalID: new("7")})
	assert.Equal(t, "queued", w.pull.View().Check("Lattice").State())
	output := &github.CheckRunOutput{Title: new("t"), Summary: new("s"), Annotations: annotations(50)}
	for _, update := range []github.UpdateCheckRunOptions{
		{Name: "Lattice", Status: new("in_progress"), Output: output},
		{Name: "Lattice", Conclusion: new("failure"), Output: output},
		{Name: "Lattice", Status: new("in_progress"), Output: output},
	} {
		require.Equal(t, http.StatusOK, status(w.api.Checks.UpdateCheckRun(w.ctx, owner, name, id, update)))
	}

	run, _, err := w.api.Checks.GetCheckRun(w.ctx, owner, name, id)
	require.NoError(t, err)
	assert.Equal(t, []string{"completed", "failure", "7"}, []string{run.GetStatus(), run.GetConclusion(), run.GetExternalID()})
	assert.Equal(t, 150, run.GetOutput().GetAnnotationsCount())
	rest, _, err := w.api.Checks.ListCheckRunAnnotations(w.ctx, owner, name, id, &github.ListOptions{Page: 2, PerPage: 100})
	require.NoError(t, err)
	assert.Len(t, rest, 50)
	assert.NoError(t, contract.Validate(w.gh.Requests()))
}

func TestCheckRunsAreListedForARef(t *testing.T) {
	w := newWorld(t, standin.Options{})
	create := func(name string) int64 {
		return w.createRun(github.CreateCheckRunOptions{Name: name, HeadSHA: w.branch.Tip(), Conclusion: new("success")})
	}
	older, other, newer := create("Lattice"), create("Lattice / build"), create("Lattice")
	list := func(ref string, options github.ListCheckRunsOptions) (ids []int64) {
		result, _, err := w.api.Checks.ListCheckRunsForRef(w.ctx, owner, name, ref, &options)
		require.NoError(t, err)
		for _, run := range result.CheckRuns {
			ids = append(ids, run.GetID())
		}
		return ids
	}

	assert.Equal(t, []int64{newer, other}, list(w.branch.Name, github.ListCheckRunsOptions{}))
	assert.Equal(t, []int64{newer, older}, list(w.branch.Tip(), github.ListCheckRunsOptions{Filter: new("all"), CheckName: new("Lattice"), AppID: &w.gh.AppID}))
	assert.Empty(t, list(w.branch.Tip(), github.ListCheckRunsOptions{AppID: new(int64(1))}))
	assert.Empty(t, list("main", github.ListCheckRunsOptions{}))
	run, err := w.pull.WaitCheckAfter(w.ctx, "Lattice", older)
	require.NoError(t, err)
	assert.Equal(t, newer, run.ID)

	w.pull.Push("More", standin.Files{"b": "b"})
	assert.Empty(t, w.pull.View().Checks)
}
