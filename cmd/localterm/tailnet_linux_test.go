package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	u := newUser(t).withSystemd()
	u.write("bin/tailscale", standInTailscale)
	route := filepath.Join(u.home, "route")
	contains(t, "unasked", u.ok("install"), "http://localterm.localhost:")

	u.write("route", "http://127.0.0.1:1")
	u.fails(1, "something else", "install", "--tailscale")
	u.ok("uninstall")
	equal(t, "another program's route", u.homeFile("route"), "http://127.0.0.1:1")
	u.must(os.Remove(route))

	marker := u.write("does-nothing", "")
	u.fails(1, "Serve is not enabled", "install", "--tailscale")
	u.must(os.Remove(marker))

	u.ok("install", "--tailscale")
	equal(t, "the route", u.homeFile("route"), u.base())
	testkit.Eventually(t, "the tailnet's URL", func() bool { return strings.Contains(u.ok("status"), "https://desk.tail.ts.net (tailnet)") })
	contains(t, "login", u.ok("login"), "https://desk.tail.ts.net/login#")
	equal(t, "surfaces", u.runCat().surfaceNames(), "tailnet loopback")

	u.ok("uninstall")
	_, err := os.Stat(route)
	equal(t, "the route is gone", os.IsNotExist(err), true)
}
