package dashboard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"lattice/app/history"
)

// Local is the dashboard of the user's own runs. It has no sign-in.
type Local struct {
	History *history.History
	// Repositories are the ids of those to show.
	Repositories []int64
}

// Listen refuses every address but a loopback one.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: give a host and a port, such as 127.0.0.1:8081", address)
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("cannot listen on %q: the local dashboard has no sign-in, so use a loopback address such as 127.0.0.1:%s", address, port)
	}
	return net.Listen("tcp", address)
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// Serve answers until ctx ends.
func (l Local) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: l.handler(), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (l Local) handler() http.Handler {
	mux := http.NewServeMux()
	mount(mux, visit{history: l.History, readable: l.Repositories}, func(v *visit, _ http.ResponseWriter, r *http.Request) (document, error) {
		return v.open(r.URL)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Another site could point a name of its own at loopback, and read the pages as its own.
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "The local dashboard answers only at localhost or a loopback address.", http.StatusMisdirectedRequest)
			return
		}
		mux.ServeHTTP(w, r)
	})
}
