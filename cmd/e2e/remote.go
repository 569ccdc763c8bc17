package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/remote/loopback"
	"localterm/registry/testkit"
)

// Later runs a verb beside the test, and returns the wait for its result.
func (u *User) Later(args ...string) func() Result {
	done := make(chan Result, 1)
	go func() { done <- u.Try(args...) }()
	return func() Result { return <-done }
}

// A machine is a second home behind a real sshd. Its user runs localterm there directly.
type Machine struct {
	*User
	*loopback.Server
}

// otherMachine starts one that has localterm on its PATH, and start-up files that talk.
func (u *User) otherMachine() Machine {
	u.Helper()
	testkit.Need(u, "ssh")
	testkit.Need(u, loopback.Daemon)
	account, _ := exec.Command("getent", "passwd", fmt.Sprint(os.Getuid())).Output()
	if !bytes.HasSuffix(account, []byte("sh\n")) {
		u.Skipf("sshd runs nothing for an account without a login shell: %q", account)
	}
	far := *u
	var err error
	far.Home, err = os.MkdirTemp("", "lt")
	u.Must(err)
	far.State = filepath.Join(far.Home, ".localterm")
	far.env = append(slices.DeleteFunc(slices.Clone(u.env), func(entry string) bool { return strings.HasPrefix(entry, "HOME=") }), "HOME="+far.Home)
	u.Cleanup(far.cleanUp)
	for _, name := range []string{".bashrc", ".zshenv"} {
		far.Write(name, `echo 'Welcome! localterm-stdio 1'; echo 'localterm-stdio is here'; echo 'no mail' >&2; printf 'no newline\0\377'`+"\n")
	}
	server, err := loopback.Start(far.Home, far.Home, far.env[:len(far.env)-1])
	u.Must(err)
	u.Cleanup(func() {
		server.Close()
		if u.Failed() {
			u.Logf("sshd: %.4000s", server.Log())
		}
	})
	return Machine{&far, server}
}

func (u *User) AddRemote(name string, transport []string, flags ...string) Result {
	u.Helper()
	r := u.Try(slices.Concat([]string{"remote", "add", name}, flags, []string{"--"}, transport)...)
	if r.Code != 0 {
		u.Fatal(r)
	}
	return r
}

// Box is another machine that the user has added under that name.
func (u *User) Box() Machine {
	u.Helper()
	m := u.otherMachine()
	Contains(u, "adding", u.AddRemote("box", m.SharedSSH()).Stderr, "box has localterm")
	return m
}

func (u *User) FileText(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.Home, name)) // one that is missing reads as empty
	return string(text)
}
