package sandbox

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const listCache = `cd $XDG_CACHE_HOME; grep -r . | sort | xargs`

func openCache(t *testing.T, box Sandbox, key string, fills bool) Session {
	workspace := newWorkspace(t)
	workspace.CacheKey, workspace.FillsCache = key, fills
	return open(t, box, workspace)
}

// inCache runs a script in the common cache, in a session of its own.
func inCache(t *testing.T, box Sandbox, key string, fills bool, script string) string {
	t.Helper()
	session := openCache(t, box, key, fills)
	output := succeed(t, session, "set -e; cd $XDG_CACHE_HOME; "+script)
	require.NoError(t, session.Close())
	return output
}

func storedGenerations(t *testing.T, box *Bubblewrap) []string {
	all, err := filepath.Glob(filepath.Join(box.store.root, "shared", "*", "*"))
	require.NoError(t, err)
	return all
}

func TestOnlyABaseRunChangesTheSharedCache(t *testing.T) {
	cache := filepath.Join(t.TempDir(), `a:b,c\ d`)
	if inContainerTests() {
		cache = filepath.Join(t.TempDir(), "a b")
	}
	box := newIsolated(t, Config{}, Dirs{Cache: cache})
	inCache(t, box, "one", true, "echo base | tee a b")

	assert.Equal(t, "a:poison c:new\n", inCache(t, box, "one", false, "echo poison >a; rm b; echo new >c; "+listCache))
	assert.Equal(t, "a:base b:base\n", inCache(t, box, "one", false, listCache))
	assert.Equal(t, "\n", inCache(t, box, "../one", false, listCache), "another repository has its own")
	assert.Equal(t, "a:base b:base\n", inCache(t, newIsolated(t, Config{}, Dirs{Cache: cache}), "one", false, listCache), "a restart keeps it")

	inCache(t, box, "", true, "echo nameless >a")
	assert.Equal(t, "\n", inCache(t, box, "", false, listCache), "without a key nothing is shared")
}

func TestABaseRunPublishesExactlyWhatItSaw(t *testing.T) {
	box := newIsolated(t, Config{}, Dirs{})
	inCache(t, box, "one", true, "mkdir kept replaced gone to-file; echo 1 | tee kept/{a,b,c} {replaced,gone,to-file}/a to-folder; chmod a-w kept")
	const tree = "find . -printf '%p %y %l\n' | sort; " + listCache
	saw := inCache(t, box, "one", true, `chmod u+w kept; rm -r kept/b replaced gone to-file to-folder; mkdir replaced to-folder
		echo 2 | tee kept/{c,d} replaced/b to-file to-folder/a >/dev/null; ln -s /usr link; `+tree)

	assert.Contains(t, saw, "kept/a:1 kept/c:2 kept/d:2 replaced/b:2 to-file:2 to-folder/a:2\n")
	assert.Equal(t, saw, inCache(t, box, "one", false, tree))
}

func TestReadersKeepTheirGenerationAndOldOnesGo(t *testing.T) {
	box := newBubblewrap(t, Config{}, Dirs{})
	inCache(t, box, "one", true, "echo first >a")
	reader := openCache(t, box, "one", false)

	var fills sync.WaitGroup
	for i := range 4 {
		session := openCache(t, box, "one", true)
		succeed(t, session, fmt.Sprintf("echo later | tee $XDG_CACHE_HOME/{a,%d}", i))
		fills.Go(func() { assert.NoError(t, session.Close()) })
	}
	fills.Wait()
	newBubblewrap(t, Config{}, Dirs{Cache: box.store.root}) // Another process starts.

	assert.Equal(t, "a:first\n", succeed(t, reader, listCache))
	assert.Equal(t, "later\n", inCache(t, box, "one", false, "cat a"))
	require.NoError(t, reader.Close())
	assert.Len(t, storedGenerations(t, box), 1)
	assert.Empty(t, children(filepath.Join(box.store.root, "sessions")))
}

func TestTheLeastRecentlyUsedCachesGiveWay(t *testing.T) {
	box := newBubblewrap(t, Config{Limits: Limits{Cache: 5 * mebibyte}}, Dirs{})
	const fill = "head -c 2M /dev/zero >a"
	inCache(t, box, "used", true, fill)
	inCache(t, box, "idle", true, fill)
	inCache(t, box, "used", false, "true")
	inCache(t, box, "new", true, fill)
	inCache(t, box, "huge", true, "head -c 6M /dev/zero >a")

	for key, want := range map[string]string{"used": "a\n", "idle": "", "new": "a\n", "huge": ""} {
		assert.Equal(t, want, inCache(t, box, key, false, "ls"), key)
	}
}

func TestASeedIsReadButNeverChanged(t *testing.T) {
	seed := t.TempDir()
	writeFiles(t, seed, map[string]string{"a": "seed\n", "b": "seed\n"})
	config := Config{CacheSeeds: map[string]string{commonCache: seed}}
	box := newBubblewrap(t, config, Dirs{})
	inCache(t, box, "one", true, "echo base >a")

	assert.Equal(t, "a:base b:seed\n", inCache(t, box, "one", false, listCache))
	assert.Equal(t, "a:seed b:seed\n", inCache(t, box, "two", false, listCache))

	_, err := NewBubblewrap(t.Context(), config, Dirs{Cache: t.TempDir(), Hidden: []string{filepath.Join(seed, "a")}})
	assert.ErrorContains(t, err, "Lattice's own data")
}

func TestRemovingACacheSparesARunUnderWay(t *testing.T) {
	folder := t.TempDir()
	box := newBubblewrap(t, Config{}, Dirs{Cache: folder})
	inCache(t, box, "one", true, "echo one >a")
	inCache(t, box, "two", true, "head -c 1M /dev/zero >a")
	caches := ListCaches(folder)
	require.Len(t, caches, 2)
	assert.Equal(t, []string{CacheID("one"), CacheID("two")}, []string{caches[0].ID, caches[1].ID})
	assert.Greater(t, caches[1].Size, Size(mebibyte))

	reader := openCache(t, box, "one", false)
	require.NoError(t, RemoveCache(folder, CacheID("one")))
	assert.Empty(t, inCache(t, box, "one", false, "ls"))
	run(t, reader, Command{Script: "sleep 20", Timeout: time.Millisecond}) // The caches are mounted anew after this.
	assert.Equal(t, "a:one\n", succeed(t, reader, listCache))
	require.NoError(t, reader.Close())
	assert.Len(t, ListCaches(folder), 1)

	require.NoError(t, RemoveCache(folder, CacheID("two")))
	assert.Empty(t, ListCaches(folder))
	assert.NoError(t, RemoveCache(filepath.Join(folder, "absent"), CacheID("two")))
}
