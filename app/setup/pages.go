package setup

import (
	_ "embed" // the pages
	"html/template"
	"io"
	"net/http"
	"sync"
)

const returnPath = "/registered"

//go:embed pages.html
var pagesSource string

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesSource)) })

// form posts the manifest to GitHub.
type form struct{ Action, Manifest, Site, Organization, Service string }

// writeForm writes a page after which GitHub sends the browser back to host.
func (f *flow) writeForm(w io.Writer, name, host string) error {
	t := f.target
	manifest, err := t.manifest("http://" + host + returnPath)
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, name, form{t.apps() + "/new?state=" + f.state, manifest, t.site, t.organization, t.service})
}

func (f *flow) pages() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+f.state, func(w http.ResponseWriter, r *http.Request) {
		// A forwarded port may have another number at the browser's end.
		if err := f.writeForm(w, "start", r.Host); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("GET "+returnPath, f.serveReturn)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Open the whole address that lattice setup printed.", http.StatusNotFound)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// No form-action: browsers would hold GitHub's redirects to a sign-in provider to it.
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "origin")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (f *flow) serveReturn(w http.ResponseWriter, r *http.Request) {
	if err := f.checkState(r.FormValue("state")); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	if err := f.redeem(r.Context(), r.FormValue("code")); err != nil {
		http.Error(w, err.Error()+"\nOnce that is put right, reload this page.", http.StatusBadGateway)
		return
	}
	if f.failure != nil {
		http.Error(w, f.failure.Error(), http.StatusInternalServerError)
		return
	}
	_ = templates().ExecuteTemplate(w, "done", installPage(f.app)) // Only a browser that has left fails it.
}
