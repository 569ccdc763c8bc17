package viewer_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const (
	typeTab    = "#tabs [data-tab=type]"
	messageTab = "#tabs [data-tab=message]"
)

const deployScript = `
ok() { printf '  \033[32m✓\033[0m %s \033[2m%s\033[0m\n' "$1" "$2"; }
printf '\033[1;34m==>\033[0m \033[1mTesting\033[0m\n'
ok cart/totals 0.4s; ok cart/coupons 0.2s; ok checkout/payment 1.9s; ok checkout/receipt 0.3s; ok search/ranking 2.6s
printf '  \033[33m!\033[0m search/typos is slow: it took 41 s where the budget is 10 s, so consider running it only at night\n'
printf '\n\033[1;34m==>\033[0m \033[1mBuilding\033[0m\n'
ok 'server' '14.2 MB'; ok 'assets' '312 kB'
printf '\n\033[1;34m==>\033[0m \033[1mMigrations\033[0m\n  \033[32m+ orders.gift_note text\033[0m\n  \033[31m- orders.legacy_id integer\033[0m\n'
printf '\nPreview: https://staging.example.com/r/418\n\n\033[1mDeploy to production?\033[0m [y/N] '
read answer; echo "you said $answer"
printf 'Password: '; stty -echo; read secret; stty echo; echo; echo "${#secret} characters"
read stay`

func TestPhoneWatchesMessagesTypesAndKills(t *testing.T) {
	u := e2e.NewUser(t)
	base := u.Serve()
	u.Write("deploy.sh", deployScript)
	id := u.Start("--name", "shop", "--", "sh", "deploy.sh")
	p := openPhone(u, base+"/view/"+u.Status(id).Token)

	p.shows("#rows", "Deploy to production?")
	p.shows("header", "sh deploy.sh")
	p.shows("#rows a[href='https://staging.example.com/r/418']", "staging")
	e2e.Equal(t, "a long line wraps", p.eval("$('#scroller').scrollWidth"), fmt.Sprint(phoneWidth))
	e2e.Equal(t, "green is green", p.eval("getComputedStyle($$('#rows span span').find((e) => e.textContent == '✓')).color"), "rgb(95, 213, 138)")
	p.shoot("watch")

	p.tap(messageTab, "#note")
	p.shoot("no-messages")
	p.enter("Skip the slow search test for now")
	p.tap("#send-note")
	p.shows(".pending", "Not read yet")
	grey := p.eval("getComputedStyle($('.bubble')).backgroundColor")
	delivered := e2e.Ask[[]e2e.Message](u, "inbox", id)
	if len(delivered) != 1 || delivered[0].Text != "Skip the slow search test for now" {
		t.Fatalf("the agent got %+v", delivered)
	}
	p.shows(".read", "Read")
	p.until("getComputedStyle($('.bubble')).backgroundColor != " + quoted(grey))
	u.OK("reply", id, delivered[0].ID, "Done. It now runs with the nightly suite.")
	p.shows(".read .bubble.theirs", "nightly suite")
	u.OK("reply", id, delivered[0].ID, "And it passes.")
	p.shows(".read", "And it passes.")
	p.shows(".read", "nightly suite")

	p.tap("#tabs [data-tab=watch]")
	question := u.Background("ask", id, "The migration drops orders.legacy_id. Is that all right?", "--wait")
	p.shows("#unread", "1")
	p.tap(messageTab, "#note")
	p.shows(".question", "legacy_id")
	p.enter("Yes, nothing reads it")
	p.tap("#send-note")
	e2e.Equal(t, "the answer", question.Line(), "Yes, nothing reads it")
	p.enter("Tell me when it is live")
	p.tap("#send-note")
	p.shows(".pending", "when it is live")
	p.shoot("message")

	p.tap(typeTab)
	e2e.Equal(t, "keys under 44 px", p.eval("$$('#keyboard button').filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 44).length"), "0")
	p.shoot("type")
	p.resize(phoneHeight - 340) // as the keyboard does
	p.until("inView($('.cursor')) && inView($('#line')) && inView($('#keys')) && inView($('#kill')) && !inView($('#tabs'))")
	p.shoot("keyboard")
	p.submit("yes")
	p.shows("#rows", "you said yes")
	p.resize(phoneHeight)
	p.shows("#state", "password")
	p.tap("input#secret[type=password]")
	p.enter("hunter2")
	p.press("Enter", 0)
	p.shows("#rows", "7 characters")
	p.eval(`((data) => (data.items.add(new File(["x"], "photo.png")), $("#file").files = data.files, $("#file").dispatchEvent(new Event("change"))))(new DataTransfer())`)
	u.AwaitText(id, "/photo.png")

	p.tap("#kill")
	p.shows("#confirm-kill", "Kill shop?")
	p.shoot("kill")
	e2e.Equal(t, "before the confirmation", u.Status(id).Status, "running")
	p.tap("#really-kill")
	p.shows("#state", "Killed")
	ended := u.Status(id)
	e2e.Equal(t, "how it ended, and its size", fmt.Sprint(ended.Reason, " ", ended.Cols, ended.Rows), "killed 120 32")
	p.do(chromedp.Reload())
	p.shows("#rows", "7 characters")
}

