package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"lattice/judge/memo"
)

// Remote is where a mirror fetches from.
type Remote struct {
	URL string
	// Token reaches git through its environment only: not its arguments, which
	// every user can list, nor its configuration on disk.
	Token string
}

// OpenMirror opens the bare repository at dir, creating it if need be.
func OpenMirror(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	repo := &Repo{Memo: memo.Store(filepath.Join(dir, "memo")), git: plainGit(dir).with("GIT_DIR=" + dir), objects: []string{filepath.Join(dir, "objects")}}
	// The object folder is the last thing that git init makes.
	if _, err := os.Stat(repo.objects[0]); err == nil {
		return repo, nil
	}
	unlock, err := repo.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_, err = repo.git.run(ctx, "init", "--quiet", "--bare", "--template=")
	return repo, err
}

// Fetch brings a branch, and commits by id, into a mirror. It returns the branch's tip.
func (r *Repo) Fetch(ctx context.Context, remote Remote, branch string, commits ...string) (string, error) {
	for _, commit := range commits {
		if _, err := hex.DecodeString(commit); err != nil || commit == "" {
			return "", fmt.Errorf("%q is not a commit id", commit)
		}
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()

	// A hashed name lets a branch "a/b" follow a deleted branch "a".
	ref := fmt.Sprintf("refs/bases/%x", sha256.Sum256([]byte(branch)))
	// We hold the mirror's lock, so a lock on the ref was left by a killed fetch.
	_ = os.Remove(filepath.Join(r.git.dir, ref+".lock"))

	authorised := r.git
	if remote.Token != "" {
		credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + remote.Token))
		authorised = r.git.with("GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=http."+remote.URL+".extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic "+credentials)
	}
	args := []string{
		"-c", "gc.autoDetach=false", // Housekeeping stays under our lock.
		"-c", "fetch.unpackLimit=1", // Checkouts copy from packs without compressing again.
		"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120",
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--end-of-options", remote.URL, "+refs/heads/" + branch + ":" + ref,
	}
	if _, err := authorised.run(ctx, append(args, commits...)...); err != nil {
		return "", err
	}
	return r.Resolve(ctx, ref)
}

func (r *Repo) lock(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(r.git.dir, "lattice.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the mirror: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
