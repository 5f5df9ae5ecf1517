package checkup_test

import (
	"encoding/base64"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app"
	"lattice/app/checkup"
	"lattice/app/setup"
	"lattice/app/standin"
	"lattice/app/standin/contract"
	"lattice/webhook"
)

const smallSandbox = "sandbox: {limits: {disk: 100MiB}}\n"

func TestASoundServerPassesAndIsLeftAsItWas(t *testing.T) {
	w := newWorld(t)
	w.settings = smallSandbox
	before := w.files()
	var names []string
	for _, line := range w.examine() {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, strings.TrimPrefix(name, "ok "))
	}
	assert.Equal(t, strings.Fields("config signing key clock app installs webhook database git data sandbox"), names)
	assert.Equal(t, before, w.files())
	assert.NoError(t, contract.Validate(w.gh.Requests()))
	for _, request := range w.gh.Requests() {
		assert.Equal(t, http.MethodGet, request.Method)
	}
}

func TestBesideARunningService(t *testing.T) {
	w := newWorld(t)
	w.settings = smallSandbox
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	w.env["LATTICE_PUBLIC_URL"] = "http://" + listener.Addr().String()
	w.gh.SetWebhookURL(w.env["LATTICE_PUBLIC_URL"] + webhook.Path)
	config, err := app.LoadConfig("", w.getenv)
	require.NoError(t, err)
	box, err := app.NewSandbox(t.Context(), config)
	require.NoError(t, err, "make test installs bubblewrap")
	service, err := app.New(t.Context(), config, box, zerolog.Nop())
	require.NoError(t, err)
	ended := make(chan error)
	go func() { ended <- service.Serve(t.Context(), listener) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	w.push()

	lines := strings.Join(w.examine(), "\n")
	assert.NotRegexp(t, `(?m)^(warn|fail)`, lines)
	assert.Contains(t, lines, "is up to date")
	assert.Contains(t, lines, "was taken")
}

func (w *world) push() {
	w.repo.Branch("notes").Commit("author", "Add notes", standin.Files{"notes.txt": "\n"})
}

func (w *world) listen(handler http.Handler) string {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	return server.URL
}

// runAhead makes GitHub's answers show this machine's clock ahead of GitHub's.
func (w *world) runAhead(gap time.Duration) {
	root, err := url.Parse(w.gh.APIURL)
	require.NoError(w, err)
	proxy := httputil.NewSingleHostReverseProxy(root)
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Set("Date", time.Now().Add(-gap).UTC().Format(http.TimeFormat))
		return nil
	}
	w.env["LATTICE_GITHUB_API_URL"] = w.listen(proxy)
}

