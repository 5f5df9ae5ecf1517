package app_test

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/checks"
	"lattice/judge/manifest"
)

func TestFailureThenFix(t *testing.T) {
	w := newWorld(t)
	pull := w.open(broken)
	failed := w.ends(pull, "failure")
	assert.Equal(t, pull.URL, failed.DetailsURL)
	assert.Len(t, failed.Actions, 2)
	first := w.verdictComment(pull)

	pull.Push("Repair", standin.Files{"broken": standin.Removed, "notes.txt": "repaired\n"})
	w.ends(pull, "success")
	second := w.verdictComment(pull)
	assert.Equal(t, first.ID, second.ID)
	assert.Equal(t, 1, second.Edits)
	assert.Contains(t, second.Body, failed.HeadSHA[:7], "the comment compares with the last push")
	assert.Equal(t, []string{"failure"}, w.states(failed.HeadSHA))

	w.say(pull, "author", "/lattice rerun")
	assert.Contains(t, w.verdictComment(pull).Body, failed.HeadSHA[:7], "a rerun is not a push")
}

// https://github.com/codecov/feedback/issues/269
func TestCheckAppearsWhileJudgesAreBusy(t *testing.T) {
	w := newWorld(t)
	var busy *standin.Pull
	w.hang(2, func() { busy = w.open(honest); w.open(honest) })
	pull := w.open(honest)
	w.quiet()
	assert.Equal(t, "in_progress", pull.View().Check(checks.Name).State())
	assert.Equal(t, "in_progress", busy.View().Check(checks.Name).State())

	busy.Close("author")
	check, err := pull.WaitCheck(w.ctx, checks.Name)
	require.NoError(t, err)
	assert.Equal(t, "success", check.Conclusion)
	w.quiet()
	assert.Equal(t, []string{"cancelled"}, w.states(busy.View().HeadSHA))
	assert.Empty(t, busy.View().Comments)
}

func TestNewerPushCancelsOlderRun(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(honest) })
	older := pull.View().HeadSHA
	pull.Push("Break", broken)
	w.ends(pull, "failure")
	assert.Equal(t, []string{"cancelled"}, w.states(older))
	assert.Zero(t, w.box.hanging.Load())
}

// https://github.com/Mergifyio/mergify/issues/654
func TestOrderOfDeliveriesDoesNotMatter(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	var older string
	deliveries := w.gh.Hold(func() {
		pull = w.open(honest)
		older = pull.View().HeadSHA
		pull.Close("author")
		pull.Reopen("author")
		pull.Push("Break", broken)
	})
	slices.Reverse(deliveries)
	var all sync.WaitGroup
	for _, delivery := range deliveries {
		all.Go(func() { w.gh.Deliver(delivery) })
	}
	all.Wait()
	w.ends(pull, "failure")
	assert.Equal(t, 1, w.runs())
	assert.Empty(t, w.states(older))
	assert.Len(t, pull.View().Comments, 1)
}

func TestPushThatTheAPIDoesNotShowYet(t *testing.T) {
	w := newWorld(t)
	head := w.repo.Branch("change")
	older := head.Commit("author", "Note", honest)
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: head})
	w.ends(pull, "success")
	var newer string
	push := w.gh.Hold(func() { newer = pull.Push("Break", broken) })
	w.gh.Hold(func() { head.ForcePush("author", older) })
	w.gh.Inject(standin.Fault{Path: "/pulls/1", Times: 1})
	w.gh.Inject(standin.Fault{Path: "/pulls/1", Times: 1, Before: func() { w.gh.Hold(func() { head.ForcePush("author", newer) }) }})
	w.gh.Deliver(push...)
	w.ends(pull, "failure")
}

