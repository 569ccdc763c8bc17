package cli_test

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestRemoteSessionIsDrivenLikeALocalOne(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	id := u.Start("--on", "box", "--name", "py", "--env", "A=1, 2", "--env", "B=3", "--", e2e.Python(t, "python3"), "-q")
	e2e.Equal(t, "id", id, "box:"+box.Status("py").ID)
	e2e.Equal(t, "sessions here", u.OK("list", "--json"), "[]")
	e2e.Equal(t, "status", u.Status("box:py").ID, id)

	e2e.Equal(t, "turn", u.OK("turn", id, "import os; os.environ['A'] + os.environ['B']"), "'1, 23'\n>>>")
	e2e.Equal(t, "stdin", u.Stdin("def f():\n\n    return 6 * 7\n\nf()\n").OK("turn", "box:py", "--stdin"), "42\n>>>")
	u.OK("send", id, "f() + 1", "--enter")
	u.OK("wait-idle", id)
	e2e.Equal(t, "tail", u.OK("tail", id, "-n", "2"), "43\n>>>")
	e2e.Contains(t, "export", u.OK("export", id), `"version":2`)

	note := u.OK("message", id, "look")
	e2e.Contains(t, "advice", u.Try("turn", id, "1").Stderr, "`localterm inbox "+id+"`")
	e2e.Contains(t, "inbox", u.OK("inbox", id), note)
	e2e.Equal(t, "inbox again", u.OK("inbox", id), "")
	u.OK("reply", id, note, "seen")
	u.OK("ask", id, "go on?")
	e2e.Contains(t, "conversation", box.OK("inbox", "py", "--all"), "reply: seen")
	e2e.Contains(t, "conversation", u.OK("inbox", id, "--all"), "agent: go on?")

	u.Fails(2, "--lines", "tail", id, "--lines", "0")
	u.Fails(1, `box: no such session: "nobody"`, "status", "box:nobody")
	u.Fails(1, "`localterm kill "+id+"`", "rm", id)
	u.OK("send", id, "os._exit(3)", "--enter")
	here := u.Start("true")
	e2e.Equal(t, "wait", u.Try("wait", here, "box:py").Stdout, here+" exited 0\nbox:py exited 3\n")
	e2e.Equal(t, "revive", u.OK("revive", id), id)
	e2e.Equal(t, "wait for any", u.OK("wait", "--any", id, here), here+" exited 0")
	u.OK("kill", id)
	u.OK("rm", id)
	e2e.Equal(t, "sessions there", box.OK("list", "--json"), "[]")
}

func TestRemoteSessionGroupKeepsFilesHere(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	type item struct{ ID string }
	id := e2e.Decode[item](u, u.OK("session", "new", "--on", "box", "--name", "work", "--json")).ID
	e2e.Equal(t, "id", id, "box:"+box.Status("work").ID)
	e2e.Equal(t, "ls", e2e.Decode[[]item](u, u.OK("session", "ls", "--on", "box", "--json"))[0].ID, id)
	r := u.Try("session", "exec", id, "pwd; (exit 7)")
	e2e.Equal(t, "exec", fmt.Sprint(r.Stdout, r.Code), box.Home+"\n7")
	u.OK("session", "send-keys", id, `echo $((6*7))`)
	u.OK("session", "press", id, "Enter")
	u.OK("session", "wait", id, "--regex", `(?m)^42`)
	e2e.Equal(t, "resize", u.OK("session", "resize", id, "--cols", "50", "--rows", "10"), id+" is 50x10")
	e2e.Equal(t, "mouse", u.OK("session", "mouse", "state", id), "disabled 50x10")
	e2e.Contains(t, "capture", u.OK("session", "capture", id), "42")

	named := u.OK("session", "capture", "box:work", "--png")
	e2e.Contains(t, "default name", named, "pane-"+strings.TrimPrefix(id, "box:"))
	u.OK("session", "capture", id, "--png", "-o", "shot.png")
	for _, name := range []string{named, "shot.png"} {
		_, err := png.Decode(strings.NewReader(u.FileText(name)))
		u.Must(err)
		e2e.Equal(t, "the file there", box.FileText(name), "")
	}

	t.Cleanup(func() { box.OK("stop") })
	links := e2e.Ask[struct{ ID, Token string }](u, "urls", id)
	e2e.Equal(t, "links", links.ID+links.Token, id+box.Status("work").Token)
	e2e.Contains(t, "opening", u.Try("open", id).Stderr, "ssh -L")
	u.OK("session", "kill", id)
}

