package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"localterm/automation/agent/messages"
	"localterm/registry"
	"localterm/registry/inbox"
)

func tenfoldCases() []benchCase {
	return []benchCase{{"tenfold", "history, inbox, automations with their runs, notes and viewers at ten times their usual size", measureTenfold}}
}

// A stock is one kind of thing. grow brings its number from one count to another, and returns the work that depends on it.
type stock struct {
	work  string
	usual int
	grow  func(from, to int) (work func(int) error, err error)
}

func measureTenfold(l *lab) ([]result, error) {
	base, err := l.serve()
	view, viewErr := l.startViewed(base, "work", "sh")
	all, listErr := l.sessions()
	if err := cmp.Or(err, viewErr, listErr); err != nil {
		return nil, err
	}
	home := registry.Home(l.path("state"))
	var figures [2][]result
	for _, stock := range []stock{
		{"tail of 100,000 lines", 10_000, l.growHistory},
		{"reading 1,000 messages", 100, func(from, to int) (func(int) error, error) {
			err := inParallel(from, to, func(int) error {
				_, err := inbox.Box(home.Dir(all[0].ID)).Add(strings.Repeat("word ", 40), "web")
				return err
			})
			return func(int) error {
				return expect("word")(l.request(http.MethodGet, base+"/api/sessions/work/inbox?all=true", ""))
			}, err
		}},
		{"a note among 5,000", 500, func(from, to int) (func(int) error, error) {
			post := func(i int) error {
				_, _, err := messages.Notes{Home: home}.Post(messages.Note{Author: "a", Scope: fmt.Sprint("scope", i/50), Text: strings.Repeat("word ", 40)})
				return err
			}
			return post, inParallel(from, to, post)
		}},
		{"a turn with 100 phones", 10, func(from, to int) (func(int) error, error) {
			err := inParallel(from, to, func(int) error { _, err := l.view(view, lastLine); return err }) // they leave with the supervisor
			return func(int) error { return expect("42")(l.localterm("turn", "work", "echo $((6*7))")) }, err
		}},
		{"listing 100 automations, 500 runs", 10, func(from, to int) (func(int) error, error) {
			return func(int) error { return expect(`"completed"`)(l.request(http.MethodGet, base+"/api/automations", "")) },
				inParallel(from, to, func(int) error { return l.automationWithRuns(base, 5) })
		}},
	} {
		for step, sizes := range [][2]int{{0, stock.usual}, {stock.usual, 10 * stock.usual}} {
			work, err := stock.grow(sizes[0], sizes[1])
			if err := cmp.Or(err, l.pause(time.Second)); err != nil {
				return nil, err
			}
			medians, err := race(15, timed(work))
			if err != nil {
				return nil, err
			}
			figures[step] = append(figures[step], result{work: stock.work, unit: "ms", ours: milliseconds(medians[0])})
		}
	}
	return growth(figures[0], figures[1], "a tenth"), nil
}

func (l *lab) growHistory(from, to int) (func(int) error, error) {
	_, err := l.localterm("turn", "work", fmt.Sprint("seq ", from+1, " ", to))
	return func(int) error { return expect("\n10\n")(l.localterm("tail", "work", "--lines", fmt.Sprint(to))) }, err
}

func (l *lab) automationWithRuns(base string, runs int) error {
	body := fmt.Sprintf(`{"name":"bench","cwd":%q,"closeOnFinish":true,"trigger":{"kind":"webhook"},"runner":{"kind":"shell","command":"echo done"}}`, l.dir)
	reply, err := l.request(http.MethodPost, base+"/api/automations", body)
	_, id, _ := strings.Cut(reply, `"id":"`)
	id, _, _ = strings.Cut(id, `"`)
	for run := 1; run <= runs && err == nil; run++ {
		err = expect("runId")(l.request(http.MethodPost, base+"/api/automations/"+id+"/run", ""))
		for shown := ""; err == nil && strings.Count(shown, `"status":"completed"`) <= run; { // lastRun repeats one
			if err = l.pause(20 * time.Millisecond); err == nil {
				shown, err = l.request(http.MethodGet, base+"/api/automations/"+id, "")
			}
		}
	}
	return err
}
