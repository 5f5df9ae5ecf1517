package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"unicode"
)

// target is where the App is registered, and for which service. No address ends in a slash.
type target struct {
	site, api    string
	organization string
	service      string
}

func newTarget(options Options) (target, error) {
	if strings.TrimSpace(options.PublicURL) == "" {
		return target{}, errors.New("--url must say where GitHub will reach the service, as in --url https://lattice.example.com")
	}
	service, err := webAddress("--url", options.PublicURL)
	if err != nil {
		return target{}, err
	}
	site, err := webAddress("--github", cmp.Or(options.GitHub, "github.com"))
	if err != nil {
		return target{}, err
	}
	if site.Path != "" && site.Path != "/api/v3" {
		return target{}, fmt.Errorf("--github takes a host such as %s, with no path: name an organisation with --org", site.Host)
	}
	if site.Scheme != "https" && !isLoopback(site.Hostname()) {
		return target{}, errors.New("--github must use https, since the App's private key comes from there")
	}
	if isLoopback(service.Hostname()) && !isLoopback(site.Hostname()) {
		return target{}, fmt.Errorf("GitHub cannot reach %s: give --url the service's public address", service)
	}
	t := target{service: service.String(), organization: strings.TrimPrefix(strings.TrimSpace(options.Organization), "@")}
	if strings.ContainsFunc(t.organization, func(r rune) bool { return !isNameCharacter(r) }) {
		return target{}, fmt.Errorf("--org takes the organisation's name as in its address, not %q", t.organization)
	}
	if host := strings.TrimPrefix(strings.TrimPrefix(site.Host, "www."), "api."); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		t.site, t.api = "https://"+host, "https://api."+host
	} else {
		t.site = site.Scheme + "://" + site.Host
		t.api = t.site + "/api/v3"
	}
	return t, nil
}

// webAddress takes a URL or a bare host.
func webAddress(flag, text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Hostname() == "" || (address.Scheme != "https" && address.Scheme != "http") ||
		address.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("%s must be a host or an https URL, with no user, query or fragment", flag)
	}
	address.Host = strings.ToLower(address.Host)
	return address, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

func isNameCharacter(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_')
}

// apps is the page that lists the owner's Apps.
func (t target) apps() string {
	if t.organization == "" {
		return t.site + "/settings/apps"
	}
	return t.site + "/organizations/" + t.organization + "/settings/apps"
}
