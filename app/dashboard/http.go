package dashboard

import (
	"mime"
	"net/http"
	"strings"

	"github.com/rs/zerolog"
)

// policy allows the dashboard's own style sheet and icon, and no script at all.
const policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// answerer makes what a request asks for.
type answerer func(v *visit, w http.ResponseWriter, r *http.Request) (document, error)

// mount serves the assets, and has every page made by answer.
func mount(mux *http.ServeMux, base visit, answer answerer) {
	mux.Handle("GET /assets/{file}", guarded(http.FileServerFS(assets)))
	for _, pattern := range []string{"{$}", runsTarget, runsTarget + "/", specsTarget} {
		mux.Handle("GET /"+pattern, handler(base, answer))
	}
}

func guarded(next http.Handler) http.Handler {
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}))
}

// handler sends the document that answer makes. The zero document means that answer has redirected.
func handler(base visit, answer answerer) http.Handler {
	return guarded(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Relative links work under whatever path a proxy serves the dashboard.
		v, root := base, "./"+strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1)
		v.ctx, v.link = r.Context(), func(target string) string { return root + target }
		answered, err := answer(&v, w, r)
		if err != nil && r.Context().Err() == nil {
			zerolog.Ctx(r.Context()).Error().Err(err).Str("path", r.URL.Path).Msg("the dashboard could not answer")
			answered, err = v.notice(http.StatusInternalServerError, "broken", "Lattice could not make this page", "")
		}
		if err != nil {
			http.Error(w, "Lattice could not make this page.", http.StatusInternalServerError)
		} else if answered.status != 0 {
			answered.send(w)
		}
	}))
}

func (d document) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", d.contentType)
	if d.download != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.download}))
	}
	w.WriteHeader(d.status)
	_, _ = w.Write(d.body)
}
