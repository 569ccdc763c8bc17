package guard

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Foreign says why a request to a loopback listener may be the work of another site's page, or "".
func Foreign(r *http.Request) (why string) {
	address, _ := netip.ParseAddr((&url.URL{Host: r.Host}).Hostname()) // a name is no loopback address
	switch {
	case !isLoopbackName(r.Host) && !address.IsLoopback():
		return "host not allowed"
	case isForeignOrigin(r):
		return "cross-origin"
	}
	return ""
}

// isForeignOrigin is true of any page but the listener's own, one on another port or address of this machine included.
func isForeignOrigin(r *http.Request) bool {
	if len(r.Header["Origin"]) == 0 {
		return false
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil {
		return true
	}
	isWebPage := origin.Host != "" && (origin.Scheme == "http" || origin.Scheme == "https")
	// No page can set X-Forwarded-Host, so it comes from a proxy that has rewritten Host.
	isOurs := strings.EqualFold(origin.Host, r.Host) || strings.EqualFold(origin.Host, r.Header.Get("X-Forwarded-Host"))
	return !isWebPage || !isOurs
}

func isLoopbackName(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "127.0.0.1" || name == "::1" || name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// isForwarded spots tunnels and proxies, all of which connect from loopback.
func isForwarded(header http.Header) bool {
	for name := range header {
		for _, prefix := range []string{"Forwarded", "X-Forwarded", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Via", "Cf-", "Tailscale-", "X-Portless"} {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
	}
	return false
}
