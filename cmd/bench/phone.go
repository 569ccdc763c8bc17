package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"localterm/viewer/socket"
)

func phoneCases() []benchCase {
	return []benchCase{
		{"page", "the phone page with all that it loads, compressed", measurePage},
		{"yes", "what a `yes` flood costs a phone, and how soon its Ctrl-C shows the prompt", measureYes},
		{"viewers", "30 MB of coloured output with 50 phones watching, against none", measureViewers},
	}
}

// startViewed starts a session, and returns the address of its page.
func (l *lab) startViewed(base, name string, argv ...string) (string, error) {
	if err := l.startOurs(name, argv...); err != nil {
		return "", err
	}
	var status struct{ Token string }
	printed, err := l.localterm("urls", name, "--json")
	err = cmp.Or(err, json.Unmarshal([]byte(printed), &status))
	return base + "/view/" + status.Token, err
}

// download returns a body, and its size on the wire.
func (l *lab) download(url string) (body []byte, size int, err error) {
	request, err := http.NewRequestWithContext(l.ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Accept-Encoding", "gzip")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer reply.Body.Close()
	sent, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		return nil, 0, cmp.Or(err, fmt.Errorf("%s: %s", url, reply.Status))
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(sent))
	if err == nil {
		body, err = io.ReadAll(unpacked)
	}
	return body, len(sent), err
}

func measurePage(l *lab) ([]result, error) {
	base, serveErr := l.serve()
	view, err := l.startViewed(base, "page", "cat")
	if err := cmp.Or(serveErr, err); err != nil {
		return nil, err
	}
	reference := regexp.MustCompile(`(?:"/view/assets/|from "\./)([\w.]+)"`)
	total, seen := 0, map[string]bool{}
	for queue := []string{view}; len(queue) > 0; queue = queue[1:] {
		body, size, err := l.download(queue[0])
		if err != nil {
			return nil, err
		}
		total += size
		for _, match := range reference.FindAllSubmatch(body, -1) {
			if name := string(match[1]); !seen[name] {
				seen[name], queue = true, append(queue, base+"/view/assets/"+name)
			}
		}
	}
	return []result{{work: fmt.Sprintf("the phone page, %d files", len(seen)+1), unit: "KB", ours: float64(total) / 1e3, target: atMost(40)}}, nil
}

// A viewer reads a page's socket, as a phone does.
type viewer struct {
	received atomic.Int64
	sighted  chan struct{} // gets a value when a frame has the text that it looks for
	leave    func()
}

// view returns once the first frame has come.
func (l *lab) view(url, lookFor string) (*viewer, error) {
	conn, _, err := socket.Dial(l.ctx, url+"/socket", nil)
	if err == nil {
		_, _, err = conn.Read(l.ctx)
	}
	if err != nil {
		return nil, err
	}
	var reading sync.WaitGroup
	v := &viewer{sighted: make(chan struct{}, 1), leave: func() { conn.Drop(); reading.Wait() }}
	reading.Go(func() {
		for {
			data, _, err := conn.Read(l.ctx)
			if err != nil {
				return
			}
			v.received.Add(int64(len(data)))
			if bytes.Contains(data, []byte(lookFor)) && len(v.sighted) == 0 {
				v.sighted <- struct{}{}
			}
		}
	})
	return v, nil
}

func (v *viewer) await(ctx context.Context) error {
	select {
	case <-v.sighted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func measureYes(l *lab) ([]result, error) {
	const rounds, flooding = 5, 2 * time.Second
	base, err := l.serve()
	if err != nil {
		return nil, err
	}
	var rates, stops []float64
	for range rounds {
		received, stop, err := l.floodAndStop(base, flooding)
		if err != nil {
			return nil, err
		}
		rates, stops = append(rates, float64(received)/1e3/flooding.Seconds()), append(stops, milliseconds(stop))
	}
	return []result{
		{work: "a `yes` flood, to one phone", unit: "KB/s", ours: median(rates), target: atMost(100)},
		{work: "its Ctrl-C, until the page knows", unit: "ms", ours: median(stops), target: atMost(200)},
	}, nil
}

func (l *lab) floodAndStop(base string, flooding time.Duration) (received int64, stop time.Duration, err error) {
	url, err := l.startViewed(base, "yes", "sh", "-c", "trap : INT; yes; printf 'all %s' quiet; read stay")
	if err != nil {
		return 0, 0, err
	}
	phone, err := l.view(url, "all quiet")
	if err != nil {
		return 0, 0, err
	}
	defer phone.leave()
	if err := l.pause(flooding); err != nil {
		return 0, 0, err
	}
	received = phone.received.Load()
	stop, err = timed(func(int) error {
		if _, err := l.request(http.MethodPost, url+"/input", `{"key":"0123456789","press":"Ctrl-c"}`); err != nil {
			return err
		}
		return phone.await(l.ctx)
	})(0)
	return received, stop, cmp.Or(err, l.remove("yes"))
}

func measureViewers(l *lab) ([]result, error) {
	base, err := l.serve()
	if err := cmp.Or(err, writeBuildLog(l.path("build.log"), 30*megabyte)); err != nil {
		return nil, err
	}
	medians, err := race(7, l.floodViewed(base, 50), l.floodViewed(base, 0))
	if err != nil {
		return nil, err
	}
	return []result{{
		work: "30 MB of output, 50 phones watching", unit: "ms", ours: milliseconds(medians[0]),
		peer: "none", theirs: milliseconds(medians[1]), target: atMost(1.2),
	}}, nil
}

// floodViewed times the program, and then checks that every phone has seen its last line.
func (l *lab) floodViewed(base string, count int) trial {
	return func(round int) (time.Duration, error) {
		url, err := l.startViewed(base, "flood", "sh", "-c", floodOnEnter)
		if err != nil {
			return 0, err
		}
		phones := make([]*viewer, count)
		for i := range phones {
			phones[i], err = l.view(url, lastLine)
			if err != nil {
				return 0, err
			}
			defer phones[i].leave()
		}
		took, err := timed(func(int) error { return l.awaitFlood("flood") })(round)
		for _, phone := range phones {
			err = cmp.Or(err, phone.await(l.ctx))
		}
		return took, cmp.Or(err, l.remove("flood"))
	}
}
