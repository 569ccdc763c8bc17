package guard

import (
	"net/http"
	"net/netip"
	"net/url"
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
