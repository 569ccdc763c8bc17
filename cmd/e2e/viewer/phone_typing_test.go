package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// openSession opens a session's control link.
func openSession(u *e2e.User, id string) *phone {
	u.Helper()
	return openPhone(u, u.Serve()+"/view/"+u.Status(id).Token)
}

// awaitFile waits until a file in the user's home is as long as want, and compares it.
func awaitFile(u *e2e.User, name, want string) {
	u.Helper()
	var got []byte
	testkit.Eventually(u, fmt.Sprintf("%q in %s", want, name), func() bool {
		got, _ = os.ReadFile(filepath.Join(u.Home, name)) // it may not be there yet
		return len(got) >= len(want)
	})
	e2e.Equal(u, name, string(got), want)
}

// doubleTap clicks twice, 120 ms apart. The page does it, since a loaded machine would stretch the pause.
func (p *phone) doubleTap(selector string) {
	p.Helper()
	p.eval(fmt.Sprintf("((e) => (window.tapped = false, e.click(), setTimeout(() => (e.click(), window.tapped = true), 120)))($(%s))", quoted(selector)))
	p.until("window.tapped")
}

func TestPhoneGivesEachPromptOneAnswer(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("ask.sh", `read -n 1 -p 'Continue? [y/N] ' a; echo; read -s -p 'Password: ' b; echo
		read -n 1 -p 'Sure? ' c; read -n 1 -p ' Really? ' r; echo; read -p 'Name: ' d; read -p 'Town: ' e; read -e -p 'Code: ' f; read -p 'Last: ' g
		echo "$a,$b,$c$r,$d,$e,$f,$g" >answers; read stay`)
	p := openSession(u, u.Start("--", "bash", "ask.sh"))
	p.shows("#rows", "Continue?")
	p.tap(typeTab)
	p.submit("y")
	p.tap("#secret")
	p.enter("hunter2")
	p.doubleTap("#send-line")
	p.shows("#rows", "Sure?")
	p.submit("n")
	p.shows("#rows", "Really?")
	p.submit("o")
	p.shows("#rows", "Name:")
	p.enter("Ann")
	p.doubleTap("#send-line")
	p.shows("#rows", "Town:")
	p.enter("Ys")
	p.doubleTap("[data-key=Enter]")
	p.shows("#rows", "Code:")
	p.submit("7") // a line editor takes keys one by one too, and needs its Enter
	p.shows("#rows", "Last:")
	p.submit("end")
	awaitFile(u, "answers", "y,hunter2,no,Ann,Ys,7,end\n")
}

func TestPhoneKeysActWhereTheTextIs(t *testing.T) {
	u := e2e.NewUser(t)
	p := openSession(u, u.Script(`stty raw -echo; printf ready; exec cat >typed`))
	p.shows("#rows", "ready")
	p.tap(typeTab, "#line")
	p.enter("abx👍🏽")
	p.tap("[data-key=Backspace]", "[data-key=Backspace]")
	p.enter("d")
	p.tap("[data-key=Left]")
	p.enter("c")
	p.tap("#send-line")
	awaitFile(u, "typed", "abcd\r")

	p.enter("xy")
	lift := p.touch("[data-key=Backspace]") // held, it stops at the empty box
	p.until("$('#line').value == ''")
	lift()
	p.tap("#live")
	p.compose("w", "wo")
	p.tap("[data-key=Esc]")
	p.compose("u", "up")
	p.tap("[data-key=Backspace]")
	awaitFile(u, "typed", "abcd\rwo\x1bup\x7f")

	p.tap("#live", "#line")
	p.enter("tok")
	p.tap("#mask")
	p.until("$('#line').hidden && $('#secret').value == 'tok' && document.activeElement == $('#secret')")
	p.enter("en")
	p.tap("#send-line")
	awaitFile(u, "typed", "abcd\rwo\x1bup\x7ftoken\r")
	p.until("$('#secret').hidden")
}

