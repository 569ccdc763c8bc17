package viewer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// standInTailscale keeps its one route in ~/route. It refuses to remove all routes of the port.
const standInTailscale = `#!/bin/sh
case $* in
"status --json") echo '{"BackendState":"Running","Self":{"DNSName":"desk.tail.ts.net."},"CertDomains":["desk.tail.ts.net"]}' ;;
"serve status --json")
	test -e ~/route || exec echo {}
	echo '{"TCP":{"443":{"HTTPS":true}},"Web":{"desk.tail.ts.net:443":{"Handlers":{"/":{"Proxy":"'$(cat ~/route)'"}}}}}' ;;
"serve --bg --https=443 "*) test -e ~/does-nothing && exec echo Serve is not enabled; printf %s "$4" >~/route ;;
"serve --https=443 --set-path=/ off") rm ~/route ;;
*) exit 2 ;;
esac`

func TestTailnetIsServedOnlyWhenAsked(t *testing.T) {
	u := e2e.NewUser(t).WithSystemd()
	u.Write("bin/tailscale", standInTailscale)
	route := filepath.Join(u.Home, "route")
	e2e.Contains(t, "unasked", u.OK("install"), "http://localterm.localhost:")

	u.Write("route", "http://127.0.0.1:1")
	u.Fails(1, "something else", "install", "--tailscale")
	u.OK("uninstall")
	e2e.Equal(t, "another program's route", u.HomeFile("route"), "http://127.0.0.1:1")
	u.Must(os.Remove(route))

	marker := u.Write("does-nothing", "")
	u.Fails(1, "Serve is not enabled", "install", "--tailscale")
	u.Must(os.Remove(marker))

	u.OK("install", "--tailscale")
	e2e.Equal(t, "the route", u.HomeFile("route"), u.Base())
	testkit.Eventually(t, "the tailnet's URL", func() bool { return strings.Contains(u.OK("status"), "https://desk.tail.ts.net (tailnet)") })
	e2e.Contains(t, "login", u.OK("login"), "https://desk.tail.ts.net/login#")
	e2e.Equal(t, "surfaces", runCat(u).SurfaceNames(), "tailnet loopback")

	u.OK("uninstall")
	_, err := os.Stat(route)
	e2e.Equal(t, "the route is gone", os.IsNotExist(err), true)
}
