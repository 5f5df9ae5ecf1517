package disk

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/sandbox"
	"lattice/judge/workspace"
)

const plenty = 1 << 40

// world is a data folder, and one origin for all of its mirrors.
type world struct {
	*testing.T
	*Disk
	origin string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	data := t.TempDir()
	w := &world{t, New(filepath.Join(data, "mirrors"), filepath.Join(data, "cache")), t.TempDir()}
	w.git("init", "--quiet", "--bare")
	w.commit("main", time.Now())
	return w
}

func (w *world) git(args ...string) string { return w.gitAt(time.Now(), args...) }

func (w *world) gitAt(date time.Time, args ...string) string {
	command := exec.Command("git", append([]string{"-c", "user.name=author", "-c", "user.email=author@users.invalid"}, args...)...)
	command.Dir, command.Env = w.origin, []string{"PATH=" + os.Getenv("PATH"), "GIT_COMMITTER_DATE=" + date.Format(time.RFC3339)}
	said, err := command.CombinedOutput()
	require.NoError(w, err, "%s", said)
	return strings.TrimSpace(string(said))
}

func (w *world) commit(branch string, date time.Time) string {
	id := w.gitAt(date, "commit-tree", "-m", branch, w.git("mktree"))
	w.git("update-ref", "refs/heads/"+branch, id)
	return id
}

// fetch leaves the mirror in use.
func (w *world) fetch(repository int64, branch string, commits ...string) (*workspace.Repo, func()) {
	repo, release, err := w.OpenMirror(w.Context(), repository)
	require.NoError(w, err)
	_, err = repo.Fetch(w.Context(), workspace.Remote{URL: w.origin}, branch, commits...)
	require.NoError(w, err)
	return repo, release
}

func (w *world) use(repository int64, branch string, commits ...string) {
	_, release := w.fetch(repository, branch, commits...)
	release()
}

// cache writes what the sandbox would have.
func (w *world) cache(repository, size int64, used time.Time) {
	folder := filepath.Join(w.cacheFolder, "shared", sandbox.CacheID(CacheKey(repository)))
	require.NoError(w, os.MkdirAll(filepath.Join(folder, fmt.Sprintf("%012d-%d", 1, size)), 0o700))
	require.NoError(w, os.MkdirAll(filepath.Join(w.cacheFolder, "sessions"), 0o700))
	require.NoError(w, os.Chtimes(folder, used, used))
}

func (w *world) tidy(room int64, repositories ...int64) Usage {
	usage, err := w.Tidy(w.Context(), repositories, room)
	require.NoError(w, err)
	return usage
}

func TestLeastRecentlyUsedGoFirstAndNoneInUse(t *testing.T) {
	w := newWorld(t)
	_, release := w.fetch(1, "main")
	for i, repository := range []int64{1, 3, 2} {
		if repository != 1 {
			w.use(repository, "main")
		}
		used := time.Now().Add(time.Duration(i-10) * time.Hour)
		require.NoError(t, os.Chtimes(w.mirror(repository).useMark(), used, used))
	}
	w.cache(1, 1000, time.Now().Add(-20*time.Hour))
	w.cache(2, 2000, time.Now().Add(-15*time.Hour))
	all := w.tidy(plenty, 1, 2, 3)
	require.EqualValues(t, 3000, all.Caches)
	assert.Equal(t, all, w.tidy(all.Mirrors+3000, 1, 2, 3))

	require.NoError(t, os.WriteFile(w.WarmMark(2), nil, 0o600))
	assert.Equal(t, Usage{all.Mirrors, 1000}, w.tidy(all.Mirrors+2999, 1, 2, 3))
	assert.NoFileExists(t, w.WarmMark(2))
	w.tidy(all.Mirrors, 1, 2, 3)
	assert.Equal(t, []int64{1, 2}, w.mirrored())
	assert.Equal(t, Usage{all.Mirrors / 3, 1000}, w.tidy(0, 1, 2, 3))
	assert.Equal(t, []int64{1}, w.mirrored())

	w.use(2, "main")
	time.Sleep(10 * time.Millisecond)
	release()
	w.tidy(all.Mirrors/3, 1, 2, 3)
	assert.Equal(t, []int64{1}, w.mirrored(), "its use ended last")
	assert.Empty(t, sandbox.ListCaches(w.cacheFolder))
}

