package automation_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// privateBus starts no service by itself, so the only keyring on it is the test's.
const privateBus = `<busconfig><type>session</type><listen>unix:runtime=yes</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// withBus is the same user in a login that has a session bus of its own, on which service runs.
func withBus(u *e2e.User, service string) *e2e.User {
	u.Helper()
	runtime, err := os.MkdirTemp(u.Home, "run")
	u.Must(err)
	login := u.With("XDG_RUNTIME_DIR=" + runtime)
	cmd := login.Command(testkit.Need(u, "dbus-run-session"), "--config-file="+u.Write("bus.conf", privateBus), "--",
		"sh", "-c", service+` >/dev/null & echo up; read end; kill $!; wait`)
	stdin, err := cmd.StdinPipe()
	u.Must(err)
	stdout, err := cmd.StdoutPipe()
	u.Must(err)
	u.Must(cmd.Start())
	u.Cleanup(func() {
		stdin.Close()
		u.Must(cmd.Wait())
	})
	_, err = bufio.NewReader(stdout).ReadString('\n')
	u.Must(err)
	return login
}

func secretStore(u *e2e.User) string {
	_, store, _ := strings.Cut(u.Try("secret", "list").Stdout, "store: ")
	return strings.TrimSpace(store)
}

func TestSecretService(t *testing.T) {
	u := e2e.NewUser(t)
	testkit.Need(t, "gnome-keyring-daemon")
	early := "LOCALTERM_HOME=" + filepath.Join(u.Home, "early")
	u.With(early).SetSecret("key", "KEY", "in the file")
	e2e.Equal(t, "the store on a bus with no keyring", secretStore(withBus(u, "sleep 600")), "file")

	desktop := withBus(u, "printf password | gnome-keyring-daemon --foreground --unlock --components=secrets")
	testkit.Eventually(t, "the keyring", func() bool { return secretStore(desktop) == "secret-service" })
	secretsKeepTheirBytes(desktop)
	desktop.SetSecret("key", "KEY", "in the keyring")
	desktop.OK("process", "set", "printenv", "-s", "key")
	shim := filepath.Join(u.State, "shims", "printenv")
	e2e.Equal(t, "through a shim", u.Finish(desktop.Command(shim, "KEY", "DBUS_SESSION_BUS_ADDRESS")).Stdout, "in the keyring\n")

	e2e.Equal(t, "a store that was recorded before", desktop.With(early).OK("secret", "get", "key"), "in the file")
	e2e.Equal(t, "the override", desktop.With(early, "LOCALTERM_SECRET_STORE=keychain").OK("secret", "get", "key"), "in the keyring")
	u.Fails(1, "no session bus", "secret", "set", "key", "-e", "KEY", "-v", "lost")

	desktop.Serve()
	e2e.Contains(t, "the reply", u.API(200, "GET", "/api/secrets/key", ""), `"hasValue":true`)
	locking := u.Finish(desktop.Command("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login"))
	e2e.Equal(t, "locking", locking.Stderr, "")
	desktop.Fails(1, "locked", "secret", "get", "key")
	desktop.With("LOCALTERM_HOME="+filepath.Join(u.Home, "new")).Fails(1, "locked", "secret", "set", "key", "-e", "KEY", "-v", "lost")
	e2e.Contains(t, "the reply", u.API(409, "PUT", "/api/secrets/key", `{"envVar":"KEY","value":"lost"}`), "locked")
	e2e.Contains(t, "the shim's error", u.Finish(desktop.Command(shim, "KEY")).Stderr, "locked")
	files, _ := filepath.Glob(filepath.Join(u.Home, "*", "secrets.age"))
	e2e.Equal(t, "the encrypted files", strings.Join(files, " "), filepath.Join(u.Home, "early", "secrets.age"))
}
