package standin

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// These types add to go-github's the fields that it lacks, and those that it
// would omit where GitHub sends null or an empty list.
type (
	pullJSON struct {
		*github.PullRequest
		Head headJSON `json:"head"`
		Body *string  `json:"body"`
	}
	headJSON struct {
		github.PullRequestBranch
		Repo *github.Repository `json:"repo"`
	}
	commentJSON struct {
		github.IssueComment
		App *github.App `json:"performed_via_github_app"`
	}
	checkRunJSON struct {
		github.CheckRun
		Suite        suiteJSON             `json:"check_suite"`
		PullRequests []*github.PullRequest `json:"pull_requests"`
	}
	suiteJSON struct {
		github.CheckSuite
		HeadBranch   *string               `json:"head_branch"`
		PullRequests []*github.PullRequest `json:"pull_requests"`
	}
)

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func stamp(t time.Time) *github.Timestamp {
	if t.IsZero() {
		return nil
	}
	return &github.Timestamp{Time: t}
}

func (s *Server) userJSON(login string) *github.User {
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return &github.User{ID: new(s.idOf(strings.ToLower(login))), Login: &login, Type: &kind}
}

func (s *Server) appJSON() *github.App {
	return &github.App{ID: &s.AppID, Slug: new(appSlug), Name: new("Lattice"), ExternalURL: &s.URL, HTMLURL: &s.URL, Events: s.events}
}

func labelJSON(name string) *github.Label { return &github.Label{Name: &name, Color: new("ededed")} }

func teamJSON(slug string) *github.Team { return &github.Team{Name: &slug, Slug: &slug} }

func (r *Repo) ownerJSON() *github.User {
	owner := r.server.userJSON(r.Owner)
	owner.Type = new("Organization")
	return owner
}

// installationRef is all that most events say of the installation.
func (r *Repo) installationRef() *github.Installation {
	return &github.Installation{ID: &r.InstallationID}
}

func (r *Repo) installationJSON() *github.Installation {
	return &github.Installation{
		ID: &r.InstallationID, AppID: &r.server.AppID, AppSlug: new(appSlug), Account: r.ownerJSON(),
		CreatedAt: stamp(r.server.started), SuspendedAt: stamp(r.server.suspended[r.InstallationID]),
	}
}

func (r *Repo) apiURL() string { return r.server.APIURL + "/repos/" + r.FullName() }

func (r *Repo) json() *github.Repository {
	return &github.Repository{
		ID: &r.ID, Name: &r.Name, FullName: new(r.FullName()), Owner: r.ownerJSON(), Private: new(r.private), Fork: new(false),
		URL: new(r.apiURL()), HTMLURL: &r.URL, CloneURL: &r.CloneURL, DefaultBranch: new(DefaultBranch),
		PushedAt: stamp(r.pushedAt), OpenIssuesCount: new(len(filter(r.pulls, func(p *Pull) bool { return !p.closed }))),
	}
}

func (r *Repo) pushJSON() *github.PushEventRepository {
	return &github.PushEventRepository{
		ID: &r.ID, Name: &r.Name, FullName: new(r.FullName()), Owner: r.ownerJSON(), Private: new(r.private), Fork: new(false),
		URL: &r.URL, HTMLURL: &r.URL, CloneURL: &r.CloneURL, DefaultBranch: new(DefaultBranch),
	}
}

func (b *Branch) repoJSON() *github.Repository {
	if b.fork == nil {
		return b.repo.json()
	}
	if b.fork.deleted {
		return nil
	}
	s, fullName := b.repo.server, b.owner()+"/"+b.repo.Name
	return &github.Repository{
		ID: &b.fork.id, Name: &b.repo.Name, FullName: &fullName, Owner: s.userJSON(b.owner()), Private: new(false), Fork: new(true),
		HTMLURL: new(s.URL + "/" + fullName), CloneURL: new(s.URL + "/" + fullName + ".git"), DefaultBranch: new(DefaultBranch),
	}
}

func (r *Repo) association(user string) *string {
	if r.role(user) == "" {
		return new("NONE")
	}
	return new("COLLABORATOR")
}

func (p *Pull) apiURL() string { return fmt.Sprintf("%s/pulls/%d", p.repo.apiURL(), p.Number) }

