// Package dashboard shows a history of runs as web pages: in the service to
// those who sign in, on the user's own machine, and as files.
package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"lattice/app/history"
)

// The pages, as targets: a path below the dashboard's root, and perhaps a query.
const (
	trendsTarget = ""
	runsTarget   = "runs"
	specsTarget  = "specs"
)

func runTarget(id string) string { return runsTarget + "/" + url.PathEscape(id) }

// visit is the making of one page for one reader.
type visit struct {
	ctx     context.Context
	history *history.History
	// readable bounds every query, so nothing on a page can depend on another repository.
	readable []int64
	// link turns a target into an address that works from this page.
	link func(target string) string
	// github is the root of GitHub's site. Local runs have none.
	github string

	// Login is empty when nobody is signed in.
	Login string
	// Exported pages are files, which can have no forms.
	Exported bool
}

// Link is for the templates.
func (v *visit) Link(target string) string { return v.link(target) }

// RunLink is the address of a run's page.
func (v *visit) RunLink(id string) string { return v.link(runTarget(id)) }

// Local reports whether the runs are those of the user's machine.
func (v *visit) Local() bool { return v.github == "" }

// open makes the document at an address that is relative to the dashboard's root.
func (v *visit) open(address *url.URL) (document, error) {
	found, err := v.route(strings.TrimPrefix(address.EscapedPath(), "/"), address.Query())
	if mistake, ok := errors.AsType[badAddress](err); ok {
		return v.notice(http.StatusBadRequest, "bad-address", "This address has a mistake", string(mistake))
	} else if errors.Is(err, history.ErrBadPage) {
		return v.notice(http.StatusBadRequest, "bad-address", "This address has a mistake", "after is not a position in this list")
	} else if errors.Is(err, history.ErrNotFound) {
		return v.notice(http.StatusNotFound, "not-found", "Not found", "")
	}
	return found, err
}

// badAddress says what is wrong with a query.
type badAddress string

func (b badAddress) Error() string { return string(b) }

func (v *visit) route(path string, query url.Values) (document, error) {
	switch path {
	case trendsTarget:
		return v.trends(query)
	case runsTarget:
		return v.runs(query)
	case specsTarget:
		return v.specs(query)
	}
	escapedID, part, _ := strings.Cut(strings.TrimPrefix(path, runsTarget+"/"), "/")
	id, err := url.PathUnescape(escapedID)
	if err != nil {
		return document{}, badAddress(err.Error())
	}
	run, err := v.history.Run(v.ctx, v.readable, id)
	if err != nil {
		return document{}, err
	} else if part == "" {
		return v.run(run)
	}
	return attachment(run, part)
}
