package standin_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func TestListsArePaged(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.gh.Hold(func() {
		for i := range 120 {
			w.pull.Comment("author", strconv.Itoa(i))
		}
	})
	for perPage, want := range map[int][]int{0: {30, 30, 30, 30}, 100: {100, 20}, 500: {100, 20}} {
		var sizes []int
		seen := 0
		for page := 1; page != 0; {
			comments, response, err := w.api.Issues.ListComments(w.ctx, owner, name, 1, &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: perPage}})
			require.NoError(t, err)
			assert.Equal(t, strconv.Itoa(seen), comments[0].GetBody())
			sizes, seen, page = append(sizes, len(comments)), seen+len(comments), response.NextPage
		}
		assert.Equal(t, want, sizes)
	}
}

func TestComments(t *testing.T) {
	w := newWorld(t, standin.Options{})
	create := func(body string) int {
		return status(w.api.Issues.CreateComment(w.ctx, owner, name, 1, &github.IssueComment{Body: &body}))
	}
	assert.Equal(t, http.StatusUnprocessableEntity, create(" "))
	assert.Equal(t, http.StatusUnprocessableEntity, create(strings.Repeat("x", 65537)))
	require.Equal(t, http.StatusCreated, create(strings.Repeat("x", 65536)))
	id := w.pull.View().AppComments()[0].ID

	require.Equal(t, http.StatusOK, status(w.api.Issues.EditComment(w.ctx, owner, name, id, &github.IssueComment{Body: new("edited")})))
	comment, _, err := w.api.Issues.GetComment(w.ctx, owner, name, id)
	require.NoError(t, err)
	assert.Equal(t, []string{"edited", "lattice[bot]", "Bot"}, []string{comment.GetBody(), comment.GetUser().GetLogin(), comment.GetUser().GetType()})

	react := func(content string) int {
		return status(w.api.Reactions.CreateIssueCommentReaction(w.ctx, owner, name, id, content))
	}
	assert.Equal(t, []int{201, 200, 422}, []int{react("eyes"), react("eyes"), react("shrug")})
	assert.Equal(t, []string{"eyes"}, w.pull.View().Comment(id).Reactions)

	w.pull.DeleteComment("maintainer", id)
	assert.Equal(t, http.StatusNotFound, status(w.api.Issues.EditComment(w.ctx, owner, name, id, &github.IssueComment{Body: new("gone")})))
	w.pull.Lock("maintainer")
	assert.Equal(t, http.StatusForbidden, create("locked out"))
	assert.Empty(t, w.pull.View().Comments)
}

func TestLabels(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.pull.AddLabel("maintainer", "bug")
	require.Equal(t, http.StatusOK, status(w.api.Issues.AddLabelsToIssue(w.ctx, owner, name, 1, []string{"needs human", "BUG"})))
	request, err := w.api.NewRequest(http.MethodPost, "repos/shop/till/issues/1/labels", map[string][]string{"labels": {"a:b"}})
	require.NoError(t, err)
	_, err = w.api.Do(w.ctx, request, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"bug", "needs human", "a:b"}, w.pull.View().Labels)

	for _, want := range []int{http.StatusOK, http.StatusNotFound} {
		response, _ := w.api.Issues.RemoveLabelForIssue(w.ctx, owner, name, 1, "needs human")
		assert.Equal(t, want, response.StatusCode)
	}
	w.pull.RemoveLabel("maintainer", "bug")
	labels, _, err := w.api.Issues.ListLabelsByIssue(w.ctx, owner, name, 1, nil)
	require.NoError(t, err)
	require.Len(t, labels, 1)
	assert.Equal(t, "a:b", labels[0].GetName())
}

func TestReviewRequests(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.repo.SetRole("author", standin.Write)
	w.repo.SetRole("maintainer", standin.Write)
	w.repo.AddTeam("core")
	ask := func(api *github.Client, users, teams []string) int {
		return status(api.PullRequests.RequestReviewers(w.ctx, owner, name, 1, github.ReviewersRequest{Reviewers: users, TeamReviewers: teams}))
	}
	blindToTeams := w.as(w.token(&github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{PullRequests: new("write")}}))

	assert.Equal(t, http.StatusUnprocessableEntity, ask(w.api, []string{"maintainer", "outsider"}, nil))
	assert.Equal(t, http.StatusUnprocessableEntity, ask(w.api, []string{"Author"}, nil))
	assert.Equal(t, http.StatusUnprocessableEntity, ask(w.api, nil, []string{"other"}))
	assert.Equal(t, http.StatusUnprocessableEntity, ask(blindToTeams, nil, []string{"core"}))
	assert.Empty(t, w.pull.View().Reviewers)

	assert.Equal(t, http.StatusCreated, ask(w.api, []string{"maintainer"}, []string{"core"}))
	assert.Equal(t, []string{"maintainer"}, w.pull.View().Reviewers)
	assert.Equal(t, []string{"core"}, w.pull.View().TeamReviewers)

	w.pull.Review("maintainer", standin.Approved, "")
	assert.Empty(t, w.pull.View().Reviewers)
	reviews, _, err := w.api.PullRequests.ListReviews(w.ctx, owner, name, 1, nil)
	require.NoError(t, err)
	assert.Equal(t, "APPROVED", reviews[0].GetState())
}

