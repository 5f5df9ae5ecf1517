package app_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/judge/manifest"
)

// miss takes steps while the service is down, and GitHub keeps no record of their events.
func (w *world) miss(steps func()) {
	w.Helper()
	w.idle()
	w.stop()
	w.gh.Hold(steps)
	w.start()
	w.idle()
}

// nextRound stands for the timer.
func (w *world) nextRound() {
	w.Helper()
	w.count(`UPDATE river_job SET state = 'available', finalized_at = NULL, attempt = 0, args = '{}'
		WHERE id = (SELECT MAX(id) FROM river_job WHERE kind = 'reconcile') RETURNING 1`)
	w.idle()
}

// https://github.com/probot/probot/issues/1049
func TestEventsThatFailedWhileDownAreDeliveredAgainOnce(t *testing.T) {
	w := newWorld(t)
	pull := w.open(honest)
	check := w.ends(pull, "success")
	w.stop()
	w.gh.SetWebhookURL("")
	// Nothing but its event tells of a click.
	w.repo.Click("author", check.ID, checks.ActionEscalate)
	pull.Comment("author", "/lattice help")
	pull.AddLabel("author", "of no interest")
	w.start()
	w.until("the click has come", func() bool { return len(pull.View().Labels) == 2 })
	w.ends(pull, "action_required")

	w.miss(func() {})
	var again []string
	for _, attempt := range w.gh.Attempts() {
		// The echo of a comment of ours may have met a stop as well.
		if attempt.Redelivery && attempt.Event != "issue_comment" {
			again = append(again, attempt.Action)
		}
	}
	assert.Equal(t, []string{"requested_action"}, again)
	assert.Len(t, pull.View().AppComments(), 2, "the command is obeyed once, though it was found twice")
}

func TestWhatNoEventToldOfIsFoundAtTheNextStart(t *testing.T) {
	w := newWorld(t)
	commented, reviewed, forged := w.open(question), w.open(question), w.open(question)
	edited, draft := w.open(honest), w.open(standin.Files{"draft.txt": "\n"})
	draft.ConvertToDraft("author")
	w.idle()
	forged.EditComment("author", forged.Comment("maintainer", "Hm."), "/lattice approve")
	var elsewhere *standin.Pull
	var group *standin.Group
	w.miss(func() {
		commented.Comment("maintainer", "/lattice approve")
		reviewed.Review("maintainer", standin.Approved, "")
		edited.EditBody("author", "Spec: missing")
		draft.MarkReady("author")
		group = draft.Enqueue("maintainer")
		other := w.gh.CreateRepo("depot/stock", standin.Files{manifest.Path: rules})
		other.Branch("change").Commit("author", "Break", broken)
		elsewhere = other.Open(standin.NewPull{Author: "author", Head: other.Branch("change")})
	})
	w.ends(commented, "success")
	w.ends(reviewed, "success")
	w.ends(forged, "action_required")
	w.ends(edited, "failure")
	assert.Equal(t, []string{"success", "success"}, w.states(draft.View().HeadSHA))
	w.queued(group, "success")
	w.ends(elsewhere, "failure")

	w.nextRound()
	before := len(w.gh.Requests())
	w.nextRound()
	listings := slices.DeleteFunc(w.gh.Requests()[before:], func(r standin.Request) bool {
		// Comments are read while a pull request's last change is under a minute old.
		return !strings.HasPrefix(r.Path, "/repos/") || r.Method == http.MethodGet && strings.Contains(r.Path, "/issues/") || strings.HasSuffix(r.Path, "/reviews")
	})
	require.NotEmpty(t, listings)
	for _, request := range listings {
		assert.Equal(t, http.StatusNotModified, request.Status, "%s %s", request.Method, request.Path)
	}

	// A survey that is ahead of the clock stands for one that came long after the last push.
	w.count(`UPDATE repositories SET stirred_at = 0, surveyed_at = surveyed_at + 600000000 RETURNING 1`)
	surveys := `SELECT COUNT(*) FROM river_job WHERE kind = 'catch_up'`
	before = w.count(surveys)
	w.nextRound()
	assert.Equal(t, before+1, w.count(surveys), "of two quiet repositories, the one with an entry in its queue")

	w.count(`UPDATE merge_groups SET queued_at = 0 RETURNING 1`)
	w.miss(func() { group.Dequeue("maintainer") })
	assert.Zero(t, w.count(`SELECT COUNT(*) FROM merge_groups WHERE live`))
}

func TestARepositoryThatIsAddedHasItsRecentPullRequestsJudged(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	var other *standin.Repo
	w.gh.Hold(func() {
		other = w.gh.CreateRepo("shop/stock", standin.Files{manifest.Path: rules})
		other.Branch("change").Commit("author", "Note", honest)
		pull = other.Open(standin.NewPull{Author: "author", Head: other.Branch("change")})
	})
	other.Install("maintainer")
	w.ends(pull, "success")

	var old *standin.Pull
	w.count(`UPDATE repositories SET first_seen = first_seen + 3600000000 RETURNING 1`)
	w.miss(func() { old = w.open(honest) })
	assert.Empty(t, old.View().Checks, "it has lain still since before Lattice came")
}

