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
	return []benchCase{{"desktop", "a new tab of the desktop page in Chromium: its first prompt, and what it loads", measureDesktop}}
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

	var times []float64
	var size float64
	for i := range tabs + 1 {
		tab, closeTab := chromedp.NewContext(browser)
		err := chromedp.Do(tab, chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
			return t.Call(ctx, "Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": promptWatcher}, nil)
		}), chromedp.Navigate(base))
		ms, waitErr := l.awaitNumber(tab, promptTime)
		if times, err = append(times, ms), cmp.Or(err, waitErr); i == tabs && err == nil {
			_, err = l.awaitNumber(tab, chooseWebGL)
			size, waitErr = l.awaitNumber(tab, loadedBytes)
		}
		if closeTab(); cmp.Or(err, waitErr) != nil {
			return nil, cmp.Or(err, waitErr)
		}
	}
	slices.Sort(times[1:])
	return []result{
		{work: "first prompt in a new tab", unit: "ms", ours: times[1+tabs/2], target: atMost(300)},
		{work: "first prompt, empty cache (one run)", unit: "ms", ours: times[0], target: atMost(300)},
		{work: "the desktop page before fonts", unit: "KB", ours: size / 1e3, target: atMost(400)},
	}, nil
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
