package sandbox

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// allowList holds the endpoints that the proxy may reach.
type allowList map[string]bool

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func parseRegistries(registries []string) (allowList, error) {
	if registries == nil {
		registries = DefaultRegistries()
	}
	allowed := allowList{}
	for _, entry := range registries {
		text := strings.TrimSpace(entry)
		if !strings.Contains(text, "://") {
			text = "https://" + text
		}
		address, err := url.Parse(text)
		if err != nil || !namesOneHost(address) {
			return nil, fmt.Errorf("sandbox.registries: %q is not a host, host:port or http(s)://host, with no path, user or wildcard", entry)
		}
		allowed[endpoint(address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme]))] = true
	}
	return allowed, nil
}

func namesOneHost(address *url.URL) bool {
	_, err := strconv.ParseUint(cmp.Or(address.Port(), "0"), 10, 16)
	return err == nil && defaultPorts[address.Scheme] != "" && address.User == nil &&
		address.Hostname() != "" && !strings.ContainsAny(address.Host, "*,") && strings.Trim(address.Path, "/") == ""
}

// endpoint spells a host and port in one way.
func endpoint(host, port string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		host = ip.Unmap().String()
	}
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(host), "."), port)
}

// mayDial judges the address that an allowed name has resolved to.
func (a allowList) mayDial(address netip.AddrPort) bool {
	return isPublic(address.Addr()) || a[endpoint(address.Addr().String(), strconv.Itoa(int(address.Port())))]
}

var (
	// internalRanges are not public, though netip calls them global and not private.
	internalRanges = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),      // this network
		netip.MustParsePrefix("100.64.0.0/10"),  // carrier-grade NAT, and many VPNs
		netip.MustParsePrefix("192.0.0.0/24"),   // protocol assignments
		netip.MustParsePrefix("240.0.0.0/4"),    // reserved
		netip.MustParsePrefix("64:ff9b:1::/48"), // local NAT64
		netip.MustParsePrefix("fec0::/10"),      // site-local
	}
	// nat64 addresses stand for the IPv4 address in their last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!slices.ContainsFunc(internalRanges, func(internal netip.Prefix) bool { return internal.Contains(ip) })
}
