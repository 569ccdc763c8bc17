package main_test

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"localterm/host/remote/loopback"
	"localterm/registry/testkit"
)

// A machine is a second home behind a real sshd. Its user runs localterm there directly.
type machine struct {
	*user
	*loopback.Server
}

// otherMachine starts one that has localterm on its PATH, and start-up files that talk.
func (u *user) otherMachine() machine {
	u.Helper()
	testkit.Need(u, "ssh")
	testkit.Need(u, loopback.Daemon)
	account, _ := exec.Command("getent", "passwd", fmt.Sprint(os.Getuid())).Output()
	if !bytes.HasSuffix(account, []byte("sh\n")) {
		u.Skipf("sshd runs nothing for an account without a login shell: %q", account)
	}
	far := *u
	var err error
	far.home, err = os.MkdirTemp("", "lt")
	u.must(err)
	far.state = filepath.Join(far.home, ".localterm")
	far.env = append(slices.DeleteFunc(slices.Clone(u.env), func(entry string) bool { return strings.HasPrefix(entry, "HOME=") }), "HOME="+far.home)
	u.Cleanup(far.cleanUp)
	for _, name := range []string{".bashrc", ".zshenv"} {
		far.write(name, `echo 'Welcome! localterm-stdio 1'; echo 'localterm-stdio is here'; echo 'no mail' >&2; printf 'no newline\0\377'`+"\n")
	}
	server, err := loopback.Start(far.home, far.home, far.env[:len(far.env)-1])
	u.must(err)
	u.Cleanup(func() {
		server.Close()
		if u.Failed() {
			u.Logf("sshd: %.4000s", server.Log())
		}
	})
	return machine{&far, server}
}

func (u *user) addRemote(name string, transport []string, flags ...string) result {
	u.Helper()
	r := u.try(slices.Concat([]string{"remote", "add", name}, flags, []string{"--"}, transport)...)
	if r.code != 0 {
		u.Fatal(r)
	}
	return r
}

// box is another machine that the user has added under that name.
func (u *user) box() machine {
	u.Helper()
	m := u.otherMachine()
	contains(u, "adding", u.addRemote("box", m.SharedSSH()).stderr, "box has localterm")
	return m
}

func (u *user) fileText(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.home, name)) // one that is missing reads as empty
	return string(text)
}

func TestRemoteSessionIsDrivenLikeALocalOne(t *testing.T) {
	u := newUser(t)
	box := u.box()
	id := u.start("--on", "box", "--name", "py", "--env", "A=1, 2", "--env", "B=3", "--", python(t, "python3"), "-q")
	equal(t, "id", id, "box:"+box.status("py").ID)
	equal(t, "sessions here", u.ok("list", "--json"), "[]")
	equal(t, "status", u.status("box:py").ID, id)

	equal(t, "turn", u.ok("turn", id, "import os; os.environ['A'] + os.environ['B']"), "'1, 23'\n>>>")
	equal(t, "stdin", u.stdin("def f():\n\n    return 6 * 7\n\nf()\n").ok("turn", "box:py", "--stdin"), "42\n>>>")
	u.ok("send", id, "f() + 1", "--enter")
	u.ok("wait-idle", id)
	equal(t, "tail", u.ok("tail", id, "-n", "2"), "43\n>>>")
	contains(t, "export", u.ok("export", id), `"version":2`)

	note := u.ok("message", id, "look")
	contains(t, "advice", u.try("turn", id, "1").stderr, "`localterm inbox "+id+"`")
	contains(t, "inbox", u.ok("inbox", id), note)
	equal(t, "inbox again", u.ok("inbox", id), "")
	u.ok("reply", id, note, "seen")
	u.ok("ask", id, "go on?")
	contains(t, "conversation", box.ok("inbox", "py", "--all"), "reply: seen")
	contains(t, "conversation", u.ok("inbox", id, "--all"), "agent: go on?")

	u.fails(2, "--lines", "tail", id, "--lines", "0")
	u.fails(1, `box: no such session: "nobody"`, "status", "box:nobody")
	u.fails(1, "`localterm kill "+id+"`", "rm", id)
	u.ok("send", id, "os._exit(3)", "--enter")
	here := u.start("true")
	equal(t, "wait", u.try("wait", here, "box:py").stdout, here+" exited 0\n"+id+" exited 3\n")
	equal(t, "revive", u.ok("revive", id), id)
	equal(t, "wait for any", u.ok("wait", "--any", id, here), here+" exited 0")
	u.ok("kill", id)
	u.ok("rm", id)
	equal(t, "sessions there", box.ok("list", "--json"), "[]")
}

