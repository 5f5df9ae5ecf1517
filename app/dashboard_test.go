package app_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/app/standin"
	"lattice/judge/manifest"
)

func TestACheckLinksToItsRunOnceTheDashboardIsOpen(t *testing.T) {
	t.Parallel()
	w := prepareWorld(t, standin.Files{manifest.Path: rules})
	status := func() int {
		response, err := http.Get(w.url + "/runs")
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	w.config.PublicURL = "https://lattice.invalid/"
	w.start()
	pull := w.open(honest)
	assert.Equal(t, pull.URL, w.ends(pull, "success").DetailsURL)
	assert.Equal(t, http.StatusForbidden, status())

	w.stop()
	w.config.ClientID, w.config.ClientSecret = standin.ClientID, w.gh.ClientSecret
	w.start()
	pull.Push("Break it", broken)
	assert.Regexp(t, `^https://lattice\.invalid/runs/[\w-]+$`, w.ends(pull, "failure").DetailsURL)
	assert.Equal(t, http.StatusUnauthorized, status())
}

func TestSignInNeedsAllItsSettings(t *testing.T) {
	_, err := load(t, "client_id: Iv23li\n", nil)
	require.ErrorContains(t, err, "LATTICE_CLIENT_SECRET (client_secret) must be set")
	require.ErrorContains(t, err, "LATTICE_PUBLIC_URL (public_url) must be set")

	config, err := load(t, "client_id: Iv23li\npublic_url: https://lattice.invalid\n", map[string]string{"LATTICE_CLIENT_SECRET": "secret\n"})
	require.NoError(t, err)
	assert.Equal(t, "secret", config.ClientSecret)
}