func (p *Pull) json() pullJSON {
	r, s := p.repo, p.repo.server
	pull := &github.PullRequest{
		ID: &p.id, Number: &p.Number, State: new(p.state()), Title: &p.title, Draft: &p.draft, Locked: &p.locked,
		Merged: new(p.mergeSHA != ""), MergeCommitSHA: optional(p.mergeSHA),
		User: s.userJSON(p.author), AuthorAssociation: r.association(p.author),
		URL: new(p.apiURL()), HTMLURL: &p.URL, CreatedAt: stamp(p.createdAt), UpdatedAt: stamp(p.updatedAt),
		Labels: each(p.labels, labelJSON), RequestedReviewers: each(p.reviewers, s.userJSON), RequestedTeams: each(p.teams, teamJSON),
		Base: &github.PullRequestBranch{Label: new(r.Owner + ":" + p.base), Ref: &p.base, SHA: &p.baseSHA, Repo: r.json(), User: r.ownerJSON()},
	}
	if p.closed {
		pull.ClosedAt = pull.UpdatedAt
	}
	if p.mergeSHA != "" {
		pull.MergedAt = pull.ClosedAt
	}
	head := github.PullRequestBranch{Label: new(p.head.label()), Ref: &p.head.Name, SHA: &p.headSHA, User: s.userJSON(p.head.owner())}
	return pullJSON{pull, headJSON{head, p.head.repoJSON()}, optional(p.body)}
}

func (p *Pull) issueJSON() *github.Issue {
	return &github.Issue{
		Number: &p.Number, State: new(p.state()), Title: &p.title, Body: optional(p.body), Locked: &p.locked, Draft: &p.draft,
		User: p.repo.server.userJSON(p.author), Labels: each(p.labels, labelJSON), HTMLURL: &p.URL,
		PullRequestLinks: &github.PullRequestLinks{URL: new(p.apiURL()), HTMLURL: &p.URL},
	}
}

func (p *Pull) commentJSON(comment *Comment) commentJSON {
	r := p.repo
	result := commentJSON{IssueComment: github.IssueComment{
		ID: &comment.ID, Body: &comment.Body, User: r.server.userJSON(comment.Author), AuthorAssociation: r.association(comment.Author),
		CreatedAt: stamp(comment.CreatedAt), UpdatedAt: stamp(comment.UpdatedAt),
		HTMLURL:  new(fmt.Sprintf("%s#issuecomment-%d", p.URL, comment.ID)),
		IssueURL: new(fmt.Sprintf("%s/issues/%d", r.apiURL(), p.Number)),
	}}
	if comment.Author == BotLogin {
		result.App = r.server.appJSON()
	}
	return result
}

func (p *Pull) reviewJSON(review Review) *github.PullRequestReview {
	return &github.PullRequestReview{
		ID: &review.ID, User: p.repo.server.userJSON(review.Author), Body: optional(review.Body), State: new(string(review.State)),
		CommitID: &review.SHA, SubmittedAt: stamp(review.At), AuthorAssociation: p.repo.association(review.Author),
	}
}

func (r *Repo) runURL(id int64) string { return fmt.Sprintf("%s/runs/%d", r.URL, id) }

func (r *Repo) checkRunJSON(run *CheckRun) checkRunJSON {
	suite := r.suiteJSON(run.HeadSHA)
	return checkRunJSON{github.CheckRun{
		ID: &run.ID, Name: &run.Name, HeadSHA: &run.HeadSHA, ExternalID: &run.ExternalID, App: r.server.appJSON(),
		HTMLURL: new(r.runURL(run.ID)), DetailsURL: &run.DetailsURL, Status: &run.Status, Conclusion: optional(run.Conclusion),
		StartedAt: stamp(run.StartedAt), CompletedAt: stamp(run.CompletedAt),
		Output: &github.CheckRunOutput{
			Title: optional(run.Title), Summary: optional(run.Summary), Text: optional(run.Text), AnnotationsCount: new(len(run.Annotations)),
		},
	}, suite, suite.PullRequests}
}

// suiteJSON starts the commit's suite if it has none. A fork's commit gets
// neither a branch nor pull requests.
func (r *Repo) suiteJSON(sha string) suiteJSON {
	if r.suites[sha] == 0 {
		r.suites[sha] = r.server.nextID()
	}
	pulls := filter(r.pulls, func(p *Pull) bool { return p.headSHA == sha && p.head.fork == nil && !p.closed })
	suite := suiteJSON{
		CheckSuite:   github.CheckSuite{ID: new(r.suites[sha]), HeadSHA: &sha, App: r.server.appJSON()},
		PullRequests: each(pulls, (*Pull).briefJSON),
	}
	if branch := find(r.branches, func(b *Branch) bool { return b.fork == nil && b.tip == sha }); branch != nil {
		suite.HeadBranch = &branch.Name
	}
	return suite
}

// briefJSON is how check runs and suites list a pull request.
func (p *Pull) briefJSON() *github.PullRequest {
	repo := &github.Repository{ID: &p.repo.ID, Name: &p.repo.Name, URL: new(p.repo.apiURL())}
	return &github.PullRequest{
		ID: &p.id, Number: &p.Number, URL: new(p.apiURL()),
		Head: &github.PullRequestBranch{Ref: &p.head.Name, SHA: &p.headSHA, Repo: repo},
		Base: &github.PullRequestBranch{Ref: &p.base, SHA: &p.baseSHA, Repo: repo},
	}
}