func TestPhoneSendsNothingAheadOfItsTextOrToTheWrongReader(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	id := u.Script(`printf 'Delete all? '; read a; echo "answer=$a."; read b; echo "command=$b."
		stty -echo; printf 'Password: '; sh -c 'echo $$ >asker; read c'; stty echo; echo gave up; exec cat`)
	p := openPhone(u, u.Base()+"/?sid="+id) // as a notification links it
	p.shows("#rows", "Delete all?")
	e2e.Equal(t, "columns", u.Status(id).Cols, 120)
	p.tap(typeTab, "#line")
	p.enter("n")
	p.tap("[data-key=Enter]")
	p.shows("#rows", "answer=n.")

	p.enter("wc")
	p.eval(`((data) => (data.items.add(new File(["x"], "a.txt")), $("#file").files = data.files, $("#file").dispatchEvent(new Event("change"))))(new DataTransfer())`)
	p.until(`$("#line").value.includes("a.txt")`)
	p.tap("#send-line")
	p.shows("#rows", "command=wc /")

	p.shows("#state", "password")
	p.tap("#secret")
	p.enter("hunter2")
	u.Must(syscall.Kill(u.AwaitPID("asker"), syscall.SIGKILL))
	p.shows("#rows", "gave up")
	p.tap("#send-line")
	p.shows("#trouble", "not asking for a password")
	e2e.Equal(t, "the password on the screen", strings.Contains(u.OK("tail", id), "hunter2"), false)
}

func TestPhoneShowsAnAgentsWholeQuestion(t *testing.T) {
	u := e2e.NewUser(t).WithV1Agent()
	u.Serve()
	id := u.OK("spawn", "--agent", "fake", "--prompt", "ask")
	p := openPhone(u, u.Base()+"/view/"+u.Status(id).Token)
	p.shows("#question", "Allow?")
	p.shoot("question")
}

