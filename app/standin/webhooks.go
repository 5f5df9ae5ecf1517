package standin

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/google/uuid"
)

const deliveryTimeout = 10 * time.Second

// Delivery is one webhook. Sending it again keeps its GUID, as on GitHub.
type Delivery struct {
	GUID    string
	Event   string
	Action  string
	Payload []byte
}

// Attempt is one try at a Delivery.
type Attempt struct {
	Delivery
	ID int64
	At time.Time
	// Status is the App's answer, or zero when there was none.
	Status     int
	Redelivery bool
}

// SetWebhookURL says where webhooks go. While it is empty, every delivery fails.
func (s *Server) SetWebhookURL(url string) {
	s.change(func() { s.webhookURL = url })
}

// Hold runs steps and returns their webhooks unsent. Pass them to Deliver
// late, out of order, twice, or never. Echoes of the App's own calls are not held.
func (s *Server) Hold(steps func()) []Delivery {
	var held []Delivery
	var outer *[]Delivery
	s.change(func() { outer, s.held = s.held, &held })
	defer s.change(func() { s.held = outer })
	steps()
	return read(s, func() []Delivery { return held })
}

// Deliver signs and sends webhooks, one after another. Like GitHub, it never retries.
func (s *Server) Deliver(deliveries ...Delivery) []Attempt {
	var attempts []Attempt
	for _, delivery := range deliveries {
		attempt := Attempt{Delivery: delivery, At: now(), Status: s.post(delivery)}
		s.change(func() {
			attempt.ID = s.nextID()
			attempt.Redelivery = slices.ContainsFunc(s.attempts, func(a Attempt) bool { return a.GUID == delivery.GUID })
			s.attempts = append(s.attempts, attempt)
		})
		attempts = append(attempts, attempt)
	}
	return attempts
}

// Attempts lists every try at a delivery, oldest first.
func (s *Server) Attempts() []Attempt {
	return read(s, func() []Attempt { return slices.Clone(s.attempts) })
}

func (s *Server) post(delivery Delivery) (status int) {
	url := read(s, func() string { return s.webhookURL })
	request, err := http.NewRequestWithContext(s.lifetime, http.MethodPost, url, bytes.NewReader(delivery.Payload))
	if err != nil {
		return 0
	}
	signature := hmac.New(sha256.New, []byte(s.WebhookSecret))
	signature.Write(delivery.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(github.EventTypeHeader, delivery.Event)
	request.Header.Set(github.DeliveryIDHeader, delivery.GUID)
	request.Header.Set(github.SHA256SignatureHeader, "sha256="+hex.EncodeToString(signature.Sum(nil)))
	response, err := s.hooks.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// emit queues a webhook, if the App would get it, for when the lock is released.
func (r *Repo) emit(event, action string, payload any) {
	if s := r.server; r.installed && s.suspended[r.InstallationID].IsZero() && s.subscribed(event) {
		s.outbox = append(s.outbox, Delivery{GUID: uuid.NewString(), Event: event, Action: action, Payload: encode(payload)})
	}
}

var eventPermissions = map[string]string{
	"issue_comment":       "issues",
	"merge_group":         "merge_queues",
	"pull_request":        "pull_requests",
	"pull_request_review": "pull_requests",
	"push":                "contents",
}

func (s *Server) subscribed(event string) bool {
	switch event {
	case "installation", "installation_repositories":
		return true
	case "check_run", "check_suite":
		return s.permissions.allow("checks", "write")
	default:
		return s.permissions.allow(eventPermissions[event], "read") && (s.events == nil || slices.Contains(s.events, event))
	}
}

// encode takes only the stand-in's own values, which always have a JSON form.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func (c *call) listDeliveries() reply {
	cursor := integer(c.query.Get("cursor"))
	found := []*github.HookDelivery{}
	for _, attempt := range slices.Backward(c.server.attempts) {
		outcome, status := "failure", "failed"
		if attempt.Status/100 == 2 {
			outcome, status = "success", "OK"
		}
		if wanted := c.query.Get("status"); (cursor != 0 && attempt.ID > cursor) || (wanted != "" && wanted != outcome) {
			continue
		}
		if len(found) == c.perPage() {
			c.link("next", "cursor", attempt.ID)
			break
		}
		found = append(found, &github.HookDelivery{
			ID: &attempt.ID, GUID: &attempt.GUID, DeliveredAt: stamp(attempt.At), Redelivery: &attempt.Redelivery,
			Status: &status, StatusCode: &attempt.Status, Event: &attempt.Event, Action: optional(attempt.Action),
		})
	}
	return answer(http.StatusOK, found)
}

func (c *call) redeliver() reply {
	for _, attempt := range c.server.attempts {
		if attempt.ID == c.id() {
			c.server.outbox = append(c.server.outbox, attempt.Delivery)
			return answer(http.StatusAccepted, struct{}{})
		}
	}
	return notFound
}
