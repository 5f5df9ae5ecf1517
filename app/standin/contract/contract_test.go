package contract

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
)

func request(line, body string) standin.Request {
	method, target, _ := strings.Cut(line, " ")
	path, rawQuery, _ := strings.Cut(target, "?")
	query, _ := url.ParseQuery(rawQuery)
	return standin.Request{Method: method, Path: path, Query: query, Body: []byte(body), Header: http.Header{"Content-Type": {"application/json"}}}
}

func TestValidate(t *testing.T) {
	const create = "POST /repos/o/r/check-runs"
	annotated := func(count int) string {
		one := `{"path":"a","start_line":1,"end_line":1,"annotation_level":"notice","message":"m"}`
		return `{"name":"n","head_sha":"s","output":{"title":"t","summary":"s","annotations":[` + strings.Repeat(one+",", count-1) + one + `]}}`
	}
	for _, c := range []struct{ line, body, problem string }{
		{create, `{"name":"n","head_sha":"s","status":"completed","conclusion":"success"}`, ""},
		{create, `{"name":"n","head_sha":"s","status":"completed","conclusion":"fine"}`, "conclusion"},
		{create, `{"name":"n"}`, "head_sha"},
		{create, "", "required"},
		{create, "null", "required"},
		{create, annotated(50), ""},
		{create, annotated(51), "50"},
		{"POST /app/installations/1/access_tokens", "", ""},
		{"POST /app/installations/1/access_tokens", "null\n", ""},
		{"POST /app/installations/1/access_tokens", `{"permissions":{"contents":"all"}}`, "contents"},
		{"GET /repos/o/r/issues/comments/5000000001", "", ""},
		{"GET /repos/o/r/issues/1/comments?per_page=100", "", ""},
		{"GET /repos/o/r/issues/1/comments?per_page=many", "", "per_page"},
		{"GET /repos/o/r/issues/1/comments?external_id=1", "", "no query parameter"},
		{"GET /repos/o/r/pulls/one", "", "pull_number"},
		{"GET /repos/o/r/contents/lattice/manifest.yaml?ref=main", "", ""},
		{"GET /repos/o/r/git/ref/heads/release/1", "", ""},
		{"GET /repos/o/r/commits/heads/main/check-runs?filter=all", "", ""},
		{"GET /repos/o/r/commits/heads/main/check-runs?filter=some", "", "filter"},
		{"DELETE /repos/o/r/check-runs/1", "", "no such operation"},
	} {
		err := Validate([]standin.Request{request(c.line, c.body)})
		if c.problem == "" {
			assert.NoError(t, err, c.line)
		} else {
			assert.ErrorContains(t, err, c.problem, c.line)
		}
	}
}

func TestValidateNeedsARESTRequest(t *testing.T) {
	fetch := standin.Request{Method: http.MethodGet, Path: "/o/r.git/info/refs", Git: true}
	require.ErrorContains(t, Validate([]standin.Request{fetch}), "no REST request")
	require.NoError(t, Validate([]standin.Request{fetch, request("GET /app", "")}))
}

func TestExamples(t *testing.T) {
	examples, err := Examples("issue_comment")
	require.NoError(t, err)
	for _, example := range examples {
		assert.Contains(t, string(example), `"comment"`)
	}
	_, err = Examples("issue_coment")
	require.ErrorContains(t, err, "issue_coment")
}

func TestMissingFilesNameTheRemedy(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("go.mod", nil, 0o600))
	_, err := loadDescription()
	require.ErrorContains(t, err, "make test")
}

func BenchmarkLoadDescription(b *testing.B) {
	for b.Loop() {
		_, err := loadDescription()
		require.NoError(b, err)
	}
}
