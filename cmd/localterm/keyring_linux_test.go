package main_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/registry/testkit"
)

// privateBus starts no service by itself, so the only keyring on it is the test's.
const privateBus = `<busconfig><type>session</type><listen>unix:runtime=yes</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// withBus is the same user in a login that has a session bus of its own, on which service runs.
func (u *user) withBus(service string) *user {
	u.Helper()
	runtime, err := os.MkdirTemp(u.home, "run")
	u.must(err)
	login := u.with("XDG_RUNTIME_DIR=" + runtime)
	cmd := login.command(testkit.Need(u, "dbus-run-session"), "--config-file="+u.write("bus.conf", privateBus), "--",
		"sh", "-c", service+` >/dev/null & echo up; read end; kill $!; wait`)
	stdin, err := cmd.StdinPipe()
	u.must(err)
	stdout, err := cmd.StdoutPipe()
	u.must(err)
	u.must(cmd.Start())
	u.Cleanup(func() {
		stdin.Close()
		u.must(cmd.Wait())
	})
	_, err = bufio.NewReader(stdout).ReadString('\n')
	u.must(err)
	return login
}

func (u *user) secretStore() string {
	_, store, _ := strings.Cut(u.try("secret", "list").stdout, "store: ")
	return strings.TrimSpace(store)
}

func TestSecretService(t *testing.T) {
	u := newUser(t)
	testkit.Need(t, "gnome-keyring-daemon")
	early := "LOCALTERM_HOME=" + filepath.Join(u.home, "early")
	u.with(early).setSecret("key", "KEY", "in the file")
	equal(t, "the store on a bus with no keyring", u.withBus("sleep 600").secretStore(), "file")

	desktop := u.withBus("printf password | gnome-keyring-daemon --foreground --unlock --components=secrets")
	testkit.Eventually(t, "the keyring", func() bool { return desktop.secretStore() == "secret-service" })
	desktop.secretsKeepTheirBytes()
	desktop.setSecret("key", "KEY", "in the keyring")
	desktop.ok("process", "set", "printenv", "-s", "key")
	shim := filepath.Join(u.state, "shims", "printenv")
	equal(t, "through a shim", u.finish(desktop.command(shim, "KEY", "DBUS_SESSION_BUS_ADDRESS")).stdout, "in the keyring\n")

	equal(t, "a store that was recorded before", desktop.with(early).ok("secret", "get", "key"), "in the file")
	equal(t, "the override", desktop.with(early, "LOCALTERM_SECRET_STORE=keychain").ok("secret", "get", "key"), "in the keyring")
	u.fails(1, "no session bus", "secret", "set", "key", "-e", "KEY", "-v", "lost")

	desktop.serve()
	contains(t, "the reply", u.api(200, "GET", "/api/secrets/key", ""), `"hasValue":true`)
	locking := u.finish(desktop.command("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login"))
	equal(t, "locking", locking.stderr, "")
	desktop.fails(1, "locked", "secret", "get", "key")
	desktop.with("LOCALTERM_HOME="+filepath.Join(u.home, "new")).fails(1, "locked", "secret", "set", "key", "-e", "KEY", "-v", "lost")
	contains(t, "the reply", u.api(409, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":"lost"}`), "locked")
	contains(t, "the shim's error", u.finish(desktop.command(shim, "KEY")).stderr, "locked")
	files, _ := filepath.Glob(filepath.Join(u.home, "*", "secrets.age"))
	equal(t, "the encrypted files", strings.Join(files, " "), filepath.Join(u.home, "early", "secrets.age"))
}
