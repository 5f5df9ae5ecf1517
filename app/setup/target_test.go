package setup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachKindOfGitHub(t *testing.T) {
	for given, want := range map[string][2]string{
		"":                                  {"https://github.com", "https://api.github.com"},
		" https://WWW.GitHub.com/ ":         {"https://github.com", "https://api.github.com"},
		"api.github.com":                    {"https://github.com", "https://api.github.com"},
		"shop.ghe.com":                      {"https://shop.ghe.com", "https://api.shop.ghe.com"},
		"https://api.shop.ghe.com":          {"https://shop.ghe.com", "https://api.shop.ghe.com"},
		"git.example.com:8443":              {"https://git.example.com:8443", "https://git.example.com:8443/api/v3"},
		"https://api.example.com/api/v3/":   {"https://api.example.com", "https://api.example.com/api/v3"},
		"https://github.com.example.com///": {"https://github.com.example.com", "https://github.com.example.com/api/v3"},
	} {
		got, err := newTarget(Options{GitHub: given, PublicURL: "lattice.example.com/judge/", Organization: "@shop"})
		require.NoError(t, err, given)
		assert.Equal(t, target{site: want[0], api: want[1], organization: "shop", service: "https://lattice.example.com/judge"}, got)
		assert.Equal(t, want[0]+"/organizations/shop/settings/apps", got.apps())
	}
}

func TestBadAddressesAreNamed(t *testing.T) {
	const good = "lattice.example.com"
	for want, options := range map[string]Options{
		"--url must say":          {},
		"--url must be a host":    {PublicURL: "https://user:secret@" + good},
		"GitHub cannot reach":     {PublicURL: "http://localhost:8080"},
		"--github must use https": {PublicURL: good, GitHub: "http://git.example.com"},
		"--github must be a host": {PublicURL: good, GitHub: "ssh://git.example.com"},
		"with no path":            {PublicURL: good, GitHub: "github.com/shop"},
		"--org takes":             {PublicURL: good, Organization: "shop/till"},
	} {
		_, err := newTarget(options)
		assert.ErrorContains(t, err, want)
	}
}
