package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/app/standin"
	"lattice/comment"
	"lattice/comment/markdown/markdowntest"
	"lattice/judge/manifest"
)

// https://github.com/palantir/policy-bot/issues/57
func TestAPassIsLentToNoOtherBaseOrPullRequest(t *testing.T) {
	w := newWorld(t)
	w.repo.Branch("bare").Commit("maintainer", "Leave", standin.Files{manifest.Path: standin.Removed})
	head := w.repo.Branch("shared")
	sha := head.Commit("author", "Note", honest)
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: head})
	w.ends(pull, "success")
	pull.Retarget("author", "bare")
	w.ends(pull, "cancelled")
	pull.Retarget("author", standin.DefaultBranch)
	w.ends(pull, "success")

	pull.Close("author")
	w.idle()
	copied := w.repo.Fork("outsider").Branch("copy")
	copied.ForcePush("outsider", sha)
	var unheard *standin.Pull
	w.gh.Hold(func() { unheard = w.repo.Open(standin.NewPull{Author: "outsider", Head: copied}) })
	w.ends(unheard, "cancelled")

	pull.Reopen("author")
	w.ends(pull, "success")
	pull.Merge("maintainer")
	w.ends(pull, "success")
	w.ends(w.repo.Open(standin.NewPull{Author: "outsider", Head: copied, Base: "bare"}), "cancelled")
}

// https://github.com/taskcluster/taskcluster/issues/5085
func TestARerunIsNotRedWhileItRuns(t *testing.T) {
	w := newWorld(t)
	pull := w.open(broken)
	failed := w.ends(pull, "failure")
	w.hang(1, func() { w.repo.Rerun("author", failed.ID) })
	assert.Equal(t, []string{"failure", "in_progress"}, w.states(failed.HeadSHA))
}

// https://github.com/runatlantis/atlantis/issues/55
func TestLongOutputStillBringsAVerdict(t *testing.T) {
	w := newWorld(t)
	pull := w.open(standin.Files{"question": strings.Repeat("很长的一行 of output\n", 20_000) + "the last line\n"})
	assert.Contains(t, w.ends(pull, "action_required").Text, "the last line")
	assert.Len(t, w.findings(pull), 1)
}

// https://github.com/reviewdog/reviewdog/issues/1696
func TestAChangeTooLargeForGitHubsDiffIsJudgedWhole(t *testing.T) {
	w := newWorld(t)
	files := standin.Files{"billing/rate.js": "export const rate = 1\n"}
	for i := range 310 {
		files[fmt.Sprintf("a/%d.txt", i)] = strings.Repeat("line\n", 70)
	}
	assert.Contains(t, w.ends(w.open(files), "failure").Text, "billing/")
	assert.Zero(t, w.sent(http.MethodGet, "/files")+w.sent(http.MethodGet, "/compare/"))
}

// https://github.com/renovatebot/renovate/issues/2558
func TestEchoedTextMentionsNobodyFromTheFirstPost(t *testing.T) {
	w := newWorld(t)
	pull := w.open(standin.Files{"question": "Thanks to @bystander and @shop/everyone, see #26 and other/repo#3\n"})
	markdowntest.Inert(t, w.ends(pull, "action_required").Text)
	posted := w.verdictComment(pull)
	assert.Zero(t, posted.Edits)
	assert.Contains(t, posted.Body, "bystander")
	markdowntest.Inert(t, strings.TrimPrefix(posted.Body, comment.Marker))
}

func TestAnOrdinaryVerdictTakesEightCallsAndFourWrites(t *testing.T) {
	t.Parallel()
	// The run outlasts the posting of its check, as a real one does.
	w := prepareWorld(t, standin.Files{manifest.Path: strings.Replace(rules, "test ! -e broken", "sleep 2; test ! -e broken", 1)})
	w.start()
	var pull *standin.Pull
	for _, verdict := range []struct {
		do            func()
		conclusion    string
		calls, writes int
	}{
		// The first in a repository gets a token to fetch with, and brings a warm-up.
		{func() { pull = w.open(broken) }, "failure", 8, 4},
		{func() { pull.Push("Repair", standin.Files{"broken": standin.Removed, "notes.txt": "\n"}) }, "success", 6, 3},
		{func() { pull = w.open(honest) }, "success", 6, 3},
	} {
		before := len(w.gh.Requests())
		verdict.do()
		w.ends(pull, verdict.conclusion)
		var calls, writes []string
		for _, request := range w.gh.Requests()[before:] {
			if !request.Git {
				calls = append(calls, request.Method+" "+request.Path)
			}
			if !request.Git && request.Method != http.MethodGet {
				writes = append(writes, request.Path)
			}
		}
		assert.Len(t, calls, verdict.calls)
		assert.Len(t, writes, verdict.writes)
	}
}
