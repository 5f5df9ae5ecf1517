package trial

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/webhook"
)

const (
	burstRate = 500
	// answerLimit is for the 99th percentile.
	answerLimit = 50 * time.Millisecond
	idleLimit   = 100e6
)

func TestBurstIsStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, onSQLite).start()
	burst(s, s.openChanges(0, 1).changes, 40)
}

func BenchmarkBurst(b *testing.B) {
	for _, shape := range []layout{onSQLite, onPostgres} {
		b.Run(shape.name, func(b *testing.B) {
			s := newSite(b, shape).start()
			before := s.idleMemory()
			changes := s.openChanges(0, 20).changes
			s.idle()
			began := s.nodes[0].usage().own
			times := burst(s, changes, *deliveries)
			b.Logf("the service took %s of processor time a delivery, with the jobs that ran meanwhile", (s.nodes[0].usage().own-began)/time.Duration(len(times)))
			s.idle()
			after := s.idleMemory()
			assert.Empty(b, audit(changes))
			median, slow, slowest := times[len(times)/2], times[len(times)*99/100], times[len(times)-1]
			b.Logf("%d deliveries: p50 %s, p99 %s, max %s; idle at %.0f MB before and %.0f MB after", len(times), median, slow, slowest, before/1e6, after/1e6)
			assert.Less(b, slow, answerLimit)
			assert.Less(b, max(before, after), idleLimit)
		})
	}
}

func (s *site) idleMemory() float64 {
	s.idle()
	time.Sleep(5 * time.Second)
	return float64(s.nodes[0].usage().resident)
}

// burst returns the sorted times of the answers. Each counts from when its
// delivery was due, whatever became of those before it.
func burst(s *site, changes []*change, count int) []time.Duration {
	payloads := s.pullPayloads(changes)
	url := "http://" + *s.nodes[0].address.Load() + webhook.Path
	// As from GitHub, each delivery comes on a connection of its own.
	client := &http.Client{Timeout: *patience, Transport: &http.Transport{DisableKeepAlives: true}}
	times, statuses := make([]time.Duration, count), make([]int, count)
	var sending sync.WaitGroup
	began := time.Now()
	for i := range count {
		due := began.Add(time.Duration(i) * time.Second / burstRate)
		time.Sleep(time.Until(due))
		sending.Go(func() {
			statuses[i] = payloads[i%len(payloads)].post(client, url, fmt.Sprint("burst-", i))
			times[i] = time.Since(due)
		})
	}
	sending.Wait()
	assert.Equal(s, count, countOf(statuses, func(status int) bool { return status == http.StatusOK }), "accepted")
	assert.EqualValues(s, count, s.count(`SELECT COUNT(*) FROM deliveries WHERE id LIKE 'burst-%'`), "remembered")
	assert.EqualValues(s, count, s.count(`SELECT COUNT(*) FROM river_job WHERE kind = 'event' AND args ->> 'delivery' LIKE 'burst-%'`), "queued")
	slices.Sort(times)
	return times
}

type payload struct {
	body      []byte
	signature string
}

func sign(body []byte, secret string) payload {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return payload{body, "sha256=" + hex.EncodeToString(mac.Sum(nil))}
}

// post returns 0 when there is no answer.
func (p payload) post(client *http.Client, url, id string) (status int) {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(p.body))
	if err != nil {
		return 0
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(github.EventTypeHeader, "pull_request")
	request.Header.Set(github.DeliveryIDHeader, id)
	request.Header.Set(github.SHA256SignatureHeader, p.signature)
	response, err := client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// pullPayloads aims GitHub's own example of a push to a pull request at each change.
func (s *site) pullPayloads(changes []*change) (payloads []payload) {
	type object = map[string]any
	content, err := os.ReadFile("../../.tools/github/webhook-examples.json")
	require.NoError(s, err, "make test fetches GitHub's examples")
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	require.NoError(s, json.Unmarshal(content, &events))
	var example object
	for _, event := range events {
		for _, text := range event.Examples {
			if event.Name == "pull_request" && bytes.Contains(text, []byte(`"synchronize"`)) {
				require.NoError(s, json.Unmarshal(text, &example))
			}
		}
	}
	require.NotNil(s, example)
	for _, c := range changes {
		repository := example["repository"].(object)
		repository["id"], repository["name"], repository["owner"].(object)["login"] = c.repo.ID, c.repo.Name, c.repo.Owner
		example["pull_request"].(object)["number"], example["installation"] = c.pull.Number, object{"id": c.repo.InstallationID}
		body, err := json.Marshal(example)
		require.NoError(s, err)
		require.Greater(s, len(body), 20_000)
		payloads = append(payloads, sign(body, s.gh.WebhookSecret))
	}
	return payloads
}
