package app_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/attest"
	"lattice/app/standin"
	"lattice/checks"
	"lattice/judge/manifest"
)

const queueNote = "Did not pass in the merge queue"

// queued is ends for a merge queue's entry.
func (w *world) queued(group *standin.Group, conclusion string) standin.CheckRun {
	w.Helper()
	w.idle()
	runs := w.repo.CheckRuns(group.HeadSHA)
	require.NotEmpty(w, runs)
	check := runs[len(runs)-1]
	require.Equal(w, checks.Name, check.Name)
	require.Equal(w, conclusion, check.State(), "%s\n%s\n%s", check.Title, check.Summary, check.Text)
	return check
}

// settled waits until only runs and their deadlines are left.
func (w *world) settled() {
	w.Helper()
	w.until("only runs are left", func() bool { return w.count(unfinishedJobs+` AND queue = 'default' AND kind <> 'overdue'`) == 0 })
}

func TestAnEntryIsJudgedUnderTheBasesRulesAndItsAuthorSeesWhyItFailed(t *testing.T) {
	t.Parallel()
	clash := strings.Replace(rules, "test ! -e broken", "test ! -e left -o ! -e right", 1)
	w := prepareWorld(t, standin.Files{manifest.Path: clash})
	w.start()
	first := w.open(standin.Files{"left": "\n", manifest.Path: strings.Replace(rules, "test ! -e broken", "true", 1)})
	second := w.open(standin.Files{"right": "\n"})
	w.ends(second, "success")
	w.say(first, "maintainer", "/lattice approve")
	w.ends(first, "success")
	ledger := `SELECT COALESCE(SUM(LENGTH(ledger)), 0) FROM ledgers`
	retries := w.count(ledger)

	ahead, behind := first.Enqueue("maintainer"), second.Enqueue("maintainer")
	assert.Contains(t, w.queued(ahead, "success").Summary, "Pull request 1, in the merge queue")
	failed := w.queued(behind, "failure")
	assert.NotContains(t, w.verdictComment(first).Body, queueNote)
	assert.Contains(t, w.verdictComment(second).Body, fmt.Sprintf("[%s](%s/commit/%s/checks).** unit-test", queueNote, w.repo.URL, behind.HeadSHA))
	assert.Len(t, second.View().Comments, 1)
	assert.Equal(t, []string{"success"}, w.states(second.View().HeadSHA))
	assert.Equal(t, retries, w.count(ledger))

	w.repo.Click("author", failed.ID, checks.ActionRerun)
	w.idle()
	assert.Equal(t, []string{"failure", "failure"}, w.states(behind.HeadSHA))
	assert.Equal(t, 2, w.runs(), "the pull request itself is not judged again")

	ahead.Merge("maintainer")
	w.queued(behind, "success")
	assert.Equal(t, []string{"success"}, w.states(ahead.HeadSHA))
	assert.NotContains(t, w.verdictComment(second).Body, queueNote, "the merged rules apply")

	behind.Dequeue("maintainer")
	w.idle()
	w.repo.Rerun("author", failed.ID)
	w.idle()
	assert.Contains(t, second.View().AppComments()[1].Body, "has left the merge queue")
}

func TestApprovalsCarryOverToTheSameFindingsOfAnEntry(t *testing.T) {
	w := newWorld(t)
	asking, billing, plain := w.open(question), w.open(standin.Files{"billing/rate.js": "export const rate = 1\n"}), w.open(honest)
	w.idle()
	w.say(asking, "maintainer", "/lattice approve")
	w.say(billing, "maintainer", "/lattice approve "+w.findings(billing)[0].ID+" it is one line")

	// The events of the entries ahead are lost, and the last of them is all that is heard.
	var groups []*standin.Group
	w.gh.Hold(func() { groups = append(groups, asking.Enqueue("maintainer"), billing.Enqueue("maintainer")) })
	groups = append(groups, plain.Enqueue("maintainer"))
	for _, group := range groups {
		w.queued(group, "success")
	}
	assert.NotContains(t, w.queued(groups[2], "success").Text, "billing/", "an entry owes only its own change")

	w.say(plain, "author", "/lattice escalate")
	assert.Contains(t, w.queued(groups[2], "action_required").Title, "Escalated")

	groups[2].Dequeue("maintainer")
	groups[1].Dequeue("maintainer")
	twin := w.open(question, standin.Files{"twin.txt": "\n"})
	w.ends(twin, "action_required")
	unapproved := twin.Enqueue("maintainer")
	w.queued(unapproved, "action_required")

	unapproved.Dequeue("maintainer")
	groups[0].Dequeue("maintainer")
	w.gh.Hold(func() { asking.Push("Ask again", standin.Files{"question": "Is this other thing wise?\n"}) })
	w.queued(asking.Enqueue("maintainer"), "action_required")
}

