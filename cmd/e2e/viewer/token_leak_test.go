package viewer_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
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

func addWebhook(u *e2e.User, name string) (token string) {
	u.Helper()
	added := u.OK("automation", "add", name, "--webhook", "--command", "true", "--json")
	return e2e.Decode[struct{ Trigger struct{ ID string } }](u, added).Trigger.ID
}

func TestTokensComeOnlyWhenAskedFor(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	piped := u.Try("run", "cat")
	id := strings.TrimSpace(piped.Stdout)
	e2e.Contains(t, "run into a pipe", piped.Stderr, "localterm urls "+id)
	hook := addWebhook(u, "hook")
	tokens := []string{u.Status(id).Token, watchToken(u, id), u.OK("token"), hook}
	holdsNoToken(t, "run", piped.String(), tokens...)
	for _, line := range []string{
		"list", "status", "status " + id, "session ls", "automation ls", "automation disable hook", "automation enable hook",
		"automation reset hook", "automation edit hook --command false", "kill " + id, "revive " + id,
	} {
		holdsNoToken(t, line, u.Try(strings.Fields(line)...).String(), tokens...)
		holdsNoToken(t, line+" --json", u.Try(strings.Fields(line+" --json")...).String(), tokens...)
	}
	for _, path := range []string{"/api/sessions", "/api/sessions/" + id, "/api/status", "/pty", "/pty/" + id} {
		holdsNoToken(t, path, u.API(200, "GET", path, ""), tokens...)
	}
	e2e.Contains(t, "automation show", u.OK("automation", "show", "hook"), hook)
	e2e.Contains(t, "run --qr", u.Try("run", "--qr", "cat").Stderr, "/view/")
	e2e.Contains(t, "run on a terminal", onTerminal(u, "run", "cat"), "/view/")

	driven := u.AwaitText(u.Script(e2e.Binary+" run cat; echo started; cat"), "started")
	e2e.Contains(t, "run in a session that nobody has open", driven, "localterm urls")
}

func TestWatcherIsSentNoToken(t *testing.T) {
	u := e2e.NewUser(t)
	base := u.Serve()
	// The tokens are made while the watcher looks on.
	id := u.Script("read go; . ./show; cat", "--cols", "50", "--rows", "100")
	watch := base + "/view/" + watchToken(u, id)
	readWatcher := u.ReadFrames(watch)
	readWatcher(`"control":false`)

	other := u.Start("cat")
	control := u.Status(other).Token
	_, login, _ := strings.Cut(u.OK("login"), "#")
	tokens := []string{control, watchToken(u, other), u.Status(id).Token, u.OK("token"), login, addWebhook(u, "hook")}
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	u.Write("show", fmt.Sprintf(`%s urls %s --qr; printf '%%s\n' %s %s
printf '\033]2;%[5]s\007\033]8;;http://localhost/%[5]s\007link\033]8;;\007\n'
printf %[6]s; read go; echo %[7]s
echo finished; read go; seq 200; echo scrolled`, e2e.Binary, other, commit, strings.Join(tokens, " "), control, control[:30], control[30:]))
	u.OK("session", "rename", id, control)
	u.Turn(id, "")
	seen, _ := readWatcher(`"` + strings.Repeat("*", 30) + `"`) // the token that is half written
	for _, step := range []string{"finished", "scrolled"} {
		u.Turn(id, "")
		more, _ := readWatcher(step)
		seen += more
	}
	history := u.Fetch("GET", watch+"/history?before=1000", "").Body
	for what, text := range map[string]string{"the socket": seen, "the history": history} {
		holdsNoToken(t, what, text, tokens...)
		e2e.Equal(t, what+" has a QR code", strings.ContainsAny(text, "▀▄"), false)
		e2e.Contains(t, what, text, commit)
	}
	holdsNoToken(t, "the manifest", u.Fetch("GET", watch+"/manifest.json", "").Body, tokens...)
	whole := u.Fetch("GET", base+"/view/"+u.Status(id).Token+"/history?before=1000", "").Body
	e2e.Contains(t, "the controller's history", whole, control)
}

func TestUnsharedLinkIsForTheOwnerAndRoot(t *testing.T) {
	curl := testkit.Need(t, "curl")
	if os.Getuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("only root on Linux can be a second user")
	}
	u := e2e.SharingUser(t).Unprivileged()
	u.Serve()
	l := runCat(u)
	statusAs := func(uid uint32, link string) string {
		visitor := *u
		visitor.Home, visitor.Account = "/", &syscall.Credential{Uid: uid, Gid: uid}
		return visitor.Finish(visitor.Command(curl, "-s", "-o", os.DevNull, "-w", "%{http_code}", link)).Stdout
	}
	const root, stranger = 0, 65533
	for _, link := range []string{l.ViewURL, l.WatchURL, l.KillURL} {
		e2e.Equal(t, "the owner", statusAs(u.Account.Uid, link), "200")
		e2e.Equal(t, "root", statusAs(root, link), "200")
		e2e.Equal(t, "another user", statusAs(stranger, link), "404")
	}
	e2e.Equal(t, "another user with the owner's token", statusAs(stranger, l.ViewURL+"?token="+u.OK("token")), "200")
	u.OK("share", l.ID, "--lan")
	e2e.Equal(t, "another user, while it is shared", statusAs(stranger, l.ViewURL), "200")
	u.OK("share", l.ID, "--off")
	e2e.Equal(t, "another user, afterwards", statusAs(stranger, l.ViewURL), "404")
}
