package standin_test

import (
	"context"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func TestEachStepSendsItsWebhooks(t *testing.T) {
	w := newWorld(t, standin.Options{})
	sends := func(step func(), want ...string) standin.Delivery {
		t.Helper()
		sent := w.gh.Hold(step)
		require.Equal(t, want, names(sent))
		for _, attempt := range w.gh.Deliver(sent...) {
			assert.Equal(t, http.StatusOK, attempt.Status)
		}
		return sent[len(sent)-1]
	}
	pullEvent := func(step func(), want ...string) *github.PullRequestEvent {
		t.Helper()
		return parse[github.PullRequestEvent](t, sends(step, want...))
	}

	first := w.branch.Tip()
	pushed := pullEvent(func() { w.pull.Push("More", standin.Files{"b": "b"}) }, "push", "check_suite requested", "pull_request synchronize")
	assert.Equal(t, []string{first, w.branch.Tip()}, []string{pushed.GetBefore(), pushed.GetPullRequest().GetHead().GetSHA()})
	assert.Equal(t, w.repo.InstallationID, pushed.GetInstallation().GetID())
	forced := w.gh.Hold(func() { w.branch.ForcePush("author", first) })
	assert.True(t, parse[github.PushEvent](t, forced[0]).GetForced())
	assert.Equal(t, first, parse[github.PullRequestEvent](t, forced[1]).GetAfter())

	pullEvent(func() { w.pull.EditBody("author", "Spec: a") }, "pull_request edited")
	edited := pullEvent(func() { w.pull.EditBody("author", "Spec: b") }, "pull_request edited")
	assert.Equal(t, []string{"Spec: a", "Spec: b"}, []string{edited.GetChanges().GetBody().GetFrom(), edited.GetPullRequest().GetBody()})
	assert.True(t, parse[github.PushEvent](t, w.gh.Hold(func() { w.repo.Branch("release") })[0]).GetCreated())
	moved := pullEvent(func() { w.pull.Retarget("author", "release") }, "pull_request edited")
	assert.Equal(t, []string{"main", "release"}, []string{moved.GetChanges().GetBase().GetRef().GetFrom(), moved.GetPullRequest().GetBase().GetRef()})

	assert.True(t, pullEvent(func() { w.pull.ConvertToDraft("author") }, "pull_request converted_to_draft").GetPullRequest().GetDraft())
	assert.False(t, pullEvent(func() { w.pull.MarkReady("author") }, "pull_request ready_for_review").GetPullRequest().GetDraft())
	assert.False(t, pullEvent(func() { w.pull.Close("author") }, "pull_request closed").GetPullRequest().GetMerged())
	sends(func() { w.pull.Push("While closed", standin.Files{"c": "c"}) }, "push", "check_suite requested")
	reopened := pullEvent(func() { w.pull.Reopen("author") }, "pull_request reopened")
	assert.Equal(t, w.branch.Tip(), reopened.GetPullRequest().GetHead().GetSHA())

	var id int64
	created := parse[github.IssueCommentEvent](t, sends(func() { id = w.pull.Comment("author", "one") }, "issue_comment created"))
	assert.True(t, created.GetIssue().IsPullRequest())
	changed := parse[github.IssueCommentEvent](t, sends(func() { w.pull.EditComment("maintainer", id, "two") }, "issue_comment edited"))
	assert.Equal(t, []string{"maintainer", "author"}, []string{changed.GetSender().GetLogin(), changed.GetComment().GetUser().GetLogin()})
	sends(func() { w.pull.DeleteComment("author", id) }, "issue_comment deleted")
	review := parse[github.PullRequestReviewEvent](t, sends(func() { w.pull.Review("maintainer", standin.Approved, "") }, "pull_request_review submitted")).GetReview()
	assert.Equal(t, []string{"approved", w.branch.Tip()}, []string{review.GetState(), review.GetCommitID()})

	merge := w.gh.Hold(func() { w.pull.Merge("maintainer") })
	require.Equal(t, []string{"pull_request closed", "push", "check_suite requested"}, names(merge))
	assert.True(t, parse[github.PullRequestEvent](t, merge[0]).GetPullRequest().GetMerged())
	assert.Equal(t, "refs/heads/release", parse[github.PushEvent](t, merge[1]).GetRef())
}

func TestCheckEventsOfAForkNameNoPullRequest(t *testing.T) {
	w := newWorld(t, standin.Options{})
	branch := w.repo.Fork("outsider").Branch("help")
	w.repo.Open(standin.NewPull{Author: "outsider", Head: branch})
	assert.Equal(t, []string{"pull_request synchronize"}, names(w.gh.Hold(func() { branch.Commit("outsider", "Help", standin.Files{"help": "help"}) })))

	for sha, pulls := range map[string]int{w.branch.Tip(): 1, branch.Tip(): 0} {
		id := w.createRun(github.CreateCheckRunOptions{Name: "Lattice", HeadSHA: sha, Conclusion: new("failure"), ExternalID: new("7")})
		sent := w.gh.Hold(func() {
			w.repo.Rerun("maintainer", id)
			w.repo.RerunSuite("maintainer", sha)
		})
		require.Equal(t, []string{"check_run rerequested", "check_suite rerequested"}, names(sent))
		run, suite := parse[github.CheckRunEvent](t, sent[0]).GetCheckRun(), parse[github.CheckSuiteEvent](t, sent[1]).GetCheckSuite()
		assert.Equal(t, "7", run.GetExternalID())
		assert.Len(t, run.PullRequests, pulls)
		assert.Len(t, suite.PullRequests, pulls)
		assert.Equal(t, pulls == 0, suite.HeadBranch == nil)
	}
}

func TestTheAppHearsItsOwnComment(t *testing.T) {
	w := newWorld(t, standin.Options{})
	require.Equal(t, http.StatusCreated, status(w.api.Issues.CreateComment(w.ctx, owner, name, 1, &github.IssueComment{Body: new("/lattice rerun")})))
	require.NoError(t, w.gh.Wait(w.ctx, func() bool {
		return slices.ContainsFunc(w.gh.Attempts(), func(a standin.Attempt) bool {
			return a.Event == "issue_comment" && parse[github.IssueCommentEvent](t, a.Delivery).GetSender().GetType() == "Bot"
		})
	}))
}

func TestAFailedDeliveryIsOnlyRetriedOnRequest(t *testing.T) {
	w := newWorld(t, standin.Options{})
	before := len(w.gh.Attempts())
	w.gh.Hold(func() { w.pull.Comment("author", "dropped") })
	w.gh.SetWebhookURL("")
	w.pull.Comment("author", "lost")
	require.Len(t, w.gh.Attempts(), before+1)

	newest, response, err := w.app.Apps.ListHookDeliveries(w.ctx, &github.ListCursorOptions{PerPage: 1})
	require.NoError(t, err)
	require.Len(t, newest, 1)
	assert.Zero(t, newest[0].GetStatusCode())
	older, _, err := w.app.Apps.ListHookDeliveries(w.ctx, &github.ListCursorOptions{Cursor: response.Cursor})
	require.NoError(t, err)
	assert.Len(t, older, before)

	assert.Equal(t, http.StatusAccepted, status(w.app.Apps.RedeliverHookDelivery(w.ctx, newest[0].GetID())))
	require.NoError(t, w.gh.Wait(w.ctx, func() bool { return len(w.gh.Attempts()) == before+2 }))
	again := w.gh.Attempts()[before+1]
	assert.True(t, again.Redelivery)
	assert.Equal(t, newest[0].GetGUID(), again.GUID)
}

func TestAWaitThatEndsSaysWhatWasThere(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.createRun(github.CreateCheckRunOptions{Name: "Lattice", HeadSHA: w.branch.Tip()})
	ctx, cancel := context.WithCancel(w.ctx)
	cancel()
	_, err := w.pull.WaitCheck(ctx, "Lattice")
	require.ErrorIs(t, err, context.Canceled)
	assert.ErrorContains(t, err, "Lattice: queued")
}

func TestAFailedStepFailsTheStory(t *testing.T) {
	gh, err := standin.Start(standin.Options{})
	require.NoError(t, err)
	repo := gh.CreateRepo("shop/till", standin.Files{"a": "base"})
	repo.Branch("ours").Commit("author", "Ours", standin.Files{"a": "ours"})
	pull := repo.Open(standin.NewPull{Author: "author", Head: repo.Branch("ours")})
	repo.Main().Commit("maintainer", "Theirs", standin.Files{"a": "theirs"})
	pull.Merge("maintainer")

	assert.False(t, pull.View().Merged)
	assert.ErrorContains(t, gh.Wait(t.Context(), func() bool { return true }), "CONFLICT")
	assert.ErrorContains(t, gh.Close(), "#1: merge")
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	_, err := standin.Start(standin.Options{Listen: ":0"})
	require.ErrorContains(t, err, "loopback")
}
