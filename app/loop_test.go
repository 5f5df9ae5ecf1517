package app_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/judge/manifest"
)

// attempt is a change that fails as every other attempt does.
func attempt(name string) standin.Files { return standin.Files{"broken": name + "\n"} }

// spent waits for a conclusion, and returns the count that the comment gives an agent.
func (w *world) spent(pull *standin.Pull, conclusion string) int {
	w.Helper()
	w.ends(pull, conclusion)
	return w.nextActions(pull).Retries.Spent
}

func TestFourFailingPushesEscalate(t *testing.T) {
	w := newWorld(t)
	w.repo.Main().Commit("maintainer", "Name owners", standin.Files{"CODEOWNERS": "* @maintainer\n"})
	pull := w.open(attempt("first"))
	require.Equal(t, 0, w.spent(pull, "failure"))
	assert.Equal(t, "implementation", w.findings(pull)[0].Category)

	deliveries := w.gh.Hold(func() {
		pull.Push("Try a second way\n\nCo-authored-by: Claude <noreply@anthropic.com>", attempt("second"))
	})
	w.gh.Deliver(deliveries...)
	require.Equal(t, 1, w.spent(pull, "failure"))
	assert.Contains(t, w.ends(pull, "failure").Summary, "Retries: 1 of 3 spent, 2 left.")
	assert.Contains(t, w.verdictComment(pull).Body, "Question the spec")
	assert.Equal(t, 1, w.count(`SELECT COUNT(*) FROM runs WHERE report LIKE '%"agent":"Claude"%'
		AND report LIKE '%"origin":{"repository":"shop/till","pull_request":1,"branch":"change-1","author":"author"}%'`))

	w.gh.Deliver(deliveries...)
	w.say(pull, "author", "/lattice rerun")
	require.Equal(t, 1, w.spent(pull, "failure"), "a redelivery and a rerun")
	runs := w.runs()
	w.repo.Main().Commit("maintainer", "Move on", standin.Files{manifest.Path: rules + "# moved\n"})
	require.Equal(t, 1, w.spent(pull, "failure"), "a move of the base")
	require.Equal(t, runs+1, w.runs())

	pull.ConvertToDraft("author")
	pull.Push("Sketch", attempt("draft"))
	require.Equal(t, 1, w.spent(pull, "failure"), "a draft")
	pull.MarkReady("author")
	require.Equal(t, 1, w.spent(pull, "failure"), "the same head, made ready")

	w.box.fail.Store(true)
	pull.Push("Push during an outage", attempt("outage"))
	require.Equal(t, 1, w.spent(pull, "failure"), "the judge's own error")
	assert.Contains(t, w.verdictComment(pull).Body, `"category": "judge_error"`)
	w.box.fail.Store(false)

	pull.Push("Try a third way", attempt("third"))
	require.Equal(t, 2, w.spent(pull, "failure"))
	assert.Empty(t, pull.View().Labels)
	pull.Push("Try a fourth way", attempt("fourth"))
	require.Equal(t, 3, w.spent(pull, "action_required"))
	assert.Equal(t, []string{"lattice:escalated"}, pull.View().Labels)
	assert.Equal(t, []string{"maintainer"}, pull.View().Reviewers)
	for _, part := range []string{"it still fails after 3 retries", "What keeps failing", "unit-test exited with 1 (implementation, 4 attempts in a row)", "Try a second way"} {
		assert.Contains(t, w.verdictComment(pull).Body, part)
		assert.Contains(t, w.ends(pull, "action_required").Summary, part)
	}

	pull.Push("Mend it", standin.Files{"broken": standin.Removed})
	require.Equal(t, 3, w.spent(pull, "action_required"), "it holds, even for a change that passes")
	w.say(pull, "maintainer", "/lattice approve")
	require.Equal(t, 0, w.spent(pull, "success"))
	assert.Empty(t, pull.View().Labels)
	approved := w.recorded(pull.Number)[0].Report
	assert.Equal(t, 3, approved.Retries.Spent, "the record keeps what the approval refilled")
	assert.Len(t, approved.Attempts, 5, "the four that counted, and the draft made ready")
}

func TestAnotherPullRequestIsNoEscape(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules + "judge: {max_retries: 2}\n"})
	w.start()
	branch := w.repo.Branch("work")
	open := func(author string, head *standin.Branch) *standin.Pull {
		return w.repo.Open(standin.NewPull{Author: author, Head: head, Title: "A change"})
	}
	branch.Commit("author", "Try", attempt("first"))
	first := open("author", branch)
	w.ends(first, "failure")
	first.Push("Try again", attempt("second"))
	require.Equal(t, 1, w.spent(first, "failure"))
	first.Close("author")
	w.idle()
	branch.Commit("author", "Try once more", attempt("third"))
	second := open("author", branch)
	require.Equal(t, 2, w.spent(second, "action_required"), "the count goes with the branch")
	second.Close("author")

	onTop, squashed := branch.Branch("on-top"), w.repo.Branch("squashed")
	onTop.Commit("other", "Mend it", standin.Files{"broken": standin.Removed, "notes.txt": "mended\n"})
	squashed.Commit("author", "All at once", attempt("third"))
	branch.ForcePush("author", w.repo.Branch("fresh").Commit("author", "Start over", attempt("afresh")))
	heirs := []*standin.Pull{open("other", onTop), open("author", squashed), open("author", branch)}
	for _, heir := range heirs {
		w.ends(heir, "action_required")
		assert.Contains(t, w.verdictComment(heir).Body, fmt.Sprint("It was raised on pull request ", second.Number))
		assert.Contains(t, w.verdictComment(heir).Body, "Try once more")
		assert.Equal(t, []string{"lattice:escalated"}, heir.View().Labels)
	}
	w.ends(w.open(standin.Files{"unrelated.txt": "\n"}), "success")

	w.say(heirs[2], "maintainer", "/lattice approve")
	heirs[2].Push("Go on", standin.Files{"broken": standin.Removed, "notes.txt": "more\n"})
	w.ends(heirs[2], "success")
}

