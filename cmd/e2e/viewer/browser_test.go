package viewer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// A page is a tab of Chromium. Any exception or breach of the content policy fails its test.
type page struct {
	*e2e.User
	ctx context.Context
}

// A phone is a page on a small touch screen.
type phone struct{ *page }

const phoneWidth, phoneHeight = 390, 760

// openBrowser starts Chromium's headless shell: the same engine, without the browser's own pages and services, which take longer than most tests.
func openBrowser(u *e2e.User) *page {
	u.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Need(u, "chromium-headless-shell")), chromedp.DisableGPU, chromedp.UserDataDir(filepath.Join(u.Home, "chromium")),
		chromedp.Env("HOME="+u.Home), chromedp.StartTimeout(2*testkit.Timeout),
		chromedp.Flag("disable-features", "SpareRendererForSitePerProcess"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, quit := chromedp.NewExecAllocator(context.Background(), options...)
	u.Cleanup(quit)
	return openPage(u, allocator)
}

// openPage opens a tab in the browser that parent stands for.
func openPage(u *e2e.User, parent context.Context) *page {
	ctx, closeTab := chromedp.NewContext(parent)
	var listening sync.WaitGroup
	u.Cleanup(func() { closeTab(); listening.Wait() })
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err == nil && (message.IsException() || message.Source == "security") {
				u.Errorf("the page complains: %v", message)
			}
		}
	})
	return &page{u, ctx}
}

func openPhone(u *e2e.User, url string) *phone {
	u.Helper()
	p := &phone{openBrowser(u)}
	p.resize(phoneHeight)
	p.call("Emulation.setTouchEmulationEnabled", e2e.Object{"enabled": true})
	p.prefer("dark")
	p.do(chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, 2*testkit.Timeout)
	defer cancel()
	p.Must(chromedp.Do(ctx, steps...))
}

// call runs a command of the DevTools protocol.
func (p *page) call(method string, params e2e.Object) {
	p.Helper()
	p.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error { return t.Call(ctx, method, params, nil) }))
}

func (p *phone) resize(height int) {
	p.Helper()
	density := 1
	if screenshotFolder() != "" {
		density = 2
	}
	p.call("Emulation.setDeviceMetricsOverride", e2e.Object{"width": phoneWidth, "height": height, "deviceScaleFactor": density, "mobile": true})
}

func (p *page) prefer(scheme string) {
	p.Helper()
	features := []e2e.Object{{"name": "prefers-color-scheme", "value": scheme}, {"name": "prefers-reduced-motion", "value": "reduce"}}
	p.call("Emulation.setEmulatedMedia", e2e.Object{"features": features})
}

// eval gives a script's value as text. The script has $ and $$ for selectors, and inView for what can be seen whole.
func (p *page) eval(script string) string {
	p.Helper()
	value, err := p.tryEval(script)
	p.Must(err)
	return value
}

// holds says whether a script is true. It is not while the page is being replaced, as after a redirect.
func (p *page) holds(script string) bool {
	p.Helper()
	value, err := p.tryEval(script)
	if err != nil && strings.Contains(err.Error(), "(-32000)") {
		return false
	}
	p.Must(err)
	return value == "true"
}