func TestPhoneGoesOnAfterAPasswordPrompt(t *testing.T) {
	u := e2e.NewUser(t)
	id := u.Script(`trap : INT; stty -echo; printf 'Password: '; sh -c 'read a'; echo "interrupted with $?"
		printf 'Password: '; sh -c 'echo $$ >asker; read b'; stty echo; echo gave up; read c; echo "next=$c."; read stay`)
	p := openSession(u, id)
	p.tap(typeTab, "#secret")
	p.enter("hun")
	p.tap("[data-modifier=Ctrl]")
	p.enter("c")
	p.shows("#rows", "interrupted with 130")
	e2e.Equal(t, "the field, and held keys", p.eval("[$('#secret').value, $$('#keys [aria-pressed=true]').length]"), ",0")

	asker := u.AwaitPID("asker")
	p.tap("#secret")
	p.enter("hunter2")
	u.Must(syscall.Kill(asker, syscall.SIGKILL))
	p.shows("#rows", "gave up")
	p.tap("#send-line")
	p.shows("#trouble", "not asking for a password")
	p.submit("ls")
	p.shows("#rows", "next=ls.")
	p.until("$('#trouble').hidden")
}

const starPrompt = `printf 'Password: '
while IFS= read -r -s -n 1 key && [ -n "$key" ]; do word+=$key; printf '*'; done
printf '\n%s characters\n' ${#word}
read -s -p 'Enter passphrase for key: ' word; printf '\n%s characters\n' ${#word}
read -p 'Password hint: ' stay`

func TestPhoneMasksPasswordsInRawMode(t *testing.T) {
	for name, relay := range map[string][]string{"stars": nil, "tmux": {"tmux", "-S", "tmux.sock", "-f", "/dev/null", "new-session"}} {
		t.Run(name, func(t *testing.T) {
			u := e2e.NewUser(t)
			if relay != nil {
				testkit.Need(t, "tmux")
				t.Cleanup(func() { u.Finish(u.Command("tmux", "-S", "tmux.sock", "kill-server")) })
			}
			u.Write("stars.sh", starPrompt)
			u.Stdin("open sesame").OK("secret", "set", "phrase", "-e", "PHRASE", "-v", "-")
			id := u.Start(append(append([]string{"--"}, relay...), "bash", "stars.sh")...)
			p := openSession(u, id)
			p.tap(typeTab, "#secret")
			p.enter("hunter2")
			p.shoot("password-" + name)
			p.tap("#send-line")
			p.shows("#rows", "7 characters")
			u.OK("send", id, "--secret", "phrase")
			p.shows("#rows", "11 characters")
			p.shows("#rows", "Password hint:")
			p.until("$('#secret').hidden")
			u.Fails(1, "not asking for a password", "send", id, "--secret", "phrase")
		})
	}
}

func TestPhoneKeepsDraftsAndHasNoDeadControls(t *testing.T) {
	const controls = "$$('#kill, #keyboard, #note, #tabs [data-tab=type], .choices button, #fit-phone').filter((e) => e.checkVisibility()).length"
	u := e2e.NewUser(t)
	id := u.Script("cat")
	first := u.OK("message", id, "first")
	u.OK("message", id, strings.Repeat("a long note\n", 60))
	p := openSession(u, id)
	p.tap(messageTab, "#note")
	p.enter("half a note")
	u.OK("reply", id, first, "about the first")
	p.tap("#unseen")
	p.until("inView($('.bubble.theirs')) && $('#unseen').hidden && $('#unread').hidden")

	p.tap(typeTab, "#line")
	p.enter("half a command")
	p.do(chromedp.Reload())
	p.until("inView($('#line'))")
	e2e.Equal(t, "the drafts", p.eval("[$('#line').value, $('#note').value, $('#unread').hidden]"), "half a command,half a note,true")

	u.OK("kill", id)
	p.shows("#ended", "has ended")
	p.shoot("ended")
	p.tap(messageTab)
	e2e.Equal(t, "controls after the end", p.eval(controls), "0")
	p.tap("#revive", typeTab, "#send-line")
	u.AwaitText(id, "half a command")

	u.OK("ask", id, "Which?", "--choice", "this")
	p.shows(".card", "Which?")
	u.OK("urls", id, "--rotate")
	p.shows("#connection", "no longer works")
	e2e.Equal(t, "controls of a replaced link", p.eval(controls), "0")
}