func TestWhatCallsForANewRun(t *testing.T) {
	w := newWorld(t)
	w.repo.Branch("release")
	pull := w.open(honest)
	w.ends(pull, "success")
	for _, change := range []struct {
		name string
		do   func()
		runs int
	}{
		{"title", func() { pull.EditTitle("author", "Better") }, 0},
		{"prose", func() { pull.EditBody("author", "Some prose.") }, 0},
		{"Spec:", func() { pull.EditBody("author", "Some prose.\n\nSpec: till") }, 1},
		{"prose around Spec:", func() { pull.EditBody("author", "Other prose.\n\nSpec: till") }, 0},
		{"Criteria:", func() { pull.EditBody("author", "Spec: till\nCriteria: AC-1") }, 1},
		{"draft", func() { pull.ConvertToDraft("author") }, 0},
		{"ready", func() { pull.MarkReady("author") }, 1},
		{"code on the base", func() { w.repo.Main().Commit("maintainer", "Note", standin.Files{"other.txt": "x"}) }, 0},
		{"retarget", func() { pull.Retarget("author", "release") }, 1},
		{"close", func() { pull.Close("author") }, 0},
		{"reopen", func() { pull.Reopen("author") }, 1},
	} {
		before := w.runs()
		change.do()
		w.idle()
		assert.Equal(t, change.runs, w.runs()-before, change.name)
	}
}

// https://github.com/palantir/policy-bot/issues/533
func TestNoManifestNoCheck(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{"README.md": "# Till\n"})
	w.start()
	w.gh.Inject(standin.Fault{Path: "/contents/", Times: 2, Status: http.StatusBadGateway})
	pull := w.open(honest)
	w.repo.Main().Commit("maintainer", "Note", standin.Files{"other.txt": "x"})
	w.idle()
	assert.Empty(t, pull.View().Checks)
	assert.Empty(t, pull.View().Comments)
	assert.Zero(t, w.sent(http.MethodGet, "/info/refs"))
	_, reply := w.say(pull, "author", "/lattice rerun")
	assert.Contains(t, reply, manifest.Path)

	// The head is not known at first, which is not the same as having no manifest.
	w.gh.Inject(standin.Fault{Path: "/contents/", Times: 1, Status: http.StatusNotFound, Message: "Not Found"})
	w.gh.Inject(standin.Fault{Path: "/contents/", Times: 1, Status: http.StatusNotFound, Message: "No commit found for the ref"})
	first := w.open(standin.Files{manifest.Path: rules})
	w.ends(first, "action_required")

	first.Merge("maintainer")
	w.ends(pull, "success")
}

func TestUnreadableManifestIsRetried(t *testing.T) {
	w := newWorld(t)
	for _, status := range []int{http.StatusBadGateway, http.StatusForbidden, http.StatusUnauthorized} {
		w.gh.Inject(standin.Fault{Path: "/contents/", Times: 1, Status: status})
	}
	w.ends(w.open(broken), "failure")
}

// https://github.com/palantir/policy-bot/issues/528
func TestPullRequestsOnOneCommitShowTheWorst(t *testing.T) {
	w := newWorld(t)
	perGate := "judge: {checks: per-gate}\n"
	w.repo.Main().Commit("maintainer", "Show gates", standin.Files{manifest.Path: rules + perGate})
	w.repo.Branch("lenient").Commit("author", "Relax", standin.Files{manifest.Path: strings.Replace(rules, "test ! -e broken", "true", 1) + perGate})
	head := w.repo.Branch("shared")
	sha := head.Commit("author", "Break", broken)
	strict := w.repo.Open(standin.NewPull{Author: "author", Head: head})
	w.ends(strict, "failure")
	lenient := w.repo.Open(standin.NewPull{Author: "author", Head: head, Base: "lenient"})
	w.ends(strict, "failure")
	require.Greater(t, len(strict.View().Checks), 1)
	for _, run := range w.repo.CheckRuns(sha) {
		assert.True(t, run.Completed(), run.Name)
		if run.Name == checks.Name || strings.Contains(run.Name, "unit-test") {
			assert.Equal(t, "failure", run.Conclusion, run.Name)
		}
	}

	strict.Close("author")
	w.ends(lenient, "success")
	w.hang(1, func() { strict.Reopen("author") })
	for _, run := range strict.View().Checks {
		assert.False(t, run.Completed(), "%s must not stay green while the strict one is judged", run.Name)
	}
}

func TestLostClosingDoesNotHoldASharedCheckDown(t *testing.T) {
	w := newWorld(t)
	head := w.repo.Branch("shared")
	head.Commit("author", "Note", honest)
	old := w.repo.Open(standin.NewPull{Author: "author", Head: head, Body: "Spec: missing"})
	w.ends(old, "failure")
	w.gh.Hold(func() { old.Close("author") })
	w.ends(w.repo.Open(standin.NewPull{Author: "author", Head: head}), "success")
}