func TestEveryPartOfTheRulesJudgesAgain(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{
		manifest.Path: strings.Replace(rules, "test ! -e broken", "sh ci/test.sh", 1),
		"ci/test.sh":  "sh ci/inner.sh\n", "ci/inner.sh": "true\n",
	})
	w.start()
	commit := func(file, content string) { w.repo.Main().Commit("maintainer", "Edit", standin.Files{file: content}) }
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(honest) })
	commit("ci/inner.sh", "false\n")
	w.ends(pull, "failure")

	w.miss(func() { commit("ci/inner.sh", "true # again\n") })
	w.ends(pull, "success")
	w.miss(func() { commit("ci/unused.sh", "false\n") })
	assert.Equal(t, 3, w.runs())

	commit(manifest.DefaultCategoriesFile, "# None of our own.\n")
	w.idle()
	assert.Equal(t, 4, w.runs())
	w.miss(func() { commit(manifest.Path, strings.Replace(rules, "test ! -e broken", "false", 1)) })
	w.ends(pull, "failure")
	assert.Equal(t, 5, w.runs())
}

// https://github.com/palantir/policy-bot/issues/960
func TestChecksThatAJobLeftStuckOrStaleAreRepaired(t *testing.T) {
	w := newWorld(t)
	stale := w.open(question)
	w.ends(stale, "action_required")
	var abandoned *standin.Pull
	w.hang(1, func() { abandoned = w.open(honest) })
	repair := []func(){
		w.gh.Inject(standin.Fault{Path: "/check-runs", Status: http.StatusServiceUnavailable}),
		w.gh.Inject(standin.Fault{Path: "/issues/comments/", Method: http.MethodPatch, Status: http.StatusServiceUnavailable}),
	}
	stale.Comment("maintainer", "/lattice approve")
	w.until("both writes have failed", func() bool { return w.sent(http.MethodPatch, "/comments/") > 1 })
	w.stop()
	w.count(`DELETE FROM river_job RETURNING 1`)
	for _, end := range repair {
		end()
	}
	w.start()
	w.ends(abandoned, "success")
	w.ends(stale, "success")
	assert.Empty(t, w.findings(stale))
}

func TestARunThatASuspensionStoppedIsJudgedWhenThatEnds(t *testing.T) {
	w := newWorld(t)
	w.gh.Inject(standin.Fault{Path: "/info/refs", Times: 1, Before: func() { w.gh.Suspend("maintainer", "shop") }})
	pull := w.open(honest)
	w.until("the run has given up", func() bool {
		return w.count(`SELECT COUNT(*) FROM river_job WHERE kind = 'judge' AND finalized_at IS NOT NULL`) > 0
	})
	w.gh.Unsuspend("maintainer", "shop")
	w.ends(pull, "success")
}

func TestAPullRequestWhoseRunWasLostBorrowsNoPass(t *testing.T) {
	w := newWorld(t)
	passing := w.open(honest)
	failing := w.repo.Open(standin.NewPull{Author: "author", Head: w.repo.Branch("change-1"), Body: "Spec: missing"})
	w.ends(failing, "failure")
	w.exec(fmt.Sprintf(`UPDATE runs SET state = 'cancelled', report = 'null' WHERE number = %d`, failing.Number))
	w.say(passing, "author", "/lattice escalate")
	w.say(passing, "maintainer", "/lattice approve")
	w.nextRound()
	w.ends(failing, "failure")
	states := w.states(failing.View().HeadSHA)
	assert.NotContains(t, states[slices.Index(states, "failure"):], "success")
}

func TestACommentThatWasRefusedAlongWithItsCheckIsWrittenWithIt(t *testing.T) {
	w := newWorld(t)
	pull := w.open(honest)
	w.ends(pull, "success")
	ends := []func(){
		w.gh.Inject(standin.Fault{Path: "/check-runs", Status: http.StatusBadGateway}),
		w.gh.Inject(standin.Fault{Path: "/issues/comments/", Method: http.MethodPatch, Status: http.StatusForbidden}),
	}
	pull.Push("Break", broken)
	w.until("the comment is refused", func() bool { return w.sent(http.MethodPatch, "/comments/") > 0 })
	for _, end := range slices.Backward(ends) {
		end()
	}
	w.ends(pull, "failure")
	assert.NotEmpty(t, w.findings(pull))
}

func TestSlowFetchesOfABaseHoldNoOtherCheckBack(t *testing.T) {
	w := newWorld(t)
	pull := w.open(question)
	w.ends(pull, "action_required")
	slow, end := context.WithCancel(w.ctx)
	defer end()
	w.gh.Inject(standin.Fault{Path: "/info/refs", Before: func() { <-slow.Done() }})
	for i := range 9 {
		w.repo.Main().Commit("maintainer", "Note", standin.Files{"base.txt": fmt.Sprintln(i)})
		w.until("the push is heard", func() bool { return w.count(unfinishedJobs+` AND kind = 'event'`) == 0 })
	}
	pull.Comment("maintainer", "/lattice approve")
	w.until("the approval shows", func() bool { return pull.View().Check(checks.Name).State() == "success" })
}
