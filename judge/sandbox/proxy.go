package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
)

// Bounds on what one command can make the proxy hold.
const (
	maxProxyConnections = 256
	maxRefusedHosts     = 20
	maxHeaderBytes      = 64 << 10
	dialTimeout         = 30 * time.Second
)

var errRefused = errors.New("not among the sandbox's registries")

// proxy is one command's way to the registries.
type proxy struct {
	allowed allowList
	server  *http.Server
	plain   *httputil.ReverseProxy
	// lifetime ends the tunnels, which the server no longer tracks.
	lifetime context.Context
	end      context.CancelFunc

	mutex   sync.Mutex
	refused []string
}

func startProxy(listener net.Listener, allowed allowList) *proxy {
	p := &proxy{allowed: allowed}
	p.lifetime, p.end = context.WithCancel(context.Background())
	quiet := log.New(io.Discard, "", 0)
	p.plain = &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {},
		Transport: &http.Transport{
			DialContext:        func(ctx context.Context, _, address string) (net.Conn, error) { return p.dial(ctx, address) },
			DisableKeepAlives:  true,
			DisableCompression: true,
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { answerFailure(w, err) },
		ErrorLog:     quiet,
	}
	p.server = &http.Server{
		Handler:        p,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       quiet,
		BaseContext:    func(net.Listener) context.Context { return p.lifetime },
	}
	go func() { _ = p.server.Serve(netutil.LimitListener(listener, maxProxyConnections)) }() // It ends with stop.
	return p
}

// stop closes every connection and lists the hosts that were turned away.
func (p *proxy) stop() []string {
	p.end()
	p.server.Close()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Sorted(slices.Values(p.refused))
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.IsAbs():
		p.plain.ServeHTTP(w, r)
	default:
		http.Error(w, "this is a proxy: ask for an absolute URL", http.StatusBadRequest)
	}
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	registry, err := p.dial(p.lifetime, r.URL.Host)
	if err != nil {
		answerFailure(w, err)
		return
	}
	defer registry.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(p.lifetime, func() { registry.Close(); client.Close() })()

	// A failed write or copy means that one side has left, which ends the tunnel.
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	go func() {
		_, _ = io.Copy(registry, buffered)
		_ = registry.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, registry)
}

// dial is the only way out. It checks the name before any lookup, so that DNS
// carries nothing, and then each address at the moment of connecting to it.
func (p *proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	target := endpoint(host, port)
	if !p.allowed[target] {
		p.noteRefusal(host, port)
		return nil, fmt.Errorf("%s is %w", target, errRefused)
	}
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		if ip, err := netip.ParseAddrPort(resolved); err != nil || !p.allowed.mayDial(ip) {
			return fmt.Errorf("%s leads to a private address that is %w", target, errRefused)
		}
		return nil
	}}
	connection, err := dialer.DialContext(ctx, "tcp", target)
	if errors.Is(err, errRefused) {
		p.noteRefusal(host, port)
	}
	return connection, err
}

// noteRefusal records an endpoint as the operator would list it.
func (p *proxy) noteRefusal(host, port string) {
	name := endpoint(host, port)
	if port == defaultPorts["https"] {
		name = name[:len(name)-len(":"+port)]
	}
	name = fmt.Sprintf("%.260s", name) // No real name and port are longer.
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.refused) < maxRefusedHosts && !slices.Contains(p.refused, name) {
		p.refused = append(p.refused, name)
	}
}

func answerFailure(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, errRefused) {
		status = http.StatusForbidden
	}
	http.Error(w, err.Error(), status)
}
