package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/comment"
	"lattice/judge/manifest"
)

func TestRefusals(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("author", standin.Admin)
	pull := w.open(question)
	check := w.ends(pull, "action_required")
	for _, refused := range []struct{ user, text, want string }{
		{"stranger", "/lattice rerun", "Only the author, or someone with write access, can rerun"},
		{"triager", "/lattice escalate", "Only the author, or someone with write access, can escalate"},
		{"triager", "/lattice approve", "Only someone with write access"},
		{"author", "/lattice approve", "cannot approve their own"},
		{"maintainer", "/lattice aprove", "Did you mean `/lattice approve`?"},
		{"maintainer", "/lattice approve @everyone looks fine", "No published finding has the id " + comment.Text("@everyone")},
	} {
		reaction, reply := w.say(pull, refused.user, refused.text)
		assert.Equal(t, "confused", reaction, refused.text)
		assert.Contains(t, reply, refused.want)
	}

	replies := len(pull.View().AppComments())
	w.repo.Click("stranger", check.ID, checks.ActionEscalate)
	w.repo.Rerun("triager", check.ID)
	w.repo.RerunSuite("stranger", check.HeadSHA)
	pull.Review("triager", standin.Approved, "")
	pull.Review("author", standin.Approved, "")
	w.idle()
	assert.Len(t, pull.View().AppComments(), replies+3, "buttons are answered, and reviews are not")
	assert.Equal(t, []string{"action_required"}, w.states(check.HeadSHA))
	assert.Empty(t, pull.View().Labels)

	pull.Close("author")
	_, reply := w.say(pull, "author", "/lattice rerun")
	assert.Contains(t, reply, "closed")
	assert.Equal(t, 1, w.runs())
}

// https://github.com/cncf/prow-github-actions/issues/66
func TestWhatIsNotACommand(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("other[bot]", standin.Write)
	pull := w.open(question)
	check := w.ends(pull, "action_required")
	pull.Comment("maintainer", "> /lattice approve\n\n```\n/lattice approve\n```\n<!--\n/lattice approve\n-->")
	pull.EditComment("maintainer", pull.Comment("maintainer", "Hm."), "/lattice approve")
	pull.Comment("other[bot]", "/lattice approve\n/lattice rerun\n/lattice help")
	pull.Review("other[bot]", standin.Approved, "")
	pull.Review("maintainer", standin.Commented, "/lattice approve")
	w.idle()
	assert.Equal(t, []string{"action_required"}, w.states(check.HeadSHA))
	assert.Len(t, pull.View().AppComments(), 1)
	assert.Zero(t, w.sent(http.MethodPost, "/reactions"))

	reaction, reply := w.say(pull, "stranger", "/lattice help")
	assert.Equal(t, "+1", reaction)
	assert.Contains(t, reply, "`/lattice escalate [reason]`")
	assert.Len(t, pull.View().AppComments(), 2, "the reply is not answered in turn")
}

func TestAuthorThatIsABot(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("agent[bot]", standin.Write)
	w.repo.Main().Commit("maintainer", "Work alone", standin.Files{manifest.Path: rules + "judge: {self_approval: true}\n"})
	head := w.repo.Branch("work")
	head.Commit("agent[bot]", "Note", honest)
	pull := w.repo.Open(standin.NewPull{Author: "agent[bot]", Head: head})
	w.ends(pull, "success")

	w.say(pull, "agent[bot]", "/lattice rerun")
	w.say(pull, "agent[bot]", comment.Marker+"\n\n/lattice rerun")
	assert.Equal(t, 2, w.runs())
	w.say(pull, "agent[bot]", "/lattice escalate")
	_, reply := w.say(pull, "agent[bot]", "/lattice approve")
	assert.Contains(t, reply, "A bot cannot approve")
	w.ends(pull, "action_required")
}

func TestPermissionErrors(t *testing.T) {
	w := newWorld(t)
	pull := w.open(question)
	w.ends(pull, "action_required")
	w.gh.Inject(standin.Fault{Path: "/permission", Times: 1, Status: http.StatusNotFound})
	reaction, _ := w.say(pull, "maintainer", "/lattice approve")
	assert.Equal(t, "confused", reaction)
	w.ends(pull, "action_required")

	w.gh.Inject(standin.Fault{Path: "/permission", Times: 2, Status: http.StatusBadGateway})
	w.gh.Inject(standin.Fault{Path: "/reactions", Status: http.StatusForbidden})
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
}

func TestEscalationHoldsUntilApproved(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules}, "members")
	w.start()
	w.repo.SetRole("owner", standin.Write)
	w.repo.AddTeam("docs")
	w.repo.Main().Commit("maintainer", "Name owners", standin.Files{
		".github/CODEOWNERS": "* @maintainer\r\n[bad line\r\n*.txt @gone @author @owner @shop/docs\r\n",
	})
	pull := w.open(honest, standin.Files{"docs/CODEOWNERS.txt": "* @triager\n"})
	w.ends(pull, "success")

	reaction, reply := w.say(pull, "author", "/lattice escalate the spec contradicts itself")
	assert.Equal(t, "+1", reaction)
	assert.Empty(t, reply)
	assert.Contains(t, w.ends(pull, "action_required").Title, "Escalated by author")
	assert.Contains(t, w.verdictComment(pull).Body, "the spec contradicts itself")
	assert.Equal(t, []string{"lattice:escalated"}, pull.View().Labels)
	assert.Equal(t, []string{"owner"}, pull.View().Reviewers)
	assert.Equal(t, []string{"docs"}, pull.View().TeamReviewers)

	pull.Push("More", standin.Files{"notes.txt": "more\n"})
	w.ends(pull, "action_required")
	w.say(pull, "author", "/lattice rerun")
	w.ends(pull, "action_required")

	judged := w.box.judged.Load()
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
	assert.Empty(t, pull.View().Labels)
	assert.Equal(t, judged, w.box.judged.Load())
}