func TestOnlyAMergeIntoItsBaseEndsAnEscalation(t *testing.T) {
	w := newWorld(t)
	branch := w.repo.Branch("work")
	w.repo.Branch("aside").Commit("author", "Set aside", standin.Files{"aside.txt": "\n"})
	branch.Commit("author", "Note", honest)
	open := func() *standin.Pull { return w.repo.Open(standin.NewPull{Author: "author", Head: branch}) }
	first := open()
	w.say(first, "author", "/lattice escalate")
	first.Retarget("author", "aside")
	first.Merge("author")
	w.idle()
	second := open()
	w.ends(second, "action_required")
	w.say(second, "maintainer", "/lattice approve")
	w.say(second, "author", "/lattice escalate")
	second.Merge("maintainer")
	w.idle()
	branch.Commit("author", "Note more", standin.Files{"more.txt": "\n"})
	w.ends(open(), "success")
}

func TestOnlyItsAuthorsCopyEscalatesAPullRequest(t *testing.T) {
	w := newWorld(t)
	branch := w.repo.Branch("work")
	branch.Commit("author", "Note", honest)
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: branch})
	w.ends(pull, "success")
	escalateACopy := func(user string) {
		twin := w.repo.Open(standin.NewPull{Author: user, Head: branch.Branch("copy-" + user)})
		w.say(twin, user, "/lattice escalate")
		twin.Close(user)
		w.idle()
	}
	escalateACopy("stranger")
	w.say(pull, "author", "/lattice rerun")
	w.ends(pull, "success")
	escalateACopy("author")
	w.ends(pull, "action_required")
}

func TestApprovalRefillsBeforeAnEscalation(t *testing.T) {
	w := newWorld(t)
	pull := w.open(attempt("first"))
	w.ends(pull, "failure")
	pull.Push("Try again", attempt("second"))
	require.Equal(t, 1, w.spent(pull, "failure"))
	w.say(pull, "author", "/lattice approve")
	require.Equal(t, 1, w.spent(pull, "failure"))
	reaction, _ := w.say(pull, "maintainer", "/lattice approve")
	assert.Equal(t, "+1", reaction)
	require.Equal(t, 0, w.spent(pull, "failure"))
}

func TestABranchsNameAloneEscalatesNothing(t *testing.T) {
	w := newWorld(t)
	branch := w.repo.Branch("patch-1")
	branch.Commit("author", "Note", honest)
	given := w.repo.Open(standin.NewPull{Author: "author", Head: branch})
	w.ends(given, "success")
	w.say(given, "author", "/lattice escalate")
	given.Close("author")
	for user, file := range map[string]string{"other": "notes.txt", "author": "unrelated.txt"} {
		branch.ForcePush(user, w.repo.Branch("by-"+user).Commit(user, "New work", standin.Files{file: "new\n"}))
		pull := w.repo.Open(standin.NewPull{Author: user, Head: branch})
		w.ends(pull, "success")
		pull.Close(user)
	}
}

func TestAStackFollowsTheEscalationBeneathIt(t *testing.T) {
	w := newWorld(t)
	branch := w.repo.Branch("work")
	branch.Commit("author", "Note", honest)
	bottom := w.repo.Open(standin.NewPull{Author: "author", Head: branch})
	w.say(bottom, "author", "/lattice escalate")
	stack := func(user, name string) *standin.Pull {
		top := branch.Branch(name)
		top.Commit(user, "Build on it", standin.Files{name: "\n"})
		pull := w.repo.Open(standin.NewPull{Author: user, Head: top})
		w.ends(pull, "action_required")
		return pull
	}
	approved := stack("author", "approved")
	w.say(approved, "maintainer", "/lattice approve")
	w.say(approved, "author", "/lattice rerun")
	w.ends(approved, "success")
	w.ends(bottom, "action_required")

	waiting, givenUp := stack("other", "waiting"), stack("other", "given-up")
	w.say(bottom, "maintainer", "/lattice approve")
	w.ends(waiting, "success")
	assert.Empty(t, waiting.View().Labels)

	w.say(givenUp, "other", "/lattice escalate")
	w.say(bottom, "author", "/lattice escalate")
	late := stack("other", "late")
	bottom.Merge("maintainer")
	w.ends(late, "success")
	w.ends(givenUp, "action_required")
}
