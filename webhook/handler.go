// Package webhook receives GitHub's deliveries: it verifies them, reads what
// they ask for, and queues that before it answers.
package webhook

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/palantir/go-githubapp/githubapp"
	"github.com/rs/zerolog"
)

// Path is where GitHub delivers.
const Path = githubapp.DefaultWebhookRoute

// maxBody is the largest payload that GitHub sends.
const maxBody = 25 << 20

// Queue stores events.
type Queue interface {
	// Accept returns once the event is durable. It ignores a repeated delivery.
	Accept(ctx context.Context, event Event) error
}

// NewHandler returns the handler for Path.
func NewHandler(secret string, queue Queue) (http.Handler, error) {
	if secret == "" {
		// go-github would accept unsigned requests.
		return nil, errors.New("the webhook secret is empty")
	}
	dispatcher := githubapp.NewEventDispatcher([]githubapp.EventHandler{receiver{queue}}, secret, githubapp.WithErrorCallback(refuse))
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.ContentLength > maxBody:
			refuse(w, r, &http.MaxBytesError{Limit: maxBody})
		case github.DeliveryID(r) == "":
			refuse(w, r, githubapp.ValidationError{Cause: errors.New("missing " + github.DeliveryIDHeader)})
		case r.Header.Get(github.SHA256SignatureHeader) == "":
			// go-github would fall back to SHA-1.
			refuse(w, r, githubapp.ValidationError{Cause: errors.New("missing " + github.SHA256SignatureHeader)})
		default:
			dispatcher.ServeHTTP(w, r)
		}
	}), maxBody), nil
}

// refuse names the cause in the answer, which the operator can read in the
// App's list of deliveries.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	var invalid githubapp.ValidationError
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge), errors.As(err, &invalid) && errors.As(invalid.Cause, &tooLarge):
		http.Error(w, "the body is over 25 MB", http.StatusRequestEntityTooLarge)
	case invalid.Cause != nil:
		zerolog.Ctx(r.Context()).Warn().Err(invalid.Cause).Msg("refused a delivery")
		http.Error(w, invalid.Error(), http.StatusBadRequest)
	default:
		githubapp.DefaultErrorCallback(w, r, err)
	}
}

type receiver struct{ queue Queue }

// Handles adds the events that every App gets without subscribing.
func (receiver) Handles() []string {
	return append(Events(), "installation", "installation_repositories")
}

func (r receiver) Handle(ctx context.Context, kind, delivery string, body []byte) error {
	event, err := parse(kind, body, time.Now())
	if err != nil {
		return githubapp.ValidationError{EventType: kind, DeliveryID: delivery, Cause: err}
	}
	if event == nil {
		return nil
	}
	event.Delivery = delivery
	// GitHub does not deliver again, so the event is kept even if it has hung up.
	return r.queue.Accept(context.WithoutCancel(ctx), *event)
}
