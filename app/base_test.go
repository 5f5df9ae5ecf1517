package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

func TestNewRulesOnABaseJudgeItsPullRequestsAgain(t *testing.T) {
	w := newWorld(t)
	release := w.repo.Branch("release")
	intoMain, intoRelease := w.open(broken), w.open(broken)
	intoRelease.Retarget("author", "release")
	w.ends(intoRelease, "failure")
	lenient := standin.Files{manifest.Path: strings.Replace(rules, "test ! -e broken", "true", 1)}

	release.Commit("maintainer", "Relax", lenient)
	w.ends(intoRelease, "success")
	w.ends(intoMain, "failure")
	w.repo.Main().Commit("maintainer", "Relax", lenient)
	w.ends(intoMain, "success")
}

func TestOnlyTheDefaultBranchFillsTheCache(t *testing.T) {
	w := newWorld(t)
	w.box.onOpen.Store(new(func(workspace sandbox.Workspace) {
		assert.Equal(t, fmt.Sprint(w.repo.ID), workspace.CacheKey)
		if workspace.FillsCache {
			assert.NoFileExists(t, filepath.Join(workspace.Checkout, "poison"))
		}
	}))
	own := w.repo.Branch("own")
	own.Commit("author", "Poison", standin.Files{"poison": "1"})
	head := own.Branch("stacked")
	head.Commit("author", "Note", honest)
	pull := w.repo.Open(standin.NewPull{Author: "author", Head: head, Base: "own"})
	w.ends(pull, "success")
	assert.EqualValues(t, 1, w.box.warmed.Load(), "the first run brings a warm-up")

	own.Commit("author", "More poison", standin.Files{"poison": "2"})
	w.say(pull, "author", "/lattice rerun")
	assert.EqualValues(t, 1, w.box.warmed.Load())
}

func TestBurstOfPushesWarmsOnceMore(t *testing.T) {
	w := newWorld(t)
	seen, proceed := make(chan string, 10), make(chan struct{})
	w.box.onOpen.Store(new(func(workspace sandbox.Workspace) {
		version, _ := os.ReadFile(filepath.Join(workspace.Checkout, "version"))
		seen <- string(version)
		select {
		case <-proceed:
		case <-w.ctx.Done():
		}
	}))
	for version := range 5 {
		w.repo.Main().Commit("maintainer", "Release", standin.Files{"version": fmt.Sprint(version)})
		w.until("a warm-up is under way", func() bool { return len(seen) == 1 })
	}
	w.quiet()
	close(proceed)
	w.idle()
	assert.Equal(t, 2, w.count(`SELECT COUNT(*) FROM river_job WHERE kind = 'warm'`))
	require.Len(t, seen, 2)
	assert.Equal(t, []string{"0", "4"}, []string{<-seen, <-seen})
}

func TestRemovingTheManifestEndsTheChecks(t *testing.T) {
	w := newWorld(t)
	var pull *standin.Pull
	w.hang(1, func() { pull = w.open(honest) })
	w.repo.Main().Commit("maintainer", "Leave", standin.Files{manifest.Path: standin.Removed})
	w.ends(pull, "cancelled")
	pull.Push("More", standin.Files{"notes.txt": "more\n"})
	w.idle()
	assert.Empty(t, pull.View().Checks, "the branch's old copy of the manifest counts for nothing")
}
