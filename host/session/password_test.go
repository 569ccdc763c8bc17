package session_test

import (
	"testing"
	"time"

	"localterm/host/session"
)

func TestPasswordPromptsBehindSSH(t *testing.T) {
	for output, want := range map[string]bool{
		"Password: ":                                   true,
		"[sudo] password for me: ":                     true,
		"me@web01's password: ":                        true,
		"Enter passphrase (empty for no passphrase): ": true,
		"Enter same passphrase again: ":                true,
		"Enter PEM pass phrase:":                       true,
		"Enter PIN for 'card': ":                       true,
		"? Your password ":                             true,
		"Password hint: ":                              false,
		"Path of the password file: ":                  false,
		"Change the password? [y/N]: ":                 false,
		"Checking password: ":                          false,
		"password: swordfish":                          false,
		"Password:\n":                                  false,
		"Name: ":                                       false,
	} {
		state := newLink(t, "me@box:~$ ").enters("go").shows(output).after(time.Second)
		if state.Reader.Password != want {
			t.Errorf("%q: got %v, want %v", output, state.Reader.Password, want)
		}
	}
}

func TestAPasswordPromptLastsUntilItsKeysShowOrAreEntered(t *testing.T) {
	asked := func() *link {
		l := newLink(t, "me@box:~$ ").enters("go").shows("Password: ")
		l.after(time.Second)
		return l
	}
	for name, c := range map[string]struct {
		link *link
		want bool
	}{
		"stars":            {asked().types("ab", session.Person).shows("**"), true},
		"an echo":          {asked().types("ab", session.Person).shows("ab"), false},
		"entered":          {asked().types("ab\r", session.Person), false},
		"typed at a shell": {newLink(t, "me@box:~$ ").types("echo Password: ", session.Person).shows("echo Password: "), false},
		"an editor's text": {newLink(t, "me@box:~$ ").enters("vi").shows("\x1b[?1049h\x1b[H\n~\n~\x1b[Hpassword: "), false},
	} {
		if got := c.link.after(time.Second).Reader.Password; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
