package sandbox

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// listener is a server on the host's loopback that counts its visitors.
type listener struct {
	*httptest.Server
	visits atomic.Int32
}

func listen(t *testing.T, start func(http.Handler) *httptest.Server) *listener {
	l := &listener{}
	l.Server = start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		l.visits.Add(1)
		fmt.Fprint(w, "package")
	}))
	t.Cleanup(l.Close)
	return l
}

func (l *listener) address() string { return l.Listener.Addr().String() }

// trust names the server's certificate, if it has one, in SSL_CERT_FILE.
func (l *listener) trust(t *testing.T) {
	if certificate := l.Certificate(); certificate != nil {
		folder := t.TempDir()
		writeFiles(t, folder, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))})
		t.Setenv("SSL_CERT_FILE", filepath.Join(folder, "ca.pem"))
	}
}

func byName(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

func fetch(url string) string { return play("fetch " + url) }

func TestAListenerOutsideIsUnreachable(t *testing.T) {
	outside := listen(t, httptest.NewServer)
	session := isolated(t, Config{Registries: []string{outside.URL}})
	for _, registries := range []bool{false, true} {
		exit, output := run(t, session, Command{Script: "echo >/dev/tcp/" + strings.Replace(outside.address(), ":", "/", 1), Registries: registries})
		assert.NotZero(t, exit.Code)
		assert.Contains(t, output, "Connection refused")
	}

	_, proxy := run(t, session, Command{Script: "echo -n $http_proxy", Registries: true})
	assert.Contains(t, fail(t, session, "http_proxy="+proxy+" "+fetch(outside.URL)), "connection refused", "the proxy closes with its command")
	assert.Zero(t, outside.visits.Load())
}

func TestTheProxyReachesOnlyListedRegistries(t *testing.T) {
	for scheme, start := range map[string]func(http.Handler) *httptest.Server{"plain": httptest.NewServer, "tunnel": httptest.NewTLSServer} {
		t.Run(scheme, func(t *testing.T) {
			listed, otherPort, listedByName := listen(t, start), listen(t, start), listen(t, start)
			listed.trust(t)
			session := isolated(t, Config{Registries: []string{listed.address(), byName(listedByName.address())}})

			exit, output := run(t, session, Command{Script: fetch(listed.URL), Registries: true})
			assert.Equal(t, Exit{}, exit)
			assert.Equal(t, "package\n", output)

			for _, url := range []string{otherPort.URL, byName(listed.URL), byName(listedByName.URL)} {
				exit, output := run(t, session, Command{Script: fetch(url), Registries: true})
				_, address, _ := strings.Cut(url, "://")
				assert.Equal(t, Exit{Code: 1, Refused: []string{address}}, exit)
				assert.Contains(t, output, "Forbidden")
			}
			assert.Equal(t, []int32{1, 0, 0}, []int32{listed.visits.Load(), otherPort.visits.Load(), listedByName.visits.Load()})
		})
	}
}

func TestANameMayLeadToAPrivateAddressThatIsListedToo(t *testing.T) {
	registry := listen(t, httptest.NewServer)
	session := isolated(t, Config{Registries: []string{registry.URL, byName(registry.URL)}})
	exit, output := run(t, session, Command{Script: fetch(byName(registry.URL)), Registries: true})
	assert.Equal(t, Exit{}, exit)
	assert.Equal(t, "package\n", output)
}

func TestNodeTrustsWhatTheHostDoes(t *testing.T) {
	registry := listen(t, httptest.NewTLSServer)
	registry.trust(t)
	t.Setenv(nodeTrustVar, "")
	session := isolated(t, Config{Registries: []string{registry.URL}})
	exit, output := run(t, session, Command{Registries: true, Script: `node -e '
		const [, path, url] = process.argv;
		http.request(process.env.https_proxy, { method: "CONNECT", path }).end()
			.on("connect", (_, socket) => https.get(url, { socket, agent: false }, (answer) => answer.resume()));
	' ` + registry.address() + " " + registry.URL})
	assert.Equal(t, Exit{}, exit, output)
	assert.EqualValues(t, 1, registry.visits.Load())

	_, output = run(t, session, Command{Script: "echo -n $" + nodeTrustVar})
	assert.Empty(t, output, "other commands are spared the bundle")
}
