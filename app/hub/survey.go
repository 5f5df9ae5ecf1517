package hub

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"

	"lattice/judge/spec"
	"lattice/webhook"
)

const pageSize = 100

// Answer is what a survey needs of one response, with the tag that names its version.
type Answer[T any] struct {
	Tag   string `json:"tag"`
	Value T      `json:"value"`
	More  bool   `json:"more,omitempty"`
}

// OpenPull is as much of a pull request as decides whether to read it again.
type OpenPull struct {
	Number  int       `json:"number"`
	Head    string    `json:"head"`
	BaseRef string    `json:"base_ref"`
	Draft   bool      `json:"draft,omitempty"`
	Updated time.Time `json:"updated"`
	// Pushed is the repository's last push, to any branch.
	Pushed     time.Time       `json:"pushed"`
	Directives spec.Directives `json:"directives,omitzero"`
}

// Base is a branch that pull requests are aimed at.
type Base struct {
	Tip string `json:"tip"`
	// Manifest is a blob id, or empty.
	Manifest string `json:"manifest"`
}

// Survey is a repository as it was last listed. Listing it again with the last
// one costs nothing of the hourly limit for the parts that have not changed, as
// long as the token is the same: GitHub's tags depend on it.
type Survey struct {
	Pages []Answer[[]OpenPull]    `json:"pages,omitempty"`
	Bases map[string]Answer[Base] `json:"bases,omitempty"`
	Queue Answer[[]webhook.Group] `json:"queue,omitzero"`
}

// Pulls lists the open pull requests.
func (s Survey) Pulls() (pulls []OpenPull) {
	for _, page := range s.Pages {
		pulls = append(pulls, page.Value...)
	}
	return pulls
}

// PushedSince is true also when GitHub does not say.
func (s Survey) PushedSince(since time.Time) bool {
	return slices.ContainsFunc(s.Pulls(), func(pull OpenPull) bool { return pull.Pushed.IsZero() || pull.Pushed.After(since) })
}

// Survey lists the open pull requests, and the bases of those that matter. The
// last survey's bases stand unless there was a push since a time.
func (r *Repo) Survey(ctx context.Context, last Survey, since time.Time, matters func(OpenPull) bool) (Survey, error) {
	survey := Survey{Bases: map[string]Answer[Base]{}, Queue: last.Queue}
	for i, more := 0, true; more; i++ {
		var page Answer[[]OpenPull]
		if i < len(last.Pages) {
			page = last.Pages[i]
		}
		page, err := again(ctx, r, fmt.Sprintf("pulls?state=open&per_page=%d&page=%d", pageSize, i+1), page, openPulls)
		if err != nil {
			return survey, err
		}
		// A full page stays the same when another comes to follow it.
		survey.Pages, more = append(survey.Pages, page), page.More || len(page.Value) == pageSize
	}
	pushed := survey.PushedSince(since)
	for _, pull := range survey.Pulls() {
		if _, done := survey.Bases[pull.BaseRef]; done || !matters(pull) {
			continue
		}
		base, known := last.Bases[pull.BaseRef]
		if !known || pushed {
			var err error
			if base, err = r.base(ctx, pull.BaseRef, base); notFound(err) {
				continue // Its pull requests are about to be closed or retargeted.
			} else if err != nil {
				return survey, err
			}
		}
		survey.Bases[pull.BaseRef] = base
	}
	return survey, nil
}

func openPulls(listed []*github.PullRequest) (pulls []OpenPull, _ error) {
	for _, pull := range listed {
		pulls = append(pulls, OpenPull{
			Number: pull.GetNumber(), Head: pull.GetHead().GetSHA(), BaseRef: pull.GetBase().GetRef(), Draft: pull.GetDraft(),
			Updated: pull.GetUpdatedAt().Time, Pushed: pull.GetBase().GetRepo().GetPushedAt().Time, Directives: spec.ReadDirectives(pull.GetBody()),
		})
	}
	return pulls, nil
}

func (r *Repo) base(ctx context.Context, branch string, last Answer[Base]) (Answer[Base], error) {
	return again(ctx, r, "git/ref/heads/"+escaped(branch), last, func(ref github.Reference) (base Base, err error) {
		if base.Tip = ref.GetObject().GetSHA(); base.Tip == last.Value.Tip {
			return last.Value, nil
		}
		base.Manifest, err = r.ManifestID(ctx, base.Tip)
		return base, err
	})
}

// Queue lists the entries of the repository's merge queues. One whose commit has several branches names no pull request.
func (r *Repo) Queue(ctx context.Context, last Answer[[]webhook.Group]) (Answer[[]webhook.Group], error) {
	return again(ctx, r, "git/matching-refs/heads/"+webhook.QueueBranches, last, func(refs []*github.Reference) (groups []webhook.Group, _ error) {
		branches := map[string]int{}
		for _, ref := range refs {
			if group := webhook.GroupAt(ref.GetRef(), ref.GetObject().GetSHA()); group.Number != 0 {
				groups, branches[group.Head] = append(groups, group), branches[group.Head]+1
			}
		}
		// Whoever can push can name a branch like an entry's, and so pick its rules and approvals.
		for i, group := range groups {
			if branches[group.Head] > 1 {
				groups[i].Number = 0
			}
		}
		return groups, nil
	})
}

// QueueTimeout is how long a branch's merge queue waits for a check, or 0 when no ruleset says.
func (r *Repo) QueueTimeout(ctx context.Context, branch string) (time.Duration, error) {
	// go-github refuses the whole list for one type of rule that it does not know.
	type rule struct {
		Parameters struct {
			Minutes int `json:"check_response_timeout_minutes"`
		}
	}
	for rule, err := range pages(func(page github.ListOptions) ([]rule, *github.Response, error) {
		return getJSON[[]rule](ctx, r.api, r.path(fmt.Sprintf("rules/branches/%s?per_page=%d&page=%d", escaped(branch), page.PerPage, page.Page)))
	}) {
		if err != nil || rule.Parameters.Minutes > 0 {
			return time.Duration(rule.Parameters.Minutes) * time.Minute, err
		}
	}
	return 0, nil
}

// again is a conditional request. It returns last if GitHub's answer is as it was then.
func again[Raw, T any](ctx context.Context, r *Repo, path string, last Answer[T], keep func(Raw) (T, error)) (Answer[T], error) {
	request, err := r.api.NewRequest(http.MethodGet, r.path(path), nil)
	if err != nil {
		return last, err
	}
	if last.Tag != "" {
		request.Header.Set("If-None-Match", last.Tag)
	}
	var raw Raw
	response, err := r.api.Do(ctx, request, &raw)
	if status(err) == http.StatusNotModified {
		return last, nil
	} else if err != nil {
		return last, err
	}
	value, err := keep(raw)
	return Answer[T]{Tag: response.Header.Get("ETag"), Value: value, More: response.NextPage != 0}, err
}

func (r *Repo) path(below string) string { return "repos/" + r.Owner + "/" + r.Name + "/" + below }

// escaped keeps the slashes of a path.
func escaped(path string) string { return (&url.URL{Path: path}).EscapedPath() }
