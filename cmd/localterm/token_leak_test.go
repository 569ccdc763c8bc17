package main_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

// holdsNoToken fails if text has 8 characters in a row of one of the tokens.
func holdsNoToken(t testing.TB, what, text string, tokens ...string) {
	t.Helper()
	for _, token := range tokens {
		for i := 0; i+8 <= len(token); i++ {
			if strings.Contains(text, token[i:i+8]) {
				t.Fatalf("%s holds a part of the token %s:\n%s", what, token, text)
			}
		}
	}
}

func (u *user) addWebhook(name string) (token string) {
	u.Helper()
	added := u.ok("automation", "add", name, "--webhook", "--command", "true", "--json")
	return decode[struct{ Trigger struct{ ID string } }](u, added).Trigger.ID
}

func TestTokensComeOnlyWhenAskedFor(t *testing.T) {
	u := newUser(t)
	u.serve()
	piped := u.try("run", "cat")
	id := strings.TrimSpace(piped.stdout)
	contains(t, "run into a pipe", piped.stderr, "localterm urls "+id)
	hook := u.addWebhook("hook")
	tokens := []string{u.status(id).Token, u.watchToken(id), u.ok("token"), hook}
	holdsNoToken(t, "run", piped.String(), tokens...)
	for _, line := range []string{
		"list", "status", "status " + id, "session ls", "automation ls", "automation disable hook", "automation enable hook",
		"automation reset hook", "automation edit hook --command false", "kill " + id, "revive " + id,
	} {
		holdsNoToken(t, line, u.try(strings.Fields(line)...).String(), tokens...)
		holdsNoToken(t, line+" --json", u.try(strings.Fields(line+" --json")...).String(), tokens...)
	}
	for _, path := range []string{"/api/sessions", "/api/sessions/" + id, "/api/status", "/pty", "/pty/" + id} {
		holdsNoToken(t, path, u.api(200, "GET", path, ""), tokens...)
	}
	contains(t, "automation show", u.ok("automation", "show", "hook"), hook)
	contains(t, "run --qr", u.try("run", "--qr", "cat").stderr, "/view/")
	contains(t, "run on a terminal", u.onTerminal("run", "cat"), "/view/")

	driven := u.awaitText(u.script(binary+" run cat; echo started; cat"), "started")
	contains(t, "run in a session that nobody has open", driven, "localterm urls")
}

func TestWatcherIsSentNoToken(t *testing.T) {
	u := newUser(t)
	base := u.serve()
	// The tokens are made while the watcher looks on.
	id := u.script("read go; . ./show; cat", "--cols", "50", "--rows", "100")
	watch := base + "/view/" + u.watchToken(id)
	readWatcher := u.readFrames(watch)
	readWatcher(`"control":false`)

	other := u.start("cat")
	control := u.status(other).Token
	_, login, _ := strings.Cut(u.ok("login"), "#")
	tokens := []string{control, u.watchToken(other), u.status(id).Token, u.ok("token"), login, u.addWebhook("hook")}
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	u.write("show", fmt.Sprintf(`%s urls %s --qr; printf '%%s\n' %s %s
printf '\033]2;%[5]s\007\033]8;;http://localhost/%[5]s\007link\033]8;;\007\n'
printf %[6]s; read go; echo %[7]s
echo finished; read go; seq 200; echo scrolled`, binary, other, commit, strings.Join(tokens, " "), control, control[:30], control[30:]))
	u.ok("session", "rename", id, control)
	u.turn(id, "")
	seen, _ := readWatcher(`"` + strings.Repeat("*", 30) + `"`) // the token that is half written
	for _, step := range []string{"finished", "scrolled"} {
		u.turn(id, "")
		more, _ := readWatcher(step)
		seen += more
	}
	history := u.fetch("GET", watch+"/history?before=1000", "").body
	for what, text := range map[string]string{"the socket": seen, "the history": history} {
		holdsNoToken(t, what, text, tokens...)
		equal(t, what+" has a QR code", strings.ContainsAny(text, "▀▄"), false)
		contains(t, what, text, commit)
	}
	holdsNoToken(t, "the manifest", u.fetch("GET", watch+"/manifest.json", "").body, tokens...)
	whole := u.fetch("GET", base+"/view/"+u.status(id).Token+"/history?before=1000", "").body
	contains(t, "the controller's history", whole, control)
}

func TestUnsharedLinkIsForTheOwnerAndRoot(t *testing.T) {
	curl := testkit.Need(t, "curl")
	if os.Getuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("only root on Linux can be a second user")
	}
	u := sharingUser(t).unprivileged()
	u.serve()
	l := u.runCat()
	statusAs := func(uid uint32, link string) string {
		visitor := *u
		visitor.home, visitor.account = "/", &syscall.Credential{Uid: uid, Gid: uid}
		return visitor.finish(visitor.command(curl, "-s", "-o", os.DevNull, "-w", "%{http_code}", link)).stdout
	}
	const root, stranger = 0, 65533
	for _, link := range []string{l.ViewURL, l.WatchURL, l.KillURL} {
		equal(t, "the owner", statusAs(u.account.Uid, link), "200")
		equal(t, "root", statusAs(root, link), "200")
		equal(t, "another user", statusAs(stranger, link), "404")
	}
	equal(t, "another user with the owner's token", statusAs(stranger, l.ViewURL+"?token="+u.ok("token")), "200")
	u.ok("share", l.ID, "--lan")
	equal(t, "another user, while it is shared", statusAs(stranger, l.ViewURL), "200")
	u.ok("share", l.ID, "--off")
	equal(t, "another user, afterwards", statusAs(stranger, l.ViewURL), "404")
}
