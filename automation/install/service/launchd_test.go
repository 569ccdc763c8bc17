package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry"
)

// launchctlStandIn has a gui domain only while the file "desktop" exists, and refuses the first bootstrap after a bootout.
const launchctlStandIn = `#!/bin/sh
cd "$HOME" || exit
verb=$1
[ "$verb" != kill ] || shift
domain=${2%%/*}
if [ "$domain" = gui ] && [ ! -e desktop ]; then echo 'error 125: no such domain'; exit 125; fi
case $verb in
print | enable) ;;
bootstrap)
	if [ -e leaving ]; then rm leaving; echo 'error 5: still leaving'; exit 5; fi
	[ "$domain" = gui ] || grep -q Background "$3" || exit 5
	[ ! -e "loaded-$domain" ] && : >"loaded-$domain" ;;
bootout) [ -e "loaded-$domain" ] && mv "loaded-$domain" leaving ;;
*) [ -e "loaded-$domain" ] ;;
esac
`

func TestLaunchdWithAndWithoutADesktopLogin(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":/usr/bin:/bin")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	loadedIn := func(want string) {
		t.Helper()
		loaded, _ := filepath.Glob(filepath.Join(home, "loaded-*"))
		if got := strings.ReplaceAll(strings.Join(loaded, " "), home+"/loaded-", ""); got != want {
			t.Fatalf("it is loaded in %q, want %q", got, want)
		}
	}
	must(os.WriteFile(filepath.Join(home, "launchctl"), []byte(launchctlStandIn), 0o700))
	s := Service{launchd(home), registry.Home(home)}
	install := func(domain string) {
		t.Helper()
		must(s.Define(0, nil))
		must(s.Load(t.Context(), func() error { return nil }))
		loadedIn(domain)
		must(s.Stop(t.Context()))
		must(s.start(t.Context()))
	}

	install("user")
	install("user")
	must(os.WriteFile(filepath.Join(home, "desktop"), nil, 0o600))
	must(s.start(t.Context()))
	install("gui")
	warning, err := s.Remove(t.Context())
	must(warning)
	must(err)
	loadedIn("")
}
