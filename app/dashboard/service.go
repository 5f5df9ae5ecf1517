package dashboard

import (
	"errors"
	"net/http"
	"strings"

	"github.com/rs/zerolog"

	"lattice/app/dashboard/signin"
	"lattice/app/history"
	"lattice/app/hub"
)

// Service is the dashboard of the GitHub App.
type Service struct {
	History  *history.History
	Sessions signin.Store
	GitHub   *hub.App
	// Without all three, the dashboard is closed.
	PublicURL, ClientID, ClientSecret string
}

func (s Service) open() bool { return s.PublicURL != "" && s.ClientID != "" && s.ClientSecret != "" }

// RunURL is the address of a run's page. It is empty while the dashboard is closed.
func (s Service) RunURL(id string) string {
	if !s.open() {
		return ""
	}
	return strings.TrimSuffix(s.PublicURL, "/") + "/" + runTarget(id)
}

// Mount adds the dashboard's routes.
func (s Service) Mount(mux *http.ServeMux) {
	base := visit{history: s.History, github: s.GitHub.WebURL()}
	if !s.open() {
		mount(mux, base, func(v *visit, _ http.ResponseWriter, _ *http.Request) (document, error) {
			return v.notice(http.StatusForbidden, "closed", "The dashboard is closed", signin.CallbackPath)
		})
		return
	}
	gate := entrance{signin.New(s.GitHub, s.Sessions, s.ClientID, s.ClientSecret, s.PublicURL)}
	mount(mux, base, gate.admit)
	mux.Handle("GET "+signin.BeginPath, guarded(http.HandlerFunc(gate.Begin)))
	mux.Handle("GET "+signin.CallbackPath, handler(base, gate.finish))
	mux.Handle("POST "+signin.EndPath, guarded(http.HandlerFunc(gate.End)))
}

type entrance struct{ *signin.Door }

// admit settles what the visitor may read before anything is looked up, so
// neither an answer nor its timing depends on what else exists.
func (e entrance) admit(v *visit, _ http.ResponseWriter, r *http.Request) (document, error) {
	visitor, err := e.Visitor(r)
	v.Login, v.readable = visitor.Login, visitor.Repositories
	switch {
	case errors.Is(err, signin.ErrSignedOut):
		return v.notice(http.StatusUnauthorized, "signed-out", "Sign in to see runs", e.BeginURL(r.URL.RequestURI()))
	case err != nil:
		zerolog.Ctx(r.Context()).Warn().Err(err).Msg("could not confirm a visitor's access")
		return v.notice(http.StatusServiceUnavailable, "unconfirmed", "GitHub did not confirm your access", "")
	}
	return v.open(r.URL)
}

func (e entrance) finish(v *visit, w http.ResponseWriter, r *http.Request) (document, error) {
	switch err := e.Finish(w, r); {
	case err == nil:
		return document{}, nil
	case errors.Is(err, signin.ErrDeclined):
		return v.notice(http.StatusUnauthorized, "signed-out", "The sign-in was cancelled", e.BeginURL(""))
	case errors.Is(err, signin.ErrStale):
		return v.notice(http.StatusBadRequest, "signed-out", "That sign-in has expired, or began in another browser", e.BeginURL(""))
	default:
		zerolog.Ctx(r.Context()).Warn().Err(err).Msg("a sign-in failed")
		return v.notice(http.StatusBadGateway, "refused", "GitHub did not complete the sign-in", e.BeginURL(""))
	}
}
