package dashboard

import (
	"strconv"

	"lattice/app/history"
	"lattice/comment/markdown"
	"lattice/judge/evidence"
	"lattice/judge/terminal/plain"
)

// source points at a run's commit on GitHub. For a local run it points nowhere.
type source struct {
	files markdown.Links
	// PullURL is the page of the run's pull request.
	PullURL string
}

func (v *visit) source(run history.Summary) source {
	if v.Local() || run.Source != history.FromService {
		return source{}
	}
	repository := v.github + "/" + run.Repository.Name
	return source{markdown.Links{RepoURL: repository, SHA: run.Head}, repository + "/pull/" + strconv.Itoa(run.PullRequest)}
}

// place is a file and line. Its URL may be empty.
type place struct{ Text, URL string }

// At is for the templates.
func (s source) At(p evidence.Place) place { return place{plain.Place(p), s.files.URL(p)} }
