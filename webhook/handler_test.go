package webhook_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin/contract"
	"lattice/webhook"
)

const (
	secret = "a secret"
	where  = `"installation": {"id": 3}, "repository": {"id": 5, "name": "till", "owner": {"login": "shop"}, "default_branch": "main"}`
	opened = `{"action": "opened", "pull_request": {"number": 7}, ` + where + `}`
)

type queue struct {
	events []webhook.Event
	err    error
}

func (q *queue) Accept(_ context.Context, event webhook.Event) error {
	q.events = append(q.events, event)
	return q.err
}

func signed(kind, body string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, webhook.Path, strings.NewReader(body))
	signature := hmac.New(sha256.New, []byte(secret))
	signature.Write([]byte(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(github.EventTypeHeader, kind)
	request.Header.Set(github.DeliveryIDHeader, "delivery")
	request.Header.Set(github.SHA256SignatureHeader, fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	return request
}

func (q *queue) deliver(t *testing.T, request *http.Request) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := webhook.NewHandler(secret, q)
	require.NoError(t, err)
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func TestAcceptsJSONAndForms(t *testing.T) {
	form := signed("pull_request", url.Values{"payload": {opened}}.Encode())
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, request := range []*http.Request{signed("pull_request", opened), form} {
		var q queue
		assert.Equal(t, http.StatusOK, q.deliver(t, request).Code)
		assert.Equal(t, []webhook.Event{{
			Delivery: "delivery", Repository: webhook.Repository{ID: 5, Installation: 3, Owner: "shop", Name: "till"}, Pull: &webhook.Pull{Number: 7},
		}}, q.events)
	}
}

func TestRefusesBadDeliveries(t *testing.T) {
	with := func(header, value string) *http.Request {
		request := signed("pull_request", opened)
		request.Header.Set(header, value)
		return request
	}
	huge := opened + strings.Repeat(" ", 25<<20)
	chunked := signed("pull_request", huge)
	chunked.ContentLength = -1
	for _, bad := range []struct {
		request *http.Request
		status  int
		cause   string
	}{
		{with(github.SHA256SignatureHeader, "sha256="+strings.Repeat("0", 64)), http.StatusBadRequest, "signature check failed"},
		{with(github.SHA256SignatureHeader, ""), http.StatusBadRequest, "missing X-Hub-Signature-256"},
		{with(github.DeliveryIDHeader, ""), http.StatusBadRequest, "missing X-Github-Delivery"},
		{signed("pull_request", "{"), http.StatusBadRequest, "JSON"},
		{signed("pull_request", `{"action": "opened"}`), http.StatusBadRequest, "no installation"},
		{signed("pull_request", huge), http.StatusRequestEntityTooLarge, "25 MB"},
		{chunked, http.StatusRequestEntityTooLarge, "25 MB"},
	} {
		var q queue
		answer := q.deliver(t, bad.request)
		assert.Equal(t, bad.status, answer.Code, bad.cause)
		assert.Contains(t, answer.Body.String(), bad.cause)
		assert.Empty(t, q.events)
	}
	_, err := webhook.NewHandler("", &queue{})
	assert.ErrorContains(t, err, "secret is empty")
}

func TestFailsWhenTheEventIsNotStored(t *testing.T) {
	q := queue{err: errors.New("disk full")}
	assert.Equal(t, http.StatusInternalServerError, q.deliver(t, signed("pull_request", opened)).Code)
}

func TestDeliveriesThatAskForNothing(t *testing.T) {
	for _, idle := range [][2]string{
		{"ping", `"zen": "Hello"`},
		{"star", `"action": "created"`},
		{"pull_request", `"action": "labeled"`},
		{"pull_request", `"action": "edited", "changes": {"title": {"from": "Old"}}`},
		{"push", `"ref": "refs/tags/main"`},
		{"push", `"ref": "refs/heads/old", "deleted": true`},
		{"issue_comment", `"action": "created", "issue": {"number": 7}, "comment": {"body": "/lattice rerun"}`},
		{"issue_comment", `"action": "edited", "issue": {"number": 7, "pull_request": {}}, "comment": {"body": "No command"}`},
		{"issue_comment", `"action": "deleted", "issue": {"number": 7, "pull_request": {}}, "comment": {"body": "/lattice rerun"}`},
		{"push", `"ref": "refs/heads/gh-readonly-queue/main/pr-7-abc"`},
		{"pull_request_review", `"action": "dismissed", "review": {"state": "approved"}`},
		{"check_run", `"action": "completed"`},
		{"check_run", `"action": "requested_action", "requested_action": {"identifier": "approve"}`},
		{"check_suite", `"action": "requested"`},
	} {
		var q queue
		assert.Equal(t, 2, q.deliver(t, signed(idle[0], "{"+idle[1]+", "+where+"}")).Code/100, idle)
		assert.Empty(t, q.events, idle)
	}
}

func TestLateCommandKeepsItsTime(t *testing.T) {
	var q queue
	q.deliver(t, signed("issue_comment", `{"action": "created", "issue": {"number": 7, "pull_request": {}},
		"comment": {"id": 9, "body": "/lattice approve", "user": {"login": "maintainer", "type": "User"}, "created_at": "2020-01-02T03:04:05Z"}, `+where+`}`))
	require.Len(t, q.events, 1)
	assert.Equal(t, &webhook.Request{
		Source: webhook.FromComment, Commands: []webhook.Command{{Verb: webhook.Approve}}, Sender: "maintainer",
		At: time.Date(2020, 1, 2, 3, 4, 6, 0, time.UTC), Number: 7, Comment: 9,
	}, q.events[0].Request)
}

func TestOfficialExamples(t *testing.T) {
	queued := map[string]bool{}
	for _, kind := range webhook.Events() {
		examples, err := contract.Examples(kind)
		require.NoError(t, err)
		require.NotEmpty(t, examples, kind)
		for _, example := range examples {
			// Some examples are of a repository's own webhook, which names no installation.
			var payload map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(example, &payload))
			payload["installation"] = json.RawMessage(`{"id": 3}`)
			body, err := json.Marshal(payload)
			require.NoError(t, err)

			var q queue
			answer := q.deliver(t, signed(kind, string(body)))
			require.Equal(t, http.StatusOK, answer.Code, "%s: %s", kind, answer.Body)
			for _, event := range q.events {
				queued[kind] = true
				assert.NotEmpty(t, event.Repository.Owner)
				assert.NotEmpty(t, event.Repository.Name)
				switch {
				case event.Pull != nil:
					assert.Positive(t, event.Pull.Number)
				case event.Push != nil:
					assert.Len(t, event.Push.After, 40)
				case event.Group != nil:
					assert.Equal(t, webhook.Group{
						Head: "2ffea6db159f6b6c47a24e778fb9ef40cf6b1c7d", BaseRef: "main", Start: "380387fbc80638b734a49e1be1c4dfec1c01b33c", Number: 104,
					}, *event.Group)
				default:
					assert.Len(t, event.Request.Commit, 40)
					assert.NotEmpty(t, event.Request.Sender)
				}
			}
		}
	}
	assert.Subset(t, slices.Collect(maps.Keys(queued)), []string{"check_run", "check_suite", "merge_group", "pull_request", "push"})
}

func TestOfficialInstallationExamples(t *testing.T) {
	changes := map[webhook.Change]bool{}
	for _, kind := range []string{"installation", "installation_repositories"} {
		examples, err := contract.Examples(kind)
		require.NoError(t, err)
		for _, example := range examples {
			var q queue
			require.Equal(t, http.StatusOK, q.deliver(t, signed(kind, string(example))).Code)
			require.Len(t, q.events, 1)
			installation := q.events[0].Installation
			changes[installation.Change] = true
			assert.Positive(t, installation.ID)
			assert.True(t, kind == "installation" || len(installation.Repositories) > 0)
			for _, repository := range installation.Repositories {
				assert.True(t, repository.ID > 0 && repository.Owner != "" && repository.Name != "" && repository.Installation == installation.ID, repository)
			}
		}
	}
	assert.ElementsMatch(t, []webhook.Change{webhook.Granted, webhook.Removed, webhook.Uninstalled, webhook.Suspended}, slices.Collect(maps.Keys(changes)))
}

func TestTheNameOfAQueuesBranch(t *testing.T) {
	for ref, want := range map[string]webhook.Group{
		"refs/heads/gh-readonly-queue/main/pr-7-abc":            {BaseRef: "main", Number: 7},
		"refs/heads/gh-readonly-queue/release/pr-1-a/pr-12-abc": {BaseRef: "release/pr-1-a", Number: 12},
		"refs/heads/gh-readonly-queue/main/pr-99999999999-abc":  {},
		"refs/heads/gh-readonly-queue/main/pr-+7-abc":           {},
		"refs/heads/gh-readonly-queue/pr-7-abc":                 {},
		"refs/heads/gh-readonly-queue-of-our-own/main/pr-7-abc": {},
	} {
		assert.Equal(t, want, webhook.GroupAt(ref, ""), ref)
	}
}