func TestEscalateButtonAsksTheSpecsOwner(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("owner", standin.Write)
	w.repo.Main().Commit("maintainer", "Name owners", standin.Files{"CODEOWNERS": "* @maintainer\n"})
	pull := w.open(standin.Files{"lattice/specs/till/spec.md": "---\nowner: \"@owner\"\n---\n# Till\n"})
	w.repo.Click("author", w.ends(pull, "failure").ID, checks.ActionEscalate)
	w.ends(pull, "action_required")
	assert.Equal(t, []string{"owner"}, pull.View().Reviewers)

	pull.Review("owner", standin.Approved, "")
	w.ends(pull, "failure")
	assert.Empty(t, pull.View().Labels)
}

func TestApprovalIsTiedToContent(t *testing.T) {
	w := newWorld(t)
	head := w.repo.Branch("change")
	head.Commit("author", "Ask", question)
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: head})
	asked := w.ends(pull, "action_required")
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
	assert.Equal(t, []string{"action_required", "success"}, w.states(asked.HeadSHA))
	assert.EqualValues(t, 1, w.box.judged.Load())

	w.repo.Main().Commit("maintainer", "Move on", honest)
	head.ForcePush("author", w.repo.Branch("rebased").Commit("author", "Ask", question))
	w.ends(pull, "success")
	pull.Push("Ask more", standin.Files{"question": "Is this wiser?\n"})
	w.ends(pull, "action_required")
	w.ends(w.open(question), "action_required")
}

// https://github.com/rust-lang/homu/issues/198
func TestApprovalCoversOnlyWhatWasPublished(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(question) })
	pull.Review("maintainer", standin.Approved, "Before any finding")
	pull.Comment("maintainer", "/lattice approve")
	w.quiet()
	pull.Push("Go on", honest)
	w.ends(pull, "action_required")

	late := w.gh.Hold(func() {
		pull.Comment("maintainer", "/lattice approve")
		pull.Review("maintainer", standin.Approved, "")
	})
	// GitHub's times cannot order events within one second.
	time.Sleep(time.Second)
	pull.Push("Ask something else", standin.Files{"question": "May I delete it all?\n"})
	w.ends(pull, "action_required")
	w.gh.Deliver(late...)
	w.ends(pull, "action_required")

	pull.Push("Back to what was approved", question)
	w.ends(pull, "success")
}

func TestReviewOfAnotherCommitApprovesNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.open(question)
	w.ends(pull, "action_required")
	w.gh.Hold(func() { pull.Push("Go on", honest) })
	pull.Review("maintainer", standin.Approved, "Of a commit with no findings yet")
	w.ends(pull, "action_required")
}

func TestWaivers(t *testing.T) {
	w := newWorld(t)
	pull := w.open(broken, standin.Files{"billing/tax.js": "export const rate = 1;\n"})
	w.ends(pull, "failure")
	findings := w.findings(pull)
	require.Len(t, findings, 2)
	command := slices.IndexFunc(findings, func(f comment.Action) bool { return f.Step == "unit-test" })

	_, reply := w.say(pull, "maintainer", "/lattice approve")
	assert.Contains(t, reply, "To waive a failure")
	_, reply = w.say(pull, "maintainer", "/lattice approve "+findings[command].ID+" it is flaky\n/lattice approve "+findings[1-command].ID+" only a constant")
	assert.Contains(t, reply, "cannot be waived")
	w.ends(pull, "failure")
	assert.Equal(t, findings[command:command+1], w.findings(pull))

	pull.Push("Repair", standin.Files{"broken": standin.Removed})
	w.ends(pull, "failure")
	w.say(pull, "maintainer", "/lattice approve "+w.findings(pull)[0].ID+" only a constant")
	check := w.ends(pull, "success")
	assert.Contains(t, check.Summary+check.Text, "only a constant")
}

func TestSelfApprovalCountsOnlyWhereTheBaseAllowsIt(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("author", standin.Write)
	w.repo.Branch("own").Commit("author", "Work alone", standin.Files{manifest.Path: rules + "judge: {self_approval: true}\n"})
	pull := w.open(question)
	pull.Retarget("author", "own")
	w.ends(pull, "action_required")
	w.say(pull, "author", "/lattice approve")
	w.ends(pull, "success")

	pull.Retarget("author", standin.DefaultBranch)
	w.ends(pull, "action_required")
}

func TestAnAuthorCannotLiftAnEscalationFromAnotherBase(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("author", standin.Write)
	w.repo.Branch("own").Commit("author", "Work alone", standin.Files{manifest.Path: rules + "judge: {self_approval: true}\n"})
	pull := w.open(honest)
	w.ends(pull, "success")
	w.say(pull, "maintainer", "/lattice escalate")
	pull.Retarget("author", "own")
	w.ends(pull, "action_required")
	_, reply := w.say(pull, "author", "/lattice approve")
	assert.Contains(t, reply, "another base")
	w.ends(pull, "action_required")
}

func TestApprovalCoversOnlyWhatTheCommentHadRoomFor(t *testing.T) {
	w := newWorld(t)
	many := "pipeline:\n  steps:\n"
	for i := range 12 {
		many += fmt.Sprintf("    - {name: ask%d, protocol: lattice, run: \"printf '%%1000d' 1 | tr ' ' x; exit 2\"}\n", i)
	}
	w.repo.Main().Commit("maintainer", "Ask a lot", standin.Files{manifest.Path: many})
	pull := w.open(honest)
	w.ends(pull, "action_required")
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "action_required")
	assert.Less(t, len(w.findings(pull)), 6)
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
}
