package app_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/database/postgrestest"
	"lattice/app/disk"
	"lattice/app/standin"
	"lattice/judge/manifest"
	"lattice/judge/sandbox"
)

func TestUninstallOnPostgres(t *testing.T) {
	postgrestest.Repeat(t, TestUninstallDeletesItsOwnDataAndNoMore, TestAnUninstallThatNoDeliveryToldOfIsFound)
}

// judgedIn has one pull request judged in a repository.
func (w *world) judgedIn(repo *standin.Repo) {
	w.Helper()
	defer func(usual *standin.Repo) { w.repo = usual }(w.repo)
	w.repo = repo
	w.ends(w.open(broken), "failure")
}

// kept counts what the store, the history, the logs and the queue have of a repository.
func (w *world) kept(repo *standin.Repo) (counts []int) {
	for _, rows := range []string{
		"repositories WHERE id = %d", "runs WHERE repository = %d", "pulls WHERE repository = %d", "checks WHERE repository = %d",
		"history_records WHERE repository = %d", "history_logs WHERE repository = %d", "river_job WHERE CAST(args -> 'repository' AS TEXT) LIKE '%%%d%%'",
	} {
		counts = append(counts, min(1, w.count("SELECT COUNT(*) FROM "+fmt.Sprintf(rows, repo.ID))))
	}
	return counts
}

var (
	everythingKept = []int{1, 1, 1, 1, 1, 1, 1}
	nothingKept    = []int{0, 0, 0, 0, 0, 0, 0}
)

func (w *world) foldersOf(repo *standin.Repo) (mirror, cache string) {
	key := disk.CacheKey(repo.ID)
	return filepath.Join(w.config.DataDir, "mirrors", key+".git"), filepath.Join(w.config.DataDir, "cache", "shared", sandbox.CacheID(key))
}

func (w *world) untilGone(folders ...string) {
	for _, folder := range folders {
		w.until(folder+" is gone", func() bool {
			_, err := os.Stat(folder)
			return os.IsNotExist(err)
		})
	}
}

func TestUninstallDeletesItsOwnDataAndNoMore(t *testing.T) {
	w := newWorld(t)
	sibling := w.gh.CreateRepo("shop/stock", standin.Files{manifest.Path: rules})
	stranger := w.gh.CreateRepo("bank/ledger", standin.Files{manifest.Path: rules})
	for _, repo := range []*standin.Repo{w.repo, sibling, stranger} {
		w.judgedIn(repo)
	}
	mirror, cache := w.foldersOf(sibling)
	require.NoError(t, os.MkdirAll(filepath.Join(cache, "000000000009-100"), 0o700))

	w.gh.Inject(standin.Fault{Path: "/installation", Times: 3, Status: http.StatusBadGateway})
	sibling.Uninstall("maintainer")
	w.idle()
	assert.Equal(t, [][]int{everythingKept, nothingKept}, [][]int{w.kept(w.repo), w.kept(sibling)})
	w.untilGone(mirror, cache)

	w.hang(1, func() { w.open(honest) })
	w.gh.Uninstall("maintainer", "shop")
	w.idle()
	assert.Equal(t, [][]int{nothingKept, everythingKept}, [][]int{w.kept(w.repo), w.kept(stranger)})
	mirror, cache = w.foldersOf(w.repo)
	w.untilGone(mirror)

	// So a worker finds its folder if it was down.
	w.stop()
	require.NoError(t, os.MkdirAll(filepath.Join(cache, "000000000001-100"), 0o700))
	strangers, _ := w.foldersOf(stranger)
	require.NoError(t, os.CopyFS(mirror, os.DirFS(strangers)))
	w.start()
	w.untilGone(mirror, cache)
	w.idle()
	assert.Equal(t, nothingKept, w.kept(w.repo))
	assert.DirExists(t, strangers)
}

func TestOnlyWhatGitHubSaysIsLostIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.judgedIn(w.repo)
	survives := func(story string, deliveries ...standin.Delivery) {
		w.gh.Deliver(deliveries...)
		w.idle()
		require.Equal(t, everythingKept, w.kept(w.repo), story)
	}
	removed := w.gh.Hold(func() { w.repo.Uninstall("maintainer") })
	w.gh.Hold(func() { w.repo.Install("maintainer") })
	survives("it was added again", removed...)

	w.gh.Suspend("maintainer", "shop")
	survives("the App is suspended")
	removed[0].GUID += "-again"
	survives("a late removal meets a suspension", removed...)
	w.gh.Unsuspend("maintainer", "shop")
	w.idle()

	deleted := w.gh.Hold(func() { w.gh.Uninstall("maintainer", "shop") })
	w.gh.Hold(func() { w.repo.Install("maintainer") })
	survives("the App was installed anew", deleted...)

	moved := w.gh.Hold(func() { w.repo.Transfer("maintainer", "bank") })
	survives("it has gone to another installation, whose event is yet to come", moved[0])
}

// GitHub names no repository when an installation goes from all of them to a selection.
func TestRepositoryThatNoDeliveryNamesIsDeletedToo(t *testing.T) {
	w := newWorld(t)
	w.judgedIn(w.repo)
	selected := w.gh.CreateRepo("shop/stock", standin.Files{"README.md": "# Stock\n"})
	w.gh.Hold(func() { w.repo.Uninstall("maintainer") })
	selected.Install("maintainer")
	w.idle()
	assert.Equal(t, nothingKept, w.kept(w.repo))
}

func TestAnUninstallThatNoDeliveryToldOfIsFound(t *testing.T) {
	w := newWorld(t)
	sibling := w.gh.CreateRepo("shop/stock", standin.Files{manifest.Path: rules})
	w.judgedIn(w.repo)
	w.judgedIn(sibling)
	w.nextRound()
	aDayLater := func() {
		w.nextRound()
		w.exec(`UPDATE repositories SET missing_since = 1 WHERE missing_since IS NOT NULL`)
		w.nextRound()
	}
	w.gh.Hold(func() { sibling.Uninstall("maintainer") })
	w.nextRound()
	w.nextRound()
	require.Equal(t, everythingKept, w.kept(sibling), "it has only just gone")
	aDayLater()
	require.Equal(t, [][]int{everythingKept, nothingKept}, [][]int{w.kept(w.repo), w.kept(sibling)})

	w.gh.Hold(func() { w.gh.Suspend("maintainer", "shop") })
	aDayLater()
	require.Equal(t, everythingKept, w.kept(w.repo), "the App is suspended")

	w.gh.Hold(func() { w.gh.Uninstall("maintainer", "shop") })
	w.exec(`UPDATE repositories SET listed_for = '1' || listed_for`)
	aDayLater()
	require.Equal(t, everythingKept, w.kept(w.repo), "it was another App's, and this one may be a mistake")

	w.exec(`UPDATE repositories SET listed_for = SUBSTR(listed_for, 2)`)
	aDayLater()
	assert.Equal(t, nothingKept, w.kept(w.repo))
}