func TestPhoneTypesEachKeyOnceAndNoticesSilence(t *testing.T) {
	u := e2e.NewUser(t)
	base := u.Serve()
	id := u.Script(`stty raw -echo; printf '\033[?1hready'; exec cat >typed`)
	p := openPhone(u, base+"/view/"+u.Status(id).Token)
	p.shows("#rows", "ready")
	var all string
	typed := func() string {
		data, _ := os.ReadFile(filepath.Join(u.Home, "typed")) // it may not be there yet
		return string(data)
	}
	arrives := func(keys string) {
		t.Helper()
		all += keys
		testkit.Eventually(t, fmt.Sprintf("%q", keys), func() bool { return len(typed()) >= len(all) })
		e2e.Equal(t, "what the program read", typed(), all)
	}

	p.tap(typeTab, "#line")
	p.compose("n", "に", "にほん")
	p.call("Input.dispatchKeyEvent", e2e.Object{"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
	p.enter("日本")
	p.compose("t", "th", "thw")
	p.enter("thex")
	p.press("Backspace", 0)
	p.press("Enter", 0)
	arrives("日本the\r")

	p.tap("[data-key=Esc]", "[data-key=Shift-Tab]", "[data-key=Up]", "[data-key=Ctrl-c]", "[data-key=Enter]", "[data-modifier=Ctrl]")
	p.enter("d")
	p.tap("[data-modifier=Alt]")
	p.enter("b")
	p.enter("gi")
	p.tap("[data-key=Tab]")
	arrives("\x1b\x1b[Z\x1bOA\x03\r\x04\x1bbgi\t")

	p.tap("#live")
	p.enter("q")
	p.compose("k", "か")
	p.enter("火")
	p.press("Backspace", 0)
	p.press("Enter", 0)
	p.enter(".") // a doubled Enter would come before this
	arrives("q火\x7f\r.")

	lift := p.touch("[data-key=Left]")
	testkit.Eventually(t, "a held key to repeat", func() bool { return strings.Count(typed(), "\x1bOD") >= 3 })
	lift()

	// A supervisor that is stopped closes nothing, like a network that a locked phone has left.
	supervisor := u.Supervisor().PID
	u.Must(syscall.Kill(supervisor, syscall.SIGSTOP))
	resume := func() { u.Must(syscall.Kill(supervisor, syscall.SIGCONT)) }
	defer resume()
	p.shows("#connection", "Reconnecting")
	resume()
	p.until("$('#connection').hidden")
}

// unreliableProxy stands before the supervisor wherever that listens. It loses the replies to POSTs while lose is above 0.
func unreliableProxy(u *e2e.User) (base string, lose *atomic.Int32) {
	lose = new(atomic.Int32)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if port, err := os.ReadFile(filepath.Join(u.State, "server.port")); err == nil { // else the request fails
				r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", "127.0.0.1:"+string(port), "phone.example"
			}
		},
		ModifyResponse: func(reply *http.Response) error {
			if reply.Request.Method == http.MethodPost && lose.Add(-1) >= 0 {
				return errors.New("lost")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	u.Cleanup(server.Close)
	return server.URL, lose
}

func TestPhoneReconnectsWithoutLossOrRepeat(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	base, lose := unreliableProxy(u)
	id := u.Script(`seq 50; while read line; do echo "got $line"; done`)
	p := openPhone(u, base+"/view/"+u.Status(id).Token)

	lose.Store(2)
	p.tap(typeTab)
	p.submit("one")
	p.shows("#rows", "got one")
	p.submit("two")
	p.shows("#rows", "got two")
	lose.Store(1)
	p.tap(messageTab, "#note")
	p.enter("first")
	p.tap("#send-note")
	p.enter("second")
	p.tap("#send-note")
	p.shows(".pending", "second")
	e2e.Equal(t, "messages", len(e2e.Ask[[]e2e.Message](u, "inbox", id)), 2)

	u.OK("stop")
	p.shows("#connection", "Reconnecting")
	u.Turn(id, "three")
	p.tap(typeTab)
	p.submit("four")
	p.shows("#connection", "Your typing waits")
	p.shoot("offline")
	u.Serve()
	p.shows("#rows", "got four")
	p.until("$('#connection').hidden")
	want := countTo(50) + "\none\ngot one\ntwo\ngot two\nthree\ngot three\nfour\ngot four"
	e2e.Equal(t, "the page", p.eval("$('#rows').textContent.trim()"), want)

	// Keys that have waited long need the person's word.
	u.OK("stop")
	p.submit("five")
	p.eval("(Date.now = ((now) => () => now() + 60000)(Date.now), '')")
	p.shows("#trouble", "may not have arrived")
	p.shoot("trouble")
	u.Serve()
	p.until("$('#connection').hidden")
	e2e.Equal(t, "stale keys were typed", strings.Contains(u.OK("tail", id), "five"), false)
	p.tap("#retry")
	p.shows("#rows", "got five")

	u.OK("urls", id, "--rotate")
	p.shows("#connection", "no longer works")
}

func TestPhoneShowsMarkupAsTextAndScrollsThroughHistory(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	u := e2e.NewUser(t)
	base := u.Serve()
	u.Write("show.sh", `seq 1000; echo "$1"; printf '\033]0;%s\007\033]8;;javascript:alert(1)\007bait\033]8;;\007\n' "$1"
		printf '\n%0300d\nend\n' 0; read next; seq 1001 1200; read next
		printf '\033[?1049h\033[H\033[44m top left\033[K\033[m\033[32;109Hbottom right\033[H'; read stay`)
	id := u.Start("--name", markup, "--", "sh", "show.sh", markup)
	u.OK("reply", id, u.OK("message", id, markup), markup)
	p := openPhone(u, base+"/view/"+u.Status(id).Token)
	p.tap(messageTab)
	p.shows(".bubble.mine", markup)
	p.shows(".bubble.theirs", markup)
	p.tap("#tabs [data-tab=watch]")
	for _, part := range []string{"#rows", "#name", "#detail", "#title"} {
		p.shows(part, markup)
	}
	p.shows("#rows", "end\n")
	e2e.Equal(t, "elements made from output", p.eval("$$('img, a:not(#back)').length"), "0")

	e2e.Equal(t, "all history came at once", p.eval("$('#rows').textContent.startsWith('1\\n')"), "false")
	p.until("($('#scroller').scrollTop = 0, $('#rows').textContent.startsWith('1\\n'))")
	copied := p.eval("(getSelection().selectAllChildren($('#rows')), getSelection())")
	e2e.Contains(t, "a copy of the history", copied, countTo(1000)+"\n"+markup+"\nbait\n\n"+strings.Repeat("0", 300)+"\nend\n")
	p.eval("getSelection().removeAllRanges()")
	p.until("($('#scroller').scrollTop = 0, inView($('.row')))")
	u.Turn(id, "")
	e2e.Equal(t, "the reader keeps the place", p.eval("inView($('.row')) && $('.row').textContent"), "1\n")
	p.tap("#newest")
	p.shows("#rows", "1200\n")
	p.until("inView($('.cursor')) && $('#newest').hidden")

	u.Turn(id, "")
	const cornerInView = "$$('.row').at(-1).textContent.includes('bottom right') && $$('.row').at(-1).getBoundingClientRect().right <= innerWidth"
	p.tap("#zoom")
	p.until(cornerInView)
	p.tap("#zoom")
	p.until("$('#scroller').scrollWidth > 2 * innerWidth && getComputedStyle($('#rows')).fontSize == '13px'")
	p.tap("#open-display")
	p.shoot("display")
	p.eval("$('#size').focus()")
	p.do(chromedp.KeyEvent(kb.ArrowRight))
	p.until("getComputedStyle($('#rows')).fontSize == '14px'")

	p.do(chromedp.Navigate(base + "/view/" + watchToken(u, id)))
	p.shows("#watch-only", "Watch only")
	e2e.Equal(t, "controls on a watch-only page", p.eval("$$('#kill, #tabs, #line, #note').filter(inView).length"), "0")
	u.OK("ask", id, markup)
	for _, page := range []struct{ path, selector string }{{"/sessions", ".entry > code"}, {"/kill/" + u.Status(id).Token, "h1"}} {
		p.do(chromedp.Navigate(base + page.path))
		p.shows(page.selector, markup)
		e2e.Equal(t, "elements made from text at "+page.path, p.eval("$$('img[src=x]').length"), "0")
	}
	p.tap("form button")
	e2e.Equal(t, "after the kill page's button", u.AwaitExit(id).Reason, "killed")

	ended := u.AwaitExit(u.Script("seq 1000"))
	p.do(chromedp.Navigate(base + "/view/" + ended.Token))
	p.until("($('#scroller').scrollTop = 0, $('#rows').textContent.startsWith('1\\n'))")
}

// countTo is what seq prints, less the last newline.
func countTo(last int) string {
	numbers := make([]string, last)
	for i := range numbers {
		numbers[i] = fmt.Sprint(i + 1)
	}
	return strings.Join(numbers, "\n")
}
