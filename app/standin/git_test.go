package standin_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func TestFetchServesAbandonedAndForkCommits(t *testing.T) {
	w := newWorld(t, standin.Options{})
	abandoned := w.branch.Tip()
	amended := w.branch.Amend("author", "Round again", standin.Files{"run.sh": "#!/bin/sh\n", "README.md": standin.Removed, "é \"q\"\n.txt": "odd"})
	fork := w.repo.Fork("outsider")
	forked := fork.Branch("main").Commit("outsider", "Help", standin.Files{"help.txt": "help"})
	w.repo.Open(standin.NewPull{Author: "outsider", Head: fork.Branch("main")})
	fork.Delete()

	git, token := w.clone(), w.token(nil)
	for _, protocol := range []string{"0", "2"} {
		output, err := w.clone()(token, "-c", "protocol.version="+protocol, "fetch", w.repo.CloneURL, abandoned, forked)
		require.NoError(t, err, output)
	}
	refs, err := git(token, "ls-remote", "--refs", w.repo.CloneURL)
	require.NoError(t, err)
	assert.Equal(t, []string{
		amended, "refs/heads/feature/round", w.repo.Main().Tip(), "refs/heads/main", amended, "refs/pull/1/head", forked, "refs/pull/2/head",
	}, strings.Fields(refs))

	_, err = git(token, "fetch", w.repo.CloneURL, amended)
	require.NoError(t, err)
	parent, _ := git("", "rev-parse", amended+"^")
	assert.Equal(t, w.repo.Main().Tip(), parent)
	files, _ := git("", "ls-tree", "-rz", "--name-only", amended)
	assert.Equal(t, "docs/a b.md\x00round.go\x00run.sh\x00é \"q\"\n.txt\x00", files)
	script, _ := git("", "ls-tree", amended, "run.sh")
	assert.Contains(t, script, "100755")
}

func TestFetchNeedsALiveTokenForThatRepository(t *testing.T) {
	w := newWorld(t, standin.Options{})
	other := w.gh.CreateRepo(owner+"/other", standin.Files{"a": "a"})
	revoked := w.token(nil)
	_, err := w.as(revoked).Apps.RevokeInstallationToken(w.ctx)
	require.NoError(t, err)

	for token, want := range map[string]int{
		"":      http.StatusUnauthorized,
		revoked: http.StatusUnauthorized,
		w.token(&github.InstallationTokenOptions{RepositoryIDs: []int64{other.ID}}):                                  http.StatusNotFound,
		w.token(&github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Checks: new("read")}}): http.StatusForbidden,
	} {
		_, err := w.clone()(token, "fetch", w.repo.CloneURL, "main")
		require.Error(t, err)
		requests := w.gh.Requests()
		assert.Equal(t, want, requests[len(requests)-1].Status)
	}

	git, token := w.clone(), w.token(nil)
	_, err = git(token, "fetch", w.repo.CloneURL, "main")
	require.NoError(t, err)
	output, err := git(token, "push", w.repo.CloneURL, "FETCH_HEAD:refs/heads/new")
	require.Error(t, err)
	assert.Contains(t, output, "403")
}

func TestFetchTakesAChunkedGzippedRequest(t *testing.T) {
	w := newWorld(t, standin.Options{})
	var body bytes.Buffer
	zipper := gzip.NewWriter(&body)
	fmt.Fprintf(zipper, "0032want %s\n00000009done\n", w.branch.Tip())
	require.NoError(t, zipper.Close())
	// A reader of unknown length is sent in chunks.
	request, err := http.NewRequest(http.MethodPost, w.repo.CloneURL+"/git-upload-pack", io.MultiReader(&body))
	require.NoError(t, err)
	request.SetBasicAuth("x-access-token", w.token(nil))
	request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	request.Header.Set("Content-Encoding", "gzip")

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	pack, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(pack), "NAK\nPACK")
}

func TestMergeJoinsBothSides(t *testing.T) {
	w := newWorld(t, standin.Options{})
	w.repo.Main().Commit("maintainer", "Move on", standin.Files{"NEWS": "news"})
	merged := w.pull.Merge("maintainer")

	assert.Equal(t, merged, w.repo.Main().Tip())
	assert.True(t, w.pull.View().Merged)
	_, root, _, err := w.api.Repositories.GetContents(w.ctx, owner, name, "", nil)
	require.NoError(t, err)
	var listed []string
	for _, entry := range root {
		listed = append(listed, entry.GetType()+" "+entry.GetPath())
	}
	assert.Equal(t, []string{"file NEWS", "file README.md", "dir docs", "file round.go"}, listed)
}

func TestReadFilesLeavesOutGit(t *testing.T) {
	files, err := standin.ReadFiles(fstest.MapFS{"a/b.go": {Data: []byte("b")}, ".git/HEAD": {}, ".gitignore": {Data: []byte("x")}})
	require.NoError(t, err)
	assert.Equal(t, standin.Files{"a/b.go": "b", ".gitignore": "x"}, files)
}