func TestRemoteSessionGroupKeepsFilesHere(t *testing.T) {
	u := newUser(t)
	box := u.box()
	type item struct{ ID string }
	id := decode[item](u, u.ok("session", "new", "--on", "box", "--name", "work", "--json")).ID
	equal(t, "id", id, "box:"+box.status("work").ID)
	equal(t, "ls", decode[[]item](u, u.ok("session", "ls", "--on", "box", "--json"))[0].ID, id)
	r := u.try("session", "exec", id, "pwd; (exit 7)")
	equal(t, "exec", fmt.Sprint(r.stdout, r.code), box.home+"\n7")
	u.ok("session", "send-keys", id, `echo $((6*7))`)
	u.ok("session", "press", id, "Enter")
	u.ok("session", "wait", id, "--regex", `(?m)^42`)
	equal(t, "resize", u.ok("session", "resize", id, "--cols", "50", "--rows", "10"), id+" is 50x10")
	equal(t, "mouse", u.ok("session", "mouse", "state", id), "disabled 50x10")
	contains(t, "capture", u.ok("session", "capture", id), "42")

	named := u.ok("session", "capture", "box:work", "--png")
	contains(t, "default name", named, "pane-"+strings.TrimPrefix(id, "box:"))
	u.ok("session", "capture", id, "--png", "-o", "shot.png")
	for _, name := range []string{named, "shot.png"} {
		_, err := png.Decode(strings.NewReader(u.fileText(name)))
		u.must(err)
		equal(t, "the file there", box.fileText(name), "")
	}

	t.Cleanup(func() { box.ok("stop") })
	links := ask[struct{ ID, Token string }](u, "urls", id)
	equal(t, "links", links.ID+links.Token, id+box.status("work").Token)
	contains(t, "opening", u.try("open", id).stderr, "ssh -L")
	u.ok("session", "kill", id)
}

