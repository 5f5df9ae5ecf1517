package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/judge/manifest"
)

// talkativeRules fail a commit that has a file "broken", with what that file says.
const talkativeRules = `project: {name: sample, language: node}
context: {knowledge: {dir: "team notes#1"}}
pipeline:
  steps:
    - {name: unit-test, run: "if [ -e broken ]; then cat broken; exit 1; fi"}
`

func failing(output string) standin.Files { return standin.Files{"broken": output + "\n"} }

func newLearningWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: talkativeRules})
	w.start()
	return w
}

func TestAnEscalationsLessonIsPromotedAndThenCited(t *testing.T) {
	w := newLearningWorld(t)
	w.gh.Grant("contents", "write")
	const lesson = "Start the ledger service before the suite"
	pull := w.open(failing("error: ledger socket refused, attempt 1"))
	for attempt := 2; attempt <= 4; attempt++ {
		w.ends(pull, "failure")
		require.NotContains(t, w.verdictComment(pull).Body, "learn-draft")
		pull.Push("Try again", failing(fmt.Sprint("error: ledger socket refused, attempt ", attempt)))
	}
	w.ends(pull, "action_required")
	for _, part := range []string{"kind: learn-draft", `failed_step: "unit-test"`, "    error: ledger socket refused, attempt 4", "- Rule or pitfall:\n"} {
		assert.Contains(t, w.verdictComment(pull).Body, part)
	}

	// The lesson is given when the failure is long gone.
	pull.Push("Fix it", standin.Files{"broken": standin.Removed, "notes.txt": "fixed\n"})
	w.ends(pull, "action_required")
	assert.Contains(t, w.verdictComment(pull).Body, "    error: ledger socket refused, attempt 4")
	assert.Equal(t, 1, w.count(`SELECT COUNT(*) FROM runs WHERE learn_draft <> ''`))
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
	pull.Merge("maintainer")
	reaction, reply := w.say(pull, "maintainer", "/lattice learn "+lesson+". Fixes #1 @everyone")
	assert.Equal(t, "+1", reaction)
	assert.Contains(t, reply, "#2 adds this lesson")
	proposals := w.repo.PullsBy(standin.BotLogin)
	require.Len(t, proposals, 1)
	assert.NotContains(t, proposals[0].View().Title+proposals[0].View().Body, "Fixes")
	added := proposals[0].Added()
	require.Len(t, added, 1)
	for file, page := range added {
		assert.Regexp(t, `^team notes#1/lessons/pull-1-\w+\.md$`, file)
		assert.Contains(t, page, "**Approved by**: `maintainer`")
	}

	const again = "Error: ledger socket refused, attempt 7"
	early := w.open(failing(again), added)
	w.ends(early, "failure")
	assert.NotContains(t, w.verdictComment(early).Body, lesson, "a lesson is read from the base alone")

	w.ends(proposals[0], "success")
	proposals[0].Merge("maintainer")
	same, other := w.open(failing(again)), w.open(failing("error: the invoice is off by a cent"))
	w.ends(same, "failure")
	assert.Contains(t, w.verdictComment(same).Body, lesson)
	w.ends(other, "failure")
	assert.NotContains(t, w.verdictComment(other).Body, lesson)
}

func TestALessonIsProposedOnceAndOnlyWithWriteAccess(t *testing.T) {
	w := newLearningWorld(t)
	pull := w.open(failing("error: ledger socket refused"))
	w.ends(pull, "failure")
	const command = "/lattice learn Don't use List<T>; ``` $(id) @everyone"
	for _, user := range []string{"author", "triager"} {
		reaction, reply := w.say(pull, user, command)
		assert.Equal(t, "confused", reaction)
		assert.Contains(t, reply, "Only someone with write access")
	}
	w.repo.SetRole("helper[bot]", standin.Write)
	byBot := w.repo.Open(standin.NewPull{Author: "helper[bot]", Head: w.repo.Branch("change-1").Branch("copy"), Title: "A copy"})
	_, reply := w.say(byBot, "helper[bot]", command)
	assert.Contains(t, reply, "A bot cannot add a lesson")

	_, reply = w.say(pull, "maintainer", command)
	for _, part := range []string{
		"it has no write access to contents", "**Cited when**: rule `command-failed`, output `error: ledger socket refused`",
		`- Rule or pitfall: Don't use List\<T\>;`, `--lesson='Don'\''t use List<T>; `, "\n````sh\nlattice learn draft 'pull-1-",
	} {
		assert.Contains(t, reply, part)
	}

	w.gh.Grant("contents", "write")
	w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/git/refs", Times: 1, Status: http.StatusUnprocessableEntity, Message: "Repository rule violations found"})
	_, reply = w.say(pull, "maintainer", command)
	assert.Contains(t, reply, "GitHub refused the branch")
	assert.Empty(t, w.repo.PullsBy(standin.BotLogin))

	for _, lost := range [][2]string{{http.MethodPost, "/git/refs"}, {http.MethodPut, "/contents/"}, {http.MethodPost, "/pulls"}} {
		w.gh.Inject(standin.Fault{Method: lost[0], Path: lost[1], Times: 1, Status: http.StatusBadGateway, AfterEffect: true})
	}
	deliveries := w.gh.Hold(func() { pull.Comment("maintainer", command) })
	replies := len(pull.View().AppComments())
	w.gh.Deliver(slices.Concat(deliveries, deliveries)...)
	w.idle()
	w.gh.Deliver(deliveries...)
	_, reply = w.say(pull, "maintainer", command)
	assert.Contains(t, reply, "#3 adds this lesson")
	assert.Len(t, pull.View().AppComments(), replies+2)
	assert.Len(t, w.repo.PullsBy(standin.BotLogin), 1)

	w.repo.Main().Commit("maintainer", "Stop using Lattice", standin.Files{manifest.Path: standin.Removed})
	_, reply = w.say(pull, "maintainer", command)
	assert.Contains(t, reply, "the base branch has no usable")
	for _, token := range w.gh.Tokens() {
		assert.True(t, token.Permissions["contents"] != "write" || token.Revoked && len(token.RepositoryIDs) == 1)
	}
}

func TestASecretIsNeitherStoredNorPublishedNorLearnt(t *testing.T) {
	w := newLearningWorld(t)
	w.gh.Grant("contents", "write")
	const lesson, output = "Renew it first", "error: ledger rejected postgres://app:%s@db/shop as expired"
	pull := w.open(failing(fmt.Sprintf(output, "opensesame")))
	w.ends(pull, "failure")
	w.say(pull, "author", "/lattice escalate")
	check := w.ends(pull, "action_required")
	w.say(pull, "maintainer", "/lattice learn "+lesson)
	proposal := w.repo.PullsBy(standin.BotLogin)[0]
	assert.NotContains(t, fmt.Sprint(check, w.verdictComment(pull).Body, proposal.Added(), w.recorded(pull.Number)[0].Logs), "opensesame")
	assert.Zero(t, w.count(`SELECT COUNT(*) FROM runs WHERE report || learn_draft LIKE '%opensesame%'`))

	proposal.Merge("maintainer")
	later := w.open(failing(fmt.Sprintf(output, "another")))
	w.ends(later, "failure")
	assert.Contains(t, w.verdictComment(later).Body, lesson)
}