func (p *page) tryEval(script string) (string, error) {
	const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
		const inView = (e) => {
			const box = e?.getBoundingClientRect();
			return !!box && box.width > 0 && box.right <= innerWidth && box.bottom <= innerHeight &&
				e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
		};`
	return chromedp.Run(p.ctx, chromedp.Evaluate[string]("{"+helpers+"String("+script+")}"))
}

// until waits for a script to be true.
func (p *page) until(script string) {
	p.Helper()
	for deadline := time.Now().Add(testkit.Timeout); !p.holds(script); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("waited in vain for %s on this page:\n%s", script, p.eval("document.body.innerText.slice(-2000)"))
		}
	}
}

func quoted(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}

// shows waits until a visible element has this text.
func (p *page) shows(selector, text string) {
	p.Helper()
	p.until(fmt.Sprintf("$$(%s).some((e) => e.checkVisibility({visibilityProperty: true}) && e.textContent.includes(%s))", quoted(selector), quoted(text)))
}

type rectangle struct{ X, Y, Width, Height float64 }

// boxOf is where the element that a script gives stands on the page.
func (p *page) boxOf(element string) rectangle {
	p.Helper()
	return e2e.Decode[rectangle](p.User, p.eval("JSON.stringify("+element+".getBoundingClientRect())"))
}

// touch puts a finger on an element, once that can be seen.
func (p *phone) touch(selector string) (lift func()) {
	p.Helper()
	p.until("inView($(" + quoted(selector) + "))")
	box := p.boxOf("$(" + quoted(selector) + ")")
	p.call("Input.dispatchTouchEvent", e2e.Object{"type": "touchStart", "touchPoints": []e2e.Object{{"x": box.X + box.Width/2, "y": box.Y + box.Height/2}}})
	return func() {
		p.call("Input.dispatchTouchEvent", e2e.Object{"type": "touchEnd", "touchPoints": []e2e.Object{}})
	}
}

// tap clicks, since a loaded machine would stretch a touch into a long press.
func (p *page) tap(selectors ...string) {
	p.Helper()
	for _, selector := range selectors {
		p.until("inView($(" + quoted(selector) + "))")
		var err error
		testkit.Eventually(p, "a click on "+selector, func() bool {
			ctx, cancel := context.WithTimeout(p.ctx, 2*testkit.Timeout)
			defer cancel()
			err = chromedp.Do(ctx, chromedp.Click(chromedp.CSS(selector)))
			// A live list may replace the element between finding it and clicking it.
			return err == nil || !strings.Contains(strings.ToLower(err.Error()), "node")
		})
		p.Must(err)
	}
}

// enter puts text in the focused field, as an on-screen keyboard does. It also ends a composition.
func (p *page) enter(text string) {
	p.Helper()
	p.call("Input.insertText", e2e.Object{"text": text})
}

// press takes a letter, a digit, Enter, Backspace or Escape. As on a real keyboard, and unlike with
// chromedp.KeyEvent, a page that handles the key going down gets no text from it.
func (p *page) press(key string, modifiers int) {
	p.Helper()
	event := e2e.Object{"type": "keyDown", "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": int(strings.ToUpper(key)[0])}
	switch key {
	case "Enter":
		event["windowsVirtualKeyCode"], event["text"] = 13, "\r"
	case "Backspace":
		event["windowsVirtualKeyCode"] = 8
	case "Escape":
		event["windowsVirtualKeyCode"] = 27
	}
	p.call("Input.dispatchKeyEvent", event)
	event["type"] = "keyUp"
	p.call("Input.dispatchKeyEvent", event)
}

// compose shows each step in turn as an input method's unfinished text.
func (p *phone) compose(steps ...string) {
	p.Helper()
	for _, text := range steps {
		end := len([]rune(text))
		p.call("Input.imeSetComposition", e2e.Object{"text": text, "selectionStart": end, "selectionEnd": end})
	}
}

// submit types a line in the Type tab.
func (p *phone) submit(line string) {
	p.Helper()
	p.tap("#line")
	p.enter(line)
	p.tap("#send-line")
}

func screenshotFolder() string { return os.Getenv("LOCALTERM_SCREENSHOTS") }

// shoot saves the page in both themes, if $LOCALTERM_SCREENSHOTS names a folder.
func (p *page) shoot(name string) {
	folder := screenshotFolder()
	if folder == "" {
		return
	}
	for scheme := range strings.FieldsSeq("light dark") {
		p.prefer(scheme)
		p.until("(document.documentElement.dataset.theme ?? '" + scheme + "') == '" + scheme + "'")
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.Must(err)
		p.Must(os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), picture, 0o644))
	}
}