func TestRemoteGetsArgumentsByteForByte(t *testing.T) {
	u := newUser(t)
	box := u.box()
	args := []string{"", " two  words ", `'"\`, "$(touch hit); `touch hit` * ~", "line\nbreak\r", "\xff\xfe é", "--on", "--", "box:id"}
	id := u.start(append([]string{"--on", "box", "--env", "V=\xff $x", "sh", "-c", `printf '%s\0' "$V" "$@" > args`, "sh"}, args...)...)
	u.ok("wait", id)
	equal(t, "arguments", box.fileText("args"), "\xff $x\x00"+strings.Join(args, "\x00")+"\x00")
	equal(t, "what a shell would have made", box.fileText("hit"), "")

	r := u.stdin(`printf '%s\n' "it's $((6*7))"; exit 5`).try("exec", "--on", "box", "--stdin")
	equal(t, "exec", fmt.Sprint(r.stdout, r.code), "it's 42\n5")

	var every []byte
	for i := range 256 << 10 {
		every = append(every, byte(i))
	}
	id = u.script(fmt.Sprintf("stty raw -echo; echo ready; head -c %d > typed", len(every)), "--on", "box")
	u.ok("wait", id, "--text", "ready")
	u.stdin(string(every)).ok("send", id, "--stdin")
	u.ok("wait", id)
	equal(t, "typed", box.fileText("typed") == string(every), true)
}

func TestRemoteThatDoesNotAnswerSaysWhy(t *testing.T) {
	u := newUser(t)
	box := u.box()
	bare := append(box.SharedSSH(), "env", "PATH=/nowhere")
	contains(t, "adding", u.addRemote("bare", bare).stderr, "warning: the remote is added, but bare has no localterm")
	contains(t, "remedy", u.fails(1, "go install", "run", "--on", "bare").stderr, "--bin")
	u.addRemote("short", bare, "--bin", binary)
	id := u.start("--on", "short", "/bin/cat")

	for name, fault := range map[string]struct {
		transport []string
		cause     string
	}{
		"old":     {[]string{"sh", "-c", `echo 'error: unknown verb "stdio"' >&2; exit 2`}, "too old"},
		"pod":     {[]string{"sh", "-c", `echo 'exec: "localterm": executable file not found in $PATH' >&2; exit 1`}, "has no localterm"},
		"refused": {[]string{"sh", "-c", `echo 'Permission denied (publickey).' >&2; exit 255`}, "Permission denied"},
		"flood":   {[]string{"yes"}, "no greeting"},
		"deaf":    {append([]string{"ssh", "-n"}, box.SharedSSH()[1:]...), "standard input"},
		"ssh-tt":  {append([]string{"ssh", "-tt", "-o", "LogLevel=INFO"}, box.SharedSSH()[1:]...), "take -t out"},
		"tty":     {[]string{python(t, "python3"), "-c", "import pty, sys; pty.spawn(sys.argv[1:])"}, "take -t out"},
	} {
		matches(t, "adding "+name, u.addRemote(name, fault.transport).stderr, "warning: .*"+fault.cause)
		u.fails(1, fault.cause, "status", name+":x")
		u.ok("remote", "rm", name)
	}

	here := u.start("cat")
	r := u.try("list", "--all", "--json", "--timeout-ms", fmt.Sprint(testkit.WaitOptions.Milliseconds()))
	var found []string
	for _, s := range decode[[]struct{ ID, Remote string }](u, r.stdout) {
		found = append(found, s.ID+" "+s.Remote)
	}
	equal(t, "all", strings.Join(found, ","), here+" ,box:"+strings.TrimPrefix(id, "short:")+" box,"+id+" short")
	contains(t, "warning", r.stderr, "warning: bare has no localterm")
	equal(t, "exit code", r.code, 0)
}

func TestListAllAsksAtOnceAndGivesUpOnTheSilent(t *testing.T) {
	u := newUser(t)
	here := u.start("cat")
	// Each answers only once the other has been asked.
	const meet = `touch "$0"; while [ -e armed ] && ! [ -e a -a -e b ]; do sleep 0.01; done; exec "$@"`
	for _, name := range []string{"a", "b"} {
		u.addRemote(name, []string{"sh", "-c", meet, name})
		u.must(os.Remove(filepath.Join(u.home, name)))
	}
	u.write("armed", "")
	table := u.ok("list", "--all", "--timeout-ms", fmt.Sprint(testkit.WaitOptions.Milliseconds()))
	contains(t, "table", table, "\na:"+here)
	contains(t, "table", table, "\nb:"+here)

	u.addRemote("silent", []string{"sh", "-c", "[ -e hang ] && exec sleep 600"})
	u.write("hang", "")
	r := u.try("list", "--all", "--timeout-ms", "200")
	contains(t, "warning", r.stderr, "warning: cannot reach silent: no answer in 200 ms")
	contains(t, "table", r.stdout, here)
	equal(t, "exit code", r.code, 0)
}

func TestRemoteThatStallsIsNamedOnATerminal(t *testing.T) {
	u := newUser(t)
	id := u.script("echo hello; exec cat")
	u.awaitText(id, "hello")
	u.addRemote("slow", []string{"sh", "-c", `while [ -e stall ]; do sleep 0.05; done; exec "$@"`, "sh"})
	u.write("stall", "")
	piped := u.later("tail", "slow:"+id)
	const note = "note: connecting to slow"
	tail, attach := u.script("localterm tail slow:"+id), u.script("localterm attach slow:"+id)
	u.awaitText(tail, note)
	u.awaitText(attach, note)
	u.must(os.Remove(filepath.Join(u.home, "stall")))
	u.awaitExit(tail)
	equal(t, "on a terminal", u.ok("tail", tail), note+"\nhello")
	equal(t, "in a pipe", piped().stderr, "")
}

func TestRemotesAreCompleted(t *testing.T) {
	u := newUser(t)
	u.addRemote("box", []string{"env"})
	for line, want := range map[string]string{
		"run --on b": "words box", "exec --on=": "words --on=box", "remote rm b": "words box", "remote add ": "words",
		"turn b": "words box:", "rm ": "words box:", "session press ": "words box:",
	} {
		equal(t, line, strings.Join(u.offered(strings.Split(line, " ")...), " "), want)
	}
}

func TestRemotesAreKeptAndChecked(t *testing.T) {
	u := newUser(t)
	equal(t, "none", u.ok("remote", "ls", "--json"), "[]")
	u.write("hop", "#!/bin/sh\nexec \"$@\"\n")
	u.addRemote("me", []string{"./hop", "env", "--"}, "--bin", binary)
	contains(t, "ls", u.ok("remote", "ls"), fmt.Sprintf("me    %s/hop env -- %s stdio", u.home, binary))
	for line, cause := range map[string]string{
		"remote add me -- env": "already", "remote add a:b -- env": "cannot name", "remote add x -- no-such-program": "no-such-program",
		"remote add x --bin a;b -- env": "remote shell", "remote rm x": "no such remote",
		"run --on x": "no such remote", "run --on=": "no such remote", "status me:": "no such session",
		"status me:me:x": "no such session", "attach me:x": "terminal", "tell me:nobody hello": "nobody",
	} {
		u.fails(1, cause, strings.Fields(line)...)
	}
	u.fails(2, "COMMAND", "remote", "add", "x")
	u.ok("remote", "rm", "me")
	equal(t, "removed", u.ok("remote", "ls", "--json"), "[]")

	u.write("state/remotes.json", "{broken")
	u.fails(1, "remotes.json", "remote", "add", "x", "--", "env")
	equal(t, "the damaged file", u.fileText("state/remotes.json"), "{broken")
	contains(t, "list", u.try("list", "--all").stderr, "remotes.json")
}

func TestEveryVerbWithASessionsIDLooksForItsRemote(t *testing.T) {
	u := newUser(t)
	for _, verb := range []string{
		"status", "turn", "send", "wait-idle", "tail", "attach", "open", "wait", "kill", "rm", "revive", "export",
		"message", "inbox", "reply", "ask", "urls", "share",
	} {
		u.fails(1, "no such remote", verb, "x:py")
	}
	for _, verb := range strings.Split("exec,capture,send-keys,press,wait,resize,rename,pin,unpin,attach,kill,"+
		"mouse click,mouse drag,mouse move,mouse scroll,mouse state", ",") {
		u.fails(1, "no such remote", strings.Fields("session "+verb+" x:py")...)
	}
	equal(t, "a colon that names no remote", u.ok("exec", "echo a:b"), "a:b")
}