func TestRemoteGetsArgumentsByteForByte(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	args := []string{"", " two  words ", `'"\`, "$(touch hit); `touch hit` * ~", "line\nbreak\r", "\xff\xfe é", "--on", "--", "box:id"}
	id := u.Start(append([]string{"--on", "box", "--env", "V=\xff $x", "sh", "-c", `printf '%s\0' "$V" "$@" > args`, "sh"}, args...)...)
	u.OK("wait", id)
	e2e.Equal(t, "arguments", box.FileText("args"), "\xff $x\x00"+strings.Join(args, "\x00")+"\x00")
	e2e.Equal(t, "what a shell would have made", box.FileText("hit"), "")

	r := u.Stdin(`printf '%s\n' "it's $((6*7))"; exit 5`).Try("exec", "--on", "box", "--stdin")
	e2e.Equal(t, "exec", fmt.Sprint(r.Stdout, r.Code), "it's 42\n5")

	var every []byte
	for i := range 256 << 10 {
		every = append(every, byte(i))
	}
	id = u.Script(fmt.Sprintf("stty raw -echo; echo ready; head -c %d > typed", len(every)), "--on", "box")
	u.OK("wait", id, "--text", "ready")
	u.Stdin(string(every)).OK("send", id, "--stdin")
	u.OK("wait", id)
	e2e.Equal(t, "typed", box.FileText("typed") == string(every), true)
}

func TestRemoteThatDoesNotAnswerSaysWhy(t *testing.T) {
	u := e2e.NewUser(t)
	box := u.Box()
	bare := append(box.SharedSSH(), "env", "PATH=/nowhere")
	e2e.Contains(t, "adding", u.AddRemote("bare", bare).Stderr, "warning: the remote is added, but bare has no localterm")
	e2e.Contains(t, "remedy", u.Fails(1, "go install", "run", "--on", "bare").Stderr, "--bin")
	u.AddRemote("short", bare, "--bin", e2e.Binary)
	id := u.Start("--on", "short", "/bin/cat")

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
		"tty":     {[]string{e2e.Python(t, "python3"), "-c", "import pty, sys; pty.spawn(sys.argv[1:])"}, "take -t out"},
	} {
		matches(t, "adding "+name, u.AddRemote(name, fault.transport).Stderr, "warning: .*"+fault.cause)
		u.Fails(1, fault.cause, "status", name+":x")
		u.OK("remote", "rm", name)
	}

	here := u.Start("cat")
	r := u.Try("list", "--all", "--json", "--timeout-ms", fmt.Sprint(testkit.Timeout.Milliseconds()))
	var found []string
	for _, s := range e2e.Decode[[]struct{ ID, Remote string }](u, r.Stdout) {
		found = append(found, s.ID+" "+s.Remote)
	}
	e2e.Equal(t, "all", strings.Join(found, ","), here+" ,box:"+strings.TrimPrefix(id, "short:")+" box,"+id+" short")
	e2e.Contains(t, "warning", r.Stderr, "warning: bare has no localterm")
	e2e.Equal(t, "exit code", r.Code, 0)
}

func TestListAllAsksAtOnceAndGivesUpOnTheSilent(t *testing.T) {
	u := e2e.NewUser(t)
	here := u.Start("cat")
	// Each answers only once the other has been asked.
	const meet = `touch "$0"; while [ -e armed ] && ! [ -e a -a -e b ]; do sleep 0.01; done; exec "$@"`
	for _, name := range []string{"a", "b"} {
		u.AddRemote(name, []string{"sh", "-c", meet, name})
		u.Must(os.Remove(filepath.Join(u.Home, name)))
	}
	u.Write("armed", "")
	table := u.OK("list", "--all", "--timeout-ms", fmt.Sprint(testkit.Timeout.Milliseconds()))
	e2e.Contains(t, "table", table, "\na:"+here)
	e2e.Contains(t, "table", table, "\nb:"+here)

	u.AddRemote("silent", []string{"sh", "-c", "[ -e hang ] && exec sleep 600"})
	u.Write("hang", "")
	r := u.Try("list", "--all", "--timeout-ms", "200")
	e2e.Contains(t, "warning", r.Stderr, "warning: cannot reach silent: no answer in 200 ms")
	e2e.Contains(t, "table", r.Stdout, here)
	e2e.Equal(t, "exit code", r.Code, 0)
}

func TestRemoteThatStallsIsNamedOnATerminal(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script("echo hello; exec cat")
	u.AwaitText(id, "hello")
	u.AddRemote("slow", []string{"sh", "-c", `while [ -e stall ]; do sleep 0.05; done; exec "$@"`, "sh"})
	u.Write("stall", "")
	piped := u.Later("tail", "slow:"+id)
	const note = "note: connecting to slow"
	tail, attach := u.Script("localterm tail slow:"+id), u.Script("localterm attach slow:"+id)
	u.AwaitText(tail, note)
	u.AwaitText(attach, note)
	u.Must(os.Remove(filepath.Join(u.Home, "stall")))
	u.AwaitExit(tail)
	e2e.Equal(t, "on a terminal", u.OK("tail", tail), note+"\nhello")
	e2e.Equal(t, "in a pipe", piped().Stderr, "")
}

func TestRemotesAreCompleted(t *testing.T) {
	u := e2e.NewUser(t)
	u.AddRemote("box", []string{"env"})
	for line, want := range map[string]string{
		"run --on b": "words box", "exec --on=": "words --on=box", "remote rm b": "words box", "remote add ": "words",
		"turn b": "words box:", "rm ": "words box:", "session press ": "words box:",
	} {
		e2e.Equal(t, line, strings.Join(offered(u, strings.Split(line, " ")...), " "), want)
	}
}

func TestRemotesAreKeptAndChecked(t *testing.T) {
	u := e2e.NewUser(t)
	e2e.Equal(t, "none", u.OK("remote", "ls", "--json"), "[]")
	u.Write("hop", "#!/bin/sh\nexec \"$@\"\n")
	u.AddRemote("me", []string{"./hop", "env", "--"}, "--bin", e2e.Binary)
	e2e.Contains(t, "ls", u.OK("remote", "ls"), fmt.Sprintf("me    %s/hop env -- %s stdio", u.Home, e2e.Binary))
	for line, cause := range map[string]string{
		"remote add me -- env": "already", "remote add a:b -- env": "cannot name", "remote add x -- no-such-program": "no-such-program",
		"remote add x --bin a;b -- env": "remote shell", "remote rm x": "no such remote",
		"run --on x": "no such remote", "run --on=": "no such remote", "status me:": "no such session",
		"status me:me:x": "no such session", "attach me:x": "terminal", "tell me:nobody hello": "nobody",
	} {
		u.Fails(1, cause, strings.Fields(line)...)
	}
	u.Fails(2, "COMMAND", "remote", "add", "x")
	u.OK("remote", "rm", "me")
	e2e.Equal(t, "removed", u.OK("remote", "ls", "--json"), "[]")

	u.Write("state/remotes.json", "{broken")
	u.Fails(1, "remotes.json", "remote", "add", "x", "--", "env")
	e2e.Equal(t, "the damaged file", u.FileText("state/remotes.json"), "{broken")
	e2e.Contains(t, "list", u.Try("list", "--all").Stderr, "remotes.json")
}

func TestEveryVerbWithASessionsIDLooksForItsRemote(t *testing.T) {
	u := e2e.NewUser(t)
	for _, verb := range []string{
		"status", "turn", "send", "wait-idle", "tail", "attach", "open", "wait", "kill", "rm", "revive", "export",
		"message", "inbox", "reply", "ask", "urls", "share",
	} {
		u.Fails(1, "no such remote", verb, "x:py")
	}
	for _, verb := range strings.Split("exec,capture,send-keys,press,wait,resize,rename,pin,unpin,attach,kill,"+
		"mouse click,mouse drag,mouse move,mouse scroll,mouse state", ",") {
		u.Fails(1, "no such remote", strings.Fields("session "+verb+" x:py")...)
	}
	e2e.Equal(t, "a colon that names no remote", u.OK("exec", "echo a:b"), "a:b")
}
