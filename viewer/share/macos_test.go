package share

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLinksOnMacOSNeedNoResolver(t *testing.T) {
	for system, want := range map[string]string{"darwin": "127.0.0.1", "linux": "localterm.localhost"} {
		if got := OwnerHost(system); got != want {
			t.Errorf("the host on %s is %s, want %s", system, got, want)
		}
	}
}

func TestTailscaleIsFoundInsideItsApp(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	app := filepath.Join(home, "Applications/Tailscale.app/Contents/MacOS")
	if err := os.MkdirAll(app, 0o700); err != nil {
		t.Fatal(err)
	}
	const program = `#!/bin/sh
[ "$TAILSCALE_BE_CLI" = 1 ] || { echo 'a window opens'; exit; }
[ "$1" != status ] || echo '{"BackendState": "Running", "Self": {"DNSName": "mac.example.ts.net."}}'
`
	if err := os.WriteFile(filepath.Join(app, "Tailscale"), []byte(program), 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := readTailnet(t.Context()); err != nil || got.name != "mac.example.ts.net" {
		t.Errorf("got %+v, %v", got, err)
	}
}