// https://github.com/palantir/bulldozer/pull/563
func TestDeletedFork(t *testing.T) {
	w := newWorld(t)
	fork := w.repo.Fork("outsider")
	var pull *standin.Pull
	w.gh.Deliver(w.gh.Hold(func() {
		fork.Branch("patch").Commit("outsider", "Note", honest)
		pull = w.repo.Open(standin.NewPull{Author: "outsider", Head: fork.Branch("patch")})
		fork.Delete()
	})...)
	first := w.ends(pull, "success")

	w.repo.Rerun("maintainer", first.ID)
	w.idle()
	w.repo.RerunSuite("outsider", first.HeadSHA)
	w.idle()
	w.repo.Click("maintainer", first.ID, checks.ActionRerun)
	w.idle()
	assert.Equal(t, []string{"success", "success", "success", "success"}, w.states(first.HeadSHA))
	assert.EqualValues(t, 4, w.box.judged.Load())
}

func TestFetchTokens(t *testing.T) {
	w := newWorld(t)
	w.gh.CreateRepo("shop/other", honest)
	narrow := func() []standin.Token {
		return slices.DeleteFunc(w.gh.Tokens(), func(token standin.Token) bool { return len(token.RepositoryIDs) == 0 })
	}
	// The command prints all that it can see of the service's secrets.
	snoop := "env; grep -ls Authoriz[a]tion /proc/*/environ /proc/*/cmdline; cat .git/config " + w.config.PrivateKeyFile + "; ls " + w.config.DataDir + "; false"
	w.gh.Hold(func() {
		w.repo.Main().Commit("maintainer", "Snoop", standin.Files{manifest.Path: strings.Replace(rules, "test ! -e broken", snoop, 1)})
	})
	pull := w.open(honest)
	check := w.ends(pull, "failure")
	require.Contains(t, check.Summary+check.Text, "PATH=")
	assert.NotContains(t, check.Summary+check.Text, "PRIVATE KEY")
	assert.NotContains(t, check.Summary+check.Text, "lattice.db")
	assert.NotRegexp(t, `/proc/\d+/|GIT_CONFIG_VALUE`, check.Text)
	w.stop()

	require.Len(t, narrow(), 1, "the run and the warm-up share one")
	for _, token := range narrow() {
		assert.Equal(t, []int64{w.repo.ID}, token.RepositoryIDs)
		assert.Equal(t, standin.Permissions{"contents": "read", "metadata": "read"}, token.Permissions)
	}
	for _, request := range w.gh.Requests() {
		assert.True(t, !request.Git || slices.ContainsFunc(narrow(), func(token standin.Token) bool { return token.Value == request.Token }))
	}
	// The folder holds the log, the mirror and the database with its reports.
	require.NoError(t, filepath.WalkDir(filepath.Dir(w.logs), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, token := range w.gh.Tokens() {
			for _, secret := range []string{token.Value, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token.Value))} {
				assert.False(t, strings.Contains(string(content), secret[:60]), "%s holds a token", path)
			}
		}
		return err
	}))
}

// https://github.com/kubernetes/test-infra/issues/12276
func TestFetchFailures(t *testing.T) {
	w := newWorld(t)
	w.gh.Inject(standin.Fault{Path: "/git-upload-pack", Times: 3, Status: http.StatusNotFound})
	pull := w.open(honest)
	w.ends(pull, "success")

	repair := w.gh.Inject(standin.Fault{Path: "/info/refs", Status: http.StatusBadGateway})
	pull.Push("More", standin.Files{"notes.txt": "more\n"})
	check := w.ends(pull, "failure")
	assert.Contains(t, check.Title, "Lattice failed, not this change: could not fetch")

	repair()
	w.repo.Click("author", check.ID, checks.ActionRerun)
	w.ends(pull, "success")
}

func TestSandboxFailureIsOurOwn(t *testing.T) {
	w := newWorld(t)
	w.box.fail.Store(true)
	check := w.ends(w.open(honest), "failure")
	assert.Contains(t, check.Title, "Lattice failed, not this change")
	assert.EqualValues(t, 3, w.box.judged.Load())
}