func TestAnEntryAnswersForItsPullRequestsWordsAndFailsWithoutOne(t *testing.T) {
	w := newWorld(t)
	described, trailed := w.open(honest), w.open(standin.Files{"other.txt": "\n"})
	w.gh.Hold(func() {
		described.EditBody("author", "Spec: described")
		trailed.Push("More\n\nSpec: trailed", standin.Files{"other.txt": "2\n"})
	})
	ahead, behind := described.Enqueue("maintainer"), trailed.Enqueue("maintainer")
	assert.Contains(t, w.queued(ahead, "failure").Text, "described")
	text := w.queued(behind, "failure").Text
	assert.Contains(t, text, "trailed")
	assert.NotContains(t, text, "described")
	ahead.Dequeue("maintainer")
	behind.Dequeue("maintainer")

	for i, name := range []string{"/pr-99-", "/batch-"} {
		var pull *standin.Pull
		var group *standin.Group
		w.gh.Hold(func() { pull = w.open(standin.Files{"third.txt": fmt.Sprintln(i)}) })
		event := w.gh.Hold(func() { group = pull.Enqueue("maintainer") })[0]
		w.gh.Hold(func() { group.Dequeue("maintainer") })
		event.Payload = bytes.Replace(event.Payload, fmt.Appendf(nil, "/pr-%d-", pull.Number), []byte(name), 1)
		w.gh.Deliver(event)
		assert.Contains(t, w.queued(group, "failure").Title, "no open pull request", name)
	}
}

// https://github.com/codecov/feedback/issues/912
func TestAnEntryGoesFirstAndHasADeadline(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	w.config.Workers = 1
	w.start()
	w.repo.SetQueueTimeout(10)
	pull := w.open(honest)
	w.ends(pull, "success")
	var busy *standin.Pull
	w.hang(1, func() { busy = w.open(honest) })
	waiting := w.open(honest)
	w.quiet()
	group := pull.Enqueue("maintainer")
	w.settled()
	assert.Equal(t, []string{"in_progress"}, w.states(group.HeadSHA))
	assert.Equal(t, 9*60, w.count(`SELECT (deadline - queued_at) / 1000000 FROM merge_groups`))

	w.box.hang.Store(true)
	busy.Close("author")
	w.until("the entry's run hangs", func() bool {
		return w.box.judged.Load() == 3 && w.box.hanging.Load() == 1 && w.count(`SELECT COUNT(*) FROM merge_groups WHERE state = 'running'`) == 1
	})
	w.box.hang.Store(false)
	assert.False(t, waiting.View().Check(checks.Name).Completed())

	w.count(`UPDATE river_job SET state = 'available', scheduled_at = created_at WHERE kind = 'overdue' RETURNING 1`)
	assert.Contains(t, w.queued(group, "failure").Title, "deadline")
	assert.Contains(t, w.verdictComment(pull).Body, "deadline")
	w.ends(waiting, "success")
	group.Dequeue("maintainer")

	w.box.hang.Store(true)
	group = waiting.Enqueue("maintainer")
	w.until("the entry's run hangs", func() bool { return w.box.hanging.Load() == 1 })
	w.settled()
	group.Dequeue("maintainer")
	w.queued(group, "cancelled")
	assert.Zero(t, w.box.hanging.Load())
}

