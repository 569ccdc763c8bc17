package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"localterm/viewer/desktop"
)

func desktopCases() []benchCase {
	return []benchCase{{"desktop", "a new tab of the desktop page in Chromium: its first prompt beside ttyd's, and what it loads", measureDesktop}}
}

// promptWatcher notes the frame in which the terminal first has text.
const promptWatcher = `new MutationObserver((_, observer) => {
	if (!document.querySelector(".xterm-rows")?.textContent.trim()) return;
	observer.disconnect();
	requestAnimationFrame(() => window.promptAt = performance.now());
}).observe(document, {childList: true, subtree: true})`

const (
	promptTime = `window.promptAt ?? 0`
	// With WebGL, which a machine without a graphics card would not fetch, the page has loaded all that it will.
	chooseWebGL = `(localStorage.preferences = '{"renderer":"webgl"}', dispatchEvent(new StorageEvent("storage", {key: "preferences"})), 1)`
	loadedBytes = `((all) => all.some((e) => e.name.includes("webgl")) ? all.reduce((sum, e) => sum + (e.name.endsWith(".woff2") ? 0 : e.encodedBodySize ?? 0), 0) : 0)(performance.getEntries())`
)

func measureDesktop(l *lab) ([]result, error) {
	const tabs = 9
	if !desktop.Built() {
		return nil, errors.New("the desktop page is not built (scripts/build needs npm for it)")
	}
	base, err := l.serve()
	if err != nil {
		return nil, err
	}
	allocator, quit := chromedp.NewExecAllocator(l.ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.UserDataDir(l.path("chromium")), chromedp.Env("HOME="+l.dir), chromedp.StartTimeout(caseTimeout),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer quit()
	browser, closeBrowser := chromedp.NewContext(allocator)
	defer closeBrowser()
	if err := chromedp.Do(browser, chromedp.Navigate(base+"/api/health")); err != nil {
		return nil, err
	}

	port, stop, err := l.startTtyd("--client-option", "rendererType=dom", "bash", "-l")
	if err != nil {
		return nil, err
	}
	defer stop()

	var ours, ttyd []float64
	var size float64
	for i := range tabs + 1 {
		own, ownErr := l.firstPrompt(browser, base, func(tab context.Context) (err error) {
			if i == tabs {
				size, err = l.pageBytes(tab)
			}
			return err
		})
		peer, peerErr := l.firstPrompt(browser, "http://127.0.0.1:"+port, func(context.Context) error { return nil })
		if err := cmp.Or(ownErr, peerErr); err != nil {
			return nil, err
		}
		ours, ttyd = append(ours, own), append(ttyd, peer)
	}
	cached := func(times []float64) float64 { return slices.Sorted(slices.Values(times[1:]))[tabs/2] }
	return []result{
		{work: "first prompt in a new tab", unit: "ms", ours: cached(ours), target: atMost(300)},
		{work: "first prompt in a new tab", unit: "ms", ours: cached(ours), peer: "ttyd", theirs: cached(ttyd), target: atMost(1)},
		{work: "first prompt, empty cache (one run)", unit: "ms", ours: ours[0], target: atMost(300)},
		{work: "the desktop page before fonts", unit: "KB", ours: size / 1e3, target: atMost(400)},
	}, nil
}

// firstPrompt times a page in a new tab, which it then hands to more.
func (l *lab) firstPrompt(browser context.Context, url string, more func(tab context.Context) error) (ms float64, err error) {
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	err = chromedp.Do(tab, chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		for _, domain := range []string{"CSS", "DOM", "Network", "Log"} { // a user's tab reports to no debugger
			if err := t.Call(ctx, domain+".disable", nil, nil); err != nil {
				return err
			}
		}
		return t.Call(ctx, "Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": promptWatcher}, nil)
	}), chromedp.Navigate(url))
	if err == nil {
		ms, err = l.awaitNumber(tab, promptTime)
	}
	if err == nil {
		err = more(tab)
	}
	return ms, err
}

func (l *lab) pageBytes(tab context.Context) (float64, error) {
	if _, err := l.awaitNumber(tab, chooseWebGL); err != nil {
		return 0, err
	}
	return l.awaitNumber(tab, loadedBytes)
}

// awaitNumber waits for a script to give something other than 0.
func (l *lab) awaitNumber(tab context.Context, script string) (float64, error) {
	for {
		value, err := chromedp.Run(tab, chromedp.Evaluate[float64](script))
		if err != nil || value != 0 {
			return value, err
		}
		if err := l.pause(100 * time.Millisecond); err != nil {
			return 0, err
		}
	}
}