func TestWhatBelongsToNoRepositoryGoesOnceIdle(t *testing.T) {
	w := newWorld(t)
	w.use(1, "main")
	_, release := w.fetch(2, "main")
	w.cache(1, 1000, time.Now())
	w.cache(2, 2000, time.Now())
	require.NoError(t, os.MkdirAll(filepath.Join(w.mirrorFolder, "3.git.trash", "objects"), 0o700))
	assert.EqualValues(t, 1000, w.tidy(plenty, 1, 3).Caches)
	assert.Equal(t, []int64{1, 2}, w.mirrored())
	release()
	w.tidy(plenty, 1, 3)
	assert.Equal(t, []int64{1}, w.mirrored())
	assert.Len(t, sandbox.ListCaches(w.cacheFolder), 1)
}

func TestRemainsOfAKilledGitWedgeNothing(t *testing.T) {
	w := newWorld(t)
	for i, remains := range []struct {
		fetched bool
		remove  string
		files   []string
	}{
		{files: []string{"config.lock", "HEAD.lock"}},
		{files: []string{"objects/info/alternates"}},
		{fetched: true, remove: "objects/pack/*"},
		{fetched: true, remove: "HEAD"},
		{fetched: true, files: []string{"refs/bases/*"}},
		{fetched: true, files: []string{"packed-refs.lock", "refs/bases/x.lock", "objects/pack/tmp_pack_x", "objects/pack/pack-x.keep", "gc.pid"}},
	} {
		m := w.mirror(int64(i))
		if remains.fetched {
			w.use(int64(i), "main")
		}
		if remains.remove != "" {
			require.NoError(t, m.removeFiles(remains.remove))
		}
		for _, name := range remains.files {
			path := append(m.files(name), filepath.Join(m.path, name))[0]
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, nil, 0o600))
		}
		w.use(int64(i), "main")
		_, err := m.git(t.Context(), "", "fsck", "--strict")
		require.NoError(t, err, remains)
		assert.Equal(t, []string{filepath.Join(m.path, "lattice.lock")}, m.files(leftovers...), remains)
	}
}

func TestRepackingKeepsOnlyLiveBranches(t *testing.T) {
	w := newWorld(t)
	m, gone := w.mirror(1), []string{w.commit("old", time.Now().Add(-2*refLife)), w.commit("ahead", time.Now().Add(2*refLife))}
	kept := []string{w.git("rev-parse", "main"), w.commit("release", time.Now().Add(-refLife/2))}
	for _, branch := range []string{"old", "ahead", "release"} {
		w.use(1, branch)
	}
	for i := 0; !m.fragmented(); i++ {
		gone = append(gone, w.commit(fmt.Sprint("change-", i), time.Now()))
		w.use(1, "main", gone[len(gone)-1])
	}
	_, release := w.fetch(1, "main")
	before := w.tidy(plenty, 1)
	assert.True(t, m.fragmented(), "it is in use")
	release()

	w.tidy(plenty, 1)
	assert.Len(t, m.files("objects/pack/*.pack"), 1)
	assert.Less(t, w.tidy(plenty, 1).Mirrors, before.Mirrors/2)
	objects, err := m.git(t.Context(), "", "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	require.NoError(t, err)
	assert.ElementsMatch(t, append(kept, w.git("mktree")), strings.Fields(objects))

	repo, release := w.fetch(1, "old", gone[2])
	defer release()
	_, err = repo.Resolve(t.Context(), gone[2])
	assert.NoError(t, err)
}

func TestARunInterruptsUpkeep(t *testing.T) {
	w := newWorld(t)
	begun, ended := make(chan struct{}), make(chan error)
	go func() {
		_, err := w.mirror(1).ifIdle(t.Context(), func(ctx context.Context) error {
			close(begun)
			<-ctx.Done()
			return ctx.Err()
		})
		ended <- err
	}()
	<-begun
	w.use(1, "main")
	assert.NoError(t, <-ended)
}
