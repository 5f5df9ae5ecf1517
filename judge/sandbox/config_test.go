package sandbox

import (
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

func parseConfig(text string) (Config, error) {
	var config Config
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return config, err
	}
	return config, config.Validate()
}

func TestLimitsAreWrittenAsPeopleDo(t *testing.T) {
	config, err := parseConfig("limits: {time: 90s, memory: 1.5GiB, disk: 500 mb, output: 1024}")
	require.NoError(t, err)
	assert.Equal(t, Limits{Time: 90 * time.Second, Memory: 3 << 29, Processes: 4096, Disk: 500e6, Output: 1024, Cache: 20 << 30}, config.Limits.withDefaults())
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"limits: {memory: lots}":             `line 1: "lots" is not a size`,
		"limits: {disk: -1GiB}":              `"-1GiB" is not a size`,
		"limits: {processes: -1}":            "cannot be negative",
		"registries: ['*.example.com']":      `sandbox.registries: "*.example.com"`,
		"registries: [example.com/npm]":      "no path",
		"registries: ['a:b@example.com']":    "sandbox.registries",
		"registries: ['example.com:99999']":  "sandbox.registries",
		"registries: ['ftp://example.com']":  "sandbox.registries",
		"registries: ['']":                   "sandbox.registries",
		"toolchains: [opt/java]":             "not an absolute path",
		"env: {'A=B': c}":                    "not a valid variable",
		"cache_seeds: {gobuild: /some/path}": "the caches are go-build, go-mod, common",
	} {
		_, err := parseConfig(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestRegistriesNameOneEndpointEach(t *testing.T) {
	allowed, err := parseRegistries([]string{" Example.COM. ", "http://example.org/", "example.net:8443", "[::ffff:10.0.0.1]:80"})
	require.NoError(t, err)
	assert.Equal(t, allowList{"example.com:443": true, "example.org:80": true, "example.net:8443": true, "10.0.0.1:80": true}, allowed)

	for text, count := range map[string]int{"{}": len(DefaultRegistries()), "registries: []": 0} {
		config, err := parseConfig(text)
		require.NoError(t, err)
		allowed, err := parseRegistries(config.Registries)
		require.NoError(t, err)
		assert.Len(t, allowed, count, text)
	}
}

// This only classifies addresses: nothing connects to them.
func TestOnlyPublicOrListedAddressesMayBeDialled(t *testing.T) {
	allowed := allowList{"10.0.0.5:443": true}
	for address, want := range map[string]bool{
		"198.51.100.7:443": true, "[2001:db8::1]:443": true, "[64:ff9b::198.51.100.7]:443": true, "10.0.0.5:443": true,
		"10.0.0.5:22": false, "10.0.0.6:443": false, "172.16.0.1:443": false, "192.168.0.1:443": false,
		"127.0.0.2:443": false, "0.0.0.0:443": false, "169.254.1.1:443": false, "100.64.0.1:443": false, "224.0.0.1:443": false,
		"[::1]:443": false, "[::]:443": false, "[fe80::1%eth0]:443": false, "[fd00::1]:443": false,
		"[::ffff:127.0.0.1]:443": false, "[64:ff9b::10.0.0.1]:443": false,
	} {
		assert.Equal(t, want, allowed.mayDial(netip.MustParseAddrPort(address)), address)
	}
}

func TestAnotherUsersCacheIsNoSeed(t *testing.T) {
	own, shared := t.TempDir(), "/usr"
	if os.Geteuid() == 0 {
		shared = t.TempDir()
		require.NoError(t, os.Chown(shared, 1, 1))
	}
	t.Setenv("GOCACHE", own)
	t.Setenv("GOMODCACHE", shared)
	assert.Equal(t, map[string]string{goBuildCache: own}, HostCaches(t.Context()))
}