func TestPermissionHidesTheRolesInBetween(t *testing.T) {
	w := newWorld(t, standin.Options{})
	for role, want := range map[standin.Role]string{"": "read", standin.Triage: "read", standin.Write: "write", standin.Maintain: "write", standin.Admin: "admin"} {
		w.repo.SetRole("user", role)
		level, _, err := w.api.Repositories.GetPermissionLevel(w.ctx, owner, name, "user")
		require.NoError(t, err)
		assert.Equal(t, want, level.GetPermission(), role)
	}
}

func TestContentsBranchesAndRefs(t *testing.T) {
	w := newWorld(t, standin.Options{})
	head := w.pull.Push("Grow", standin.Files{"big": strings.Repeat("x", 1<<20+1)})
	get := func(path, ref string) (*github.RepositoryContent, *github.Response, error) {
		file, _, response, err := w.api.Repositories.GetContents(w.ctx, owner, name, path, &github.RepositoryContentGetOptions{Ref: ref})
		return file, response, err
	}
	file, _, err := get("docs/a b.md", head)
	require.NoError(t, err)
	content, err := file.GetContent()
	require.NoError(t, err)
	assert.Equal(t, "one\n", content)
	big, _, err := get("big", w.branch.Name)
	require.NoError(t, err)
	assert.Equal(t, "none", big.GetEncoding())
	assert.Equal(t, http.StatusNotFound, status(get("round.go", "")))
	assert.Equal(t, http.StatusNotFound, status(get("README.md", "absent")))

	branch, _, err := w.api.Repositories.GetBranch(w.ctx, owner, name, w.branch.Name, 0)
	require.NoError(t, err)
	assert.Equal(t, head, branch.GetCommit().GetSHA())
	ref, _, err := w.api.Git.GetRef(w.ctx, owner, name, "heads/"+w.branch.Name)
	require.NoError(t, err)
	assert.Equal(t, head, ref.GetObject().GetSHA())
	assert.Equal(t, http.StatusNotFound, status(w.api.Git.GetRef(w.ctx, owner, name, "heads/feature")))
}

func TestPullRequestsKeepGitHubsQuirks(t *testing.T) {
	w := newWorld(t, standin.Options{})
	opening := w.repo.Main().Tip()
	fork := w.repo.Fork("outsider")
	fork.Branch("help").Commit("outsider", "Help", standin.Files{"help": "help"})
	w.repo.Open(standin.NewPull{Author: "outsider", Head: fork.Branch("help")})
	w.repo.Main().Commit("maintainer", "Move on", standin.Files{"NEWS": "news"})
	w.pull.Close("author")

	open, _, err := w.api.PullRequests.List(w.ctx, owner, name, &github.PullRequestListOptions{Base: "main"})
	require.NoError(t, err)
	require.Len(t, open, 1)
	assert.Equal(t, opening, open[0].GetBase().GetSHA())
	assert.Equal(t, "outsider/till", open[0].GetHead().GetRepo().GetFullName())

	fork.Delete()
	pull, _, err := w.api.PullRequests.Get(w.ctx, owner, name, 2)
	require.NoError(t, err)
	assert.Nil(t, pull.GetHead().Repo)
	assert.Equal(t, open[0].GetHead().GetSHA(), pull.GetHead().GetSHA())
}

func TestFaults(t *testing.T) {
	w := newWorld(t, standin.Options{})
	comment := func() (*github.IssueComment, *github.Response, error) {
		return w.api.Issues.CreateComment(w.ctx, owner, name, 1, &github.IssueComment{Body: new("hi")})
	}

	w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/comments", Times: 2, Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3"}}})
	assert.Equal(t, http.StatusOK, status(w.api.Issues.ListComments(w.ctx, owner, name, 1, nil)))
	_, response, err := comment()
	require.Error(t, err)
	assert.Equal(t, "3", response.Header.Get("Retry-After"))
	assert.Equal(t, []int{429, 201}, []int{status(comment()), status(comment())})
	assert.Len(t, w.pull.View().Comments, 1)

	remove := w.gh.Inject(standin.Fault{Path: "/comments", Status: http.StatusBadGateway, AfterEffect: true})
	assert.Equal(t, []int{502, 502}, []int{status(comment()), status(comment())})
	assert.Len(t, w.pull.View().Comments, 3)
	remove()

	w.gh.Inject(standin.Fault{Path: "/comments", Times: 1, Before: func() { w.pull.Lock("maintainer") }})
	assert.Equal(t, http.StatusForbidden, status(comment()))

	requests := w.gh.Requests()
	lost, refused := requests[len(requests)-2], requests[len(requests)-1]
	assert.True(t, lost.Injected)
	assert.False(t, refused.Injected)
	assert.Equal(t, "/repos/shop/till/issues/1/comments", refused.Path)
	assert.JSONEq(t, `{"body":"hi"}`, string(refused.Body))
	assert.Equal(t, w.gh.Tokens()[0].Value, refused.Token)
}
