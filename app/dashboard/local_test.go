package dashboard_test

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/dashboard"
	"lattice/app/history"
	"lattice/app/history/historytest"
)

func TestTheLocalDashboardAnswersOnlyOnLoopback(t *testing.T) {
	t.Parallel()
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "8081"} {
		_, err := dashboard.Listen(address)
		require.ErrorContains(t, err, "such as 127.0.0.1:", address)
	}
	listener, err := dashboard.Listen("127.0.0.1:0")
	require.NoError(t, err)
	till := history.LocalRepository("/home/till")
	local, ended := dashboard.Local{History: historytest.Open(t), Repositories: []int64{till.ID}}, make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- local.Serve(ctx, listener) }()
	user := reader{t, http.DefaultClient, "http://" + listener.Addr().String()}

	assert.Contains(t, user.page("/"), "Run <code>lattice judge</code>")
	assert.Contains(t, user.page("/specs"), "lattice spec new")
	require.NoError(t, local.History.Save(ctx, story(till)...))
	assert.Contains(t, user.page("/runs/red"), "TestAC2_UsedCode failed")

	for host, want := range map[string]int{
		"localhost:9000": http.StatusOK, "[::1]:9000": http.StatusOK,
		"site.invalid": http.StatusMisdirectedRequest, "127.0.0.1.site.invalid:80": http.StatusMisdirectedRequest,
	} {
		request, err := http.NewRequest(http.MethodGet, user.root+"/runs/red", nil)
		require.NoError(t, err)
		request.Host = host
		assert.Equal(t, want, user.send(request).status, host)
	}
	stop()
	require.NoError(t, <-ended)
}

func TestAnExportIsWholeAndOfOneRepository(t *testing.T) {
	t.Parallel()
	till, other := history.LocalRepository("/home/till"), history.LocalRepository("/home/secret")
	local := dashboard.Local{History: historytest.Open(t), Repositories: []int64{till.ID}}
	require.NoError(t, historytest.Fill(t.Context(), local.History, historytest.Plan{Runs: 60, Repositories: []history.Repository{till}, End: time.Now(), Days: 9}))
	odd := story(till)
	odd[0].Report.RunID, odd[1].Report.RunID, odd[2].Report.RunID = "../../Odd id?#%", "../../odd id?#%", "index"
	require.NoError(t, local.History.Save(t.Context(), append(odd, story(other)...)...))

	parent := t.TempDir()
	dir := filepath.Join(parent, "a", "b")
	count, err := local.Export(t.Context(), dir)
	require.NoError(t, err)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, count)

	runPages := 0
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		require.NoError(t, err)
		assert.NotContains(t, string(content), "secret")
		assert.NotContains(t, string(content), "<form")
		runPages += len(matches(`(id="record")`, string(content)))
		for _, link := range matches(`(?:href|src)="([^#].*?)"`, string(content)) {
			require.Equal(t, url.PathEscape(link), link)
			require.FileExists(t, filepath.Join(dir, link))
		}
	}
	assert.Equal(t, 63, runPages)
}
