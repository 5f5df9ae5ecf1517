package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/comment"
)

func TestOutageRepeatsOnlyThePost(t *testing.T) {
	w := newWorld(t)
	repairChecks := w.gh.Inject(standin.Fault{Path: "/check-runs", Status: http.StatusServiceUnavailable})
	repairComments := w.gh.Inject(standin.Fault{Path: "/comments", Status: http.StatusBadGateway})
	pull := w.open(honest)
	w.until("posting has failed", func() bool { return w.sent(http.MethodGet, "/comments") >= 2 })

	repairChecks()
	check, err := pull.WaitCheck(w.ctx, checks.Name)
	require.NoError(t, err)
	assert.Empty(t, pull.View().Comments, "the check does not wait for the comment")
	repairComments()
	assert.Equal(t, check.ID, w.ends(pull, "success").ID)
	w.verdictComment(pull)
	assert.EqualValues(t, 1, w.box.judged.Load())
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	w := newWorld(t)
	for _, limit := range []func() (int, http.Header){
		func() (int, http.Header) { return http.StatusTooManyRequests, http.Header{"Retry-After": {"1"}} },
		func() (int, http.Header) { return http.StatusForbidden, http.Header{"Retry-After": {"1"}} },
		func() (int, http.Header) {
			return http.StatusForbidden, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Unix()+2, 10)}}
		},
	} {
		status, header := limit()
		times := make(chan time.Time, 2)
		note := func() { times <- time.Now() }
		w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/comments", Times: 1, Status: status, Header: header, Before: note})
		w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/comments", Times: 1, Before: note})
		pull := w.open(honest)
		w.ends(pull, "success")
		w.verdictComment(pull)
		refused, retried := <-times, <-times
		assert.GreaterOrEqual(t, retried.Sub(refused), time.Second)
	}
	assert.EqualValues(t, 3, w.box.judged.Load())
}

// https://github.com/runatlantis/atlantis/issues/1236
func TestRefusedTokenIsReplaced(t *testing.T) {
	w := newWorld(t)
	pull := w.open(honest)
	w.ends(pull, "success")
	w.gh.ExpireTokens()
	pull.Push("Break", broken)
	w.ends(pull, "failure")
}

// badSpecs draw more annotations than one request can hold.
func badSpecs() standin.Files {
	files := standin.Files{}
	for i := range 60 {
		files[fmt.Sprintf("lattice/specs/s%d/spec.md", i)] = "# Nothing yet\n"
	}
	return files
}

func TestLostAnswersDuplicateNothing(t *testing.T) {
	w := newWorld(t)
	undisturbed := w.ends(w.open(badSpecs()), "failure")
	require.Greater(t, len(undisturbed.Annotations), checks.AnnotationsPerRequest)

	w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/check-runs", Times: 1, Status: http.StatusBadGateway, AfterEffect: true})
	w.gh.Inject(standin.Fault{Method: http.MethodPatch, Path: "/check-runs", Status: http.StatusBadGateway, AfterEffect: true})
	w.gh.Inject(standin.Fault{Method: http.MethodPost, Path: "/comments", Status: http.StatusBadGateway, AfterEffect: true})
	pull := w.open(badSpecs())
	check := w.ends(pull, "failure")
	assert.Equal(t, []string{"failure"}, w.states(check.HeadSHA))
	assert.Equal(t, undisturbed.Annotations, check.Annotations)
	w.say(pull, "author", "/lattice help")
	assert.Len(t, pull.View().AppComments(), 2)
}

func TestVerdictSurvivesRefusedDetails(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(broken) })
	w.stop()
	w.gh.Inject(standin.Fault{Method: http.MethodPatch, Path: "/check-runs", Times: 1, Status: http.StatusUnprocessableEntity})
	w.start()
	assert.Contains(t, w.ends(pull, "failure").Summary, "GitHub refused the details")
}

func TestLatePostDoesNotOverwriteANewerResult(t *testing.T) {
	w := newWorld(t)
	repair := w.gh.Inject(standin.Fault{Path: "/comments", Status: http.StatusBadGateway})
	pull := w.open(honest)
	older, err := pull.WaitCheck(w.ctx, checks.Name)
	require.NoError(t, err)
	pull.Push("Break", broken)
	newer, err := pull.WaitCheckAfter(w.ctx, checks.Name, older.ID)
	require.NoError(t, err)

	repair()
	w.ends(pull, "failure")
	verdict := w.verdictComment(pull)
	assert.Contains(t, verdict.Body, newer.HeadSHA)
	assert.Zero(t, verdict.Edits)
}

// https://github.com/peter-evans/find-comment/issues/24
// https://github.com/danger/danger-js/issues/166
func TestOneComment(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.gh.Hold(func() { pull = w.open(honest) })
	w.gh.Hold(func() {
		pull.Comment("author", comment.Marker+" pasted")
		pull.Comment("other[bot]", comment.Marker+" echoed")
		for range 120 {
			pull.Comment("author", "Chatter")
		}
	})
	pull.Push("Break", broken)
	w.ends(pull, "failure")
	first := w.verdictComment(pull)

	w.count(`UPDATE pulls SET comment = 0 RETURNING 1`)
	pull.Push("Still broken", standin.Files{"notes.txt": "2\n"})
	w.ends(pull, "failure")
	assert.Equal(t, first.ID, w.verdictComment(pull).ID, "it is found again on the second page")

	pull.DeleteComment("maintainer", first.ID)
	pull.Push("Broken yet", standin.Files{"notes.txt": "3\n"})
	w.ends(pull, "failure")
	assert.NotEqual(t, first.ID, w.verdictComment(pull).ID)
	for _, foreign := range pull.View().Comments[:2] {
		assert.Zero(t, foreign.Edits)
	}
}

func TestNoWriteThatChangesNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.open(question)
	w.ends(pull, "action_required")
	approve := "/lattice approve " + w.findings(pull)[0].ID + " it is wise"
	w.say(pull, "maintainer", approve)
	w.ends(pull, "success")

	before := len(w.gh.Requests())
	w.say(pull, "maintainer", approve)
	later := slices.DeleteFunc(w.gh.Requests()[before:], func(r standin.Request) bool { return strings.HasSuffix(r.Path, "/reactions") })
	require.NotEmpty(t, later)
	for _, request := range later {
		assert.Equal(t, http.MethodGet, request.Method, request.Path)
	}

	pull.AddLabel("maintainer", "lattice:escalated")
	w.say(pull, "author", "/lattice escalate")
	pull.RemoveLabel("maintainer", "lattice:escalated")
	w.say(pull, "maintainer", "/lattice approve")
	w.ends(pull, "success")
	assert.Zero(t, w.sent(http.MethodPost, "/labels")+w.sent(http.MethodDelete, "/labels"))
}

func TestLockedThreadDoesNotStopTheCheck(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.gh.Deliver(w.gh.Hold(func() { pull = w.open(question); pull.Lock("maintainer") })...)
	w.ends(pull, "action_required")
	assert.Empty(t, pull.View().Comments)
	pull.Review("maintainer", standin.Approved, "")
	w.ends(pull, "success")
}
