package hub

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPeopleSignInAtTheSiteOfTheAPI(t *testing.T) {
	for api, site := range map[string]string{
		"https://api.github.com/":              "https://github.com",
		"https://api.shop.ghe.com/":            "https://shop.ghe.com",
		"https://git.example.com:8443/api/v3/": "https://git.example.com:8443",
		"https://api.example.com/api/v3/":      "https://api.example.com",
	} {
		baseURL, err := url.Parse(api)
		require.NoError(t, err)
		flow := (&App{baseURL: baseURL}).UserFlow("id", "secret", "https://lattice.example.com/callback")
		assert.Equal(t, site+"/login/oauth/access_token", flow.config.Endpoint.TokenURL)
		assert.Contains(t, flow.AuthorizeURL("state", "verifier"), site+"/login/oauth/authorize?")
	}
}