func TestEachFaultIsNamed(t *testing.T) {
	set := func(name, value string) func(*world) { return func(w *world) { w.env["LATTICE_"+name] = value } }
	refuse := func(path string, status int) func(*world) {
		return func(w *world) { w.gh.Inject(standin.Fault{Path: path, Status: status}) }
	}
	// Patterns that " & " joins are found together.
	for want, damage := range map[string]func(*world){
		"fail config: .*field listne not found":                  func(w *world) { w.settings = "listne: x\n" },
		"fail config: .*APP_ID & fail config: .*WEBHOOK_SECRET":  func(w *world) { w.env["LATTICE_APP_ID"], w.env["LATTICE_WEBHOOK_SECRET"] = "", "" },
		"warn config: .*0644":                                    func(w *world) { w.settings += "webhook_secret: x\n"; _ = os.Chmod(w.write("config.yaml", ""), 0o644) },
		"fail signing: .*not Ed25519":                            func(w *world) { w.env["LATTICE_SIGNING_KEY_FILE"] = w.path("app.pem") },
		"fail key: .*no such file":                               set("PRIVATE_KEY_FILE", "/no/such/key"),
		"fail key: .*not an RSA private key":                     func(w *world) { w.write("app.pem", string(w.gh.PrivateKey[:200])) },
		"fail key: private_key_file holds a key":                 func(w *world) { w.env["LATTICE_PRIVATE_KEY_FILE"] = string(w.gh.PrivateKey) },
		"fail key: private_key_file holds a key,":                func(w *world) { w.env["LATTICE_PRIVATE_KEY_FILE"] = base64.StdEncoding.EncodeToString(w.gh.PrivateKey) },
		"warn key: .*chmod 600":                                  func(w *world) { _ = os.Chmod(w.path("app.pem"), 0o644) },
		"fail key: GitHub refuses it as a key of App 7":          set("APP_ID", "7"),
		"fail key: GitHub does not show.*/api/v3":                func(w *world) { w.env["LATTICE_GITHUB_API_URL"] = w.gh.URL },
		"fail key: GitHub could not be asked":                    refuse("/app", http.StatusBadGateway),
		"warn clock: it is 4.s ahead":                            func(w *world) { w.runAhead(48 * time.Second) },
		"warn clock: it is 7m.*s behind":                         func(w *world) { w.runAhead(-440 * time.Second) },
		"fail clock: it is 8m.*s behind":                         func(w *world) { w.runAhead(-500 * time.Second) },
		"fail key: .*clock is wrong & fail clock: .*s ahead":     func(w *world) { w.runAhead(85 * time.Second); refuse("/app", http.StatusUnauthorized)(w) },
		"warn installs: the App is installed nowhere":            func(w *world) { w.gh.Hold(func() { w.gh.Uninstall("owner", "shop") }) },
		"warn installs: shop has suspended":                      func(w *world) { w.gh.Hold(func() { w.gh.Suspend("owner", "shop") }) },
		"fail installs: they could not be listed":                refuse("/app/installations", http.StatusBadGateway),
		"fail webhook: the App has none":                         func(w *world) { w.gh.SetWebhookURL("") },
		"fail webhook: its settings could not":                   refuse("/app/hook/config", http.StatusBadGateway),
		"fail webhook: GitHub has no webhook secret":             func(w *world) { w.gh.DropWebhookSecret() },
		"warn webhook: events come as a form":                    func(w *world) { w.gh.SetWebhookContentType("form") },
		"warn webhook: .*to http://old.invalid/hook, not to":     func(w *world) { w.gh.SetWebhookURL("http://u:" + w.secrets[0] + "@old.invalid/hook?k=" + w.secrets[0]) },
		"warn webhook: .*wrong signature":                        func(w *world) { w.answerEvents(http.StatusBadRequest) },
		"warn webhook: .*did not arrive":                         func(w *world) { w.answerEvents(http.StatusBadGateway) },
		"fail database: .*not a sound SQLite":                    func(w *world) { w.write("data/lattice.db", strings.Repeat("text ", 1000)) },
		"warn data: .*workers may fill 1.0 EiB":                  func(w *world) { w.settings = "sandbox: {limits: {disk: 1EiB}}\n" },
		"warn cgroup: /no/such is not":                           func(w *world) { w.settings = "sandbox: {limits: {disk: 100MiB}, cgroup: /no/such}\n" },
		"fail sandbox: .*docs/install.md":                        func(w *world) { w.settings = "sandbox: {limits: {disk: 1MiB}, toolchains: [/no/such]}\n" },
		"fail signing & fail database & fail data: .*be written": func(w *world) { w.write("data", "a file") },
	} {
		t.Run("", func(t *testing.T) {
			w := newWorld(t)
			damage(w)
			w.finds(strings.Split(want, " & ")...)
		})
	}
}

func (w *world) answerEvents(status int) {
	w.env["LATTICE_PUBLIC_URL"] = w.listen(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { reply.WriteHeader(status) }))
	w.gh.SetWebhookURL(w.env["LATTICE_PUBLIC_URL"] + webhook.Path)
	w.push()
}

func TestAccessIsComparedWithAppYAML(t *testing.T) {
	grant := func(name, level string) func(*setup.App) { return func(a *setup.App) { a.Permissions[name] = level } }
	without := func(event string) func(*setup.App) {
		return func(a *setup.App) { a.Events = slices.DeleteFunc(a.Events, func(e string) bool { return e == event }) }
	}
	for want, register := range map[string]func(*setup.App){
		"fail app: it lacks pull_requests: write In": grant("pull_requests", "read"),
		"warn app: it lacks issues: write .so":       grant("issues", "read"),
		"fail app: it lacks issues: write In":        func(a *setup.App) { delete(a.Permissions, "issues") },
		"warn app: it lacks statuses: write .so":     func(a *setup.App) { delete(a.Permissions, "statuses") },
		"fail app: it lacks the event push":          without("push"),
	} {
		t.Run("", func(t *testing.T) { newWorld(t, register).finds(want) })
	}
	t.Run("more than is needed", func(t *testing.T) {
		newWorld(t, grant("contents", "write"), grant("members", "read"), without("check_run")).finds()
	})
	t.Run("not accepted", func(t *testing.T) {
		w := newWorld(t, grant("checks", "read"))
		w.gh.AskFor(standin.Permissions{"checks": "write"})
		w.finds("fail installs: shop has not accepted checks: write")
	})
}

func TestMissingPrograms(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	w := &world{T: t, dir: t.TempDir()}
	w.env = map[string]string{
		"LATTICE_APP_ID": "1", "LATTICE_WEBHOOK_SECRET": "secret", "LATTICE_PRIVATE_KEY_FILE": w.path("absent.pem"), "LATTICE_DATA_DIR": w.path("data"),
	}
	diagnosis, err := checkup.Server(t.Context(), "", w.getenv)
	require.NoError(t, err)
	assert.Contains(t, checkup.Text(diagnosis), "fail  git       git does not run")
	assert.Contains(t, checkup.Text(diagnosis), "fail  sandbox   bwrap is not on PATH")
}