func TestEntriesThatGetNoCheck(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{"README.md": "# Till\n"})
	w.start()
	plain, adopting := w.open(honest), w.open(standin.Files{manifest.Path: rules})
	w.say(adopting, "maintainer", "/lattice help")
	w.say(adopting, "maintainer", "/lattice approve")
	ungoverned := plain.Enqueue("maintainer")
	w.idle()
	assert.Empty(t, w.states(ungoverned.HeadSHA))

	var gone *standin.Group
	events := w.gh.Hold(func() { gone = adopting.Enqueue("releaser"); gone.Dequeue("releaser") })
	for _, event := range slices.Backward(events) {
		w.gh.Deliver(event)
		w.idle()
	}
	assert.Empty(t, w.states(gone.HeadSHA), "its end was heard first")

	w.gh.Inject(standin.Fault{Path: "/rules/", Status: http.StatusForbidden})
	w.queued(adopting.Enqueue("maintainer"), "success")
}

func TestAnEntryThatWaitsLongIsJudgedAgainAndRecordedAndLeavesItsCommitToOthers(t *testing.T) {
	w := newWorld(t)
	w.repo.Branch("release")
	pull := w.open(question)
	w.idle()
	w.say(pull, "maintainer", "/lattice approve")
	group := pull.Enqueue("maintainer")
	w.queued(group, "success")

	newest := w.recorded(pull.Number)[0]
	signed := w.signedReport(newest)
	assert.Equal(t, group.HeadSHA, signed.HeadSHA)
	assert.NoError(t, attest.Passes(signed))
	assert.NotEmpty(t, newest.Logs)
	assert.Zero(t, w.count(`SELECT SUM(retries) FROM history_days`), "an entry is no further attempt")

	w.exec(`UPDATE merge_groups SET deadline = queued_at`)
	w.repo.Main().Commit("maintainer", "Edit", standin.Files{manifest.DefaultCategoriesFile: "# None of our own.\n"})
	w.queued(group, "success")
	require.Len(t, w.states(group.HeadSHA), 2)
	assert.Positive(t, w.count(`SELECT deadline - queued_at FROM merge_groups`), "the first deadline had passed")

	w.say(pull, "author", "/lattice escalate")
	group.Dequeue("maintainer")
	w.idle()
	rescue := w.repo.Branch("rescue")
	rescue.ForcePush("author", group.HeadSHA)
	other := w.repo.Open(standin.NewPull{Author: "releaser", Head: rescue, Base: "release"})
	w.idle()
	w.say(other, "maintainer", "/lattice approve")
	check := w.ends(other, "success")
	runs := w.runs()
	w.repo.Click("releaser", check.ID, checks.ActionRerun)
	w.idle()
	assert.Equal(t, runs+1, w.runs())
}

func TestABranchThatIsNamedLikeAnEntryDoesNotChooseItsRules(t *testing.T) {
	w := newWorld(t)
	w.repo.Branch("lax").Commit("author", "Relax", standin.Files{manifest.Path: strings.Replace(rules, "test ! -e broken", "true", 1)})
	pull := w.open(broken)
	twin := w.repo.Open(standin.NewPull{Author: "author", Head: w.repo.Branch("change-1"), Base: "lax"})
	var group *standin.Group
	w.idle()
	w.stop()
	events := w.gh.Hold(func() {
		group = pull.Enqueue("maintainer")
		w.repo.Branch(fmt.Sprintf("gh-readonly-queue/lax/pr-%d-0", twin.Number)).ForcePush("author", group.HeadSHA)
	})
	w.start()
	w.queued(group, "failure")
	w.gh.Deliver(events...)
	assert.Contains(t, w.queued(group, "failure").Title, "unit-test", "its event tells which it is")
}

func TestAnEscalationReachesEveryEntryOfItsPullRequest(t *testing.T) {
	w := newWorld(t)
	pull := w.open(honest)
	w.idle()
	var old *standin.Group
	late := w.gh.Hold(func() { old = pull.Enqueue("releaser") })
	w.gh.Hold(func() { old.Dequeue("releaser") })
	group := pull.Enqueue("maintainer")
	w.queued(group, "success")
	w.gh.Deliver(late...)
	w.idle()
	w.say(pull, "author", "/lattice escalate")
	w.queued(group, "action_required")
}
