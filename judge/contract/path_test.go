package contract_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract"
)

func TestReadPath(t *testing.T) {
	for want, spellings := range map[string][]string{
		"/a/{}/b": {
			"/a/:id/b", "/a/{id}/b/", "/a/{id:[0-9]{1,3}}/b", "/a/<int:id>/b", "/a/[id]/b", `/^a/(?P<id>[^/]+)/b/?$`, `/a/:id(\d+)/b`,
			"/a/:id<int>/b", "//a/{id:[^/]+}/b/{$}", "/a/*/b", `/a/(\d+)/b$`,
		},
		"/f/{}":        {"/f/*rest", "/f/{rest...}", "/f/**", "/f/<path:p>", "/f/{p:path}", "/f/[...slug]", "/f/{*rest}", "/f/:p*", "/f/:id?"},
		"/f/{}.{}":     {"/f/:name.:ext", "/f/{name}.{ext}", `/f/(?P<n>\w+)\.(?P<e>\w+)`},
		"/f/{}:cancel": {"/f/{id}:cancel", `/f/:id\:cancel`},
		"/f:batch":     {"/f:batch"},
		"/":            {"/", "", "/{$}"},
	} {
		for _, spelling := range spellings {
			assert.Equal(t, want, contract.ReadPath(spelling).String(), spelling)
		}
	}
	for path, open := range map[string]bool{"/f/*rest": true, "/f/{r...}": true, "/f/<path:p>": true, "/f/(?P<p>.+)": true, "/f/{id}": false, "/f/*/b": false} {
		assert.Equal(t, open, contract.ReadPath(path).Open, path)
	}
	assert.Equal(t, []string{"/f/{}", "/f"}, contract.ReadPath("/f{/:id}").Shapes())
}
