package main_test

import (
	"bufio"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"localterm/registry/testkit"
)

type feedEvent struct {
	ID, Type, SessionID, Cwd, Title, Text, Reason, Change string
	ExitCode                                              *int
}

// An eventFeed reads /api/events.
type eventFeed struct {
	*user
	lines  *bufio.Scanner
	lastID string
}

// followEvents returns once the supervisor has answered, so no later event is missed.
func (u *user) followEvents(lastID string) *eventFeed {
	u.Helper()
	request, err := http.NewRequest("GET", u.base()+"/api/events", nil)
	u.must(err)
	request.Header.Set("Last-Event-ID", lastID)
	reply, err := (&http.Client{Timeout: 2 * testkit.WaitOptions}).Do(request) //nolint:bodyclose // after the test
	u.must(err)
	u.Cleanup(func() { reply.Body.Close() })
	equal(u, "content type", reply.Header.Get("Content-Type"), "text/event-stream")
	feed := &eventFeed{u, bufio.NewScanner(reply.Body), lastID}
	feed.message()
	return feed
}

// message reads up to an empty line.
func (f *eventFeed) message() (event feedEvent) {
	f.Helper()
	for f.lines.Scan() {
		switch field, value, _ := strings.Cut(f.lines.Text(), ": "); field {
		case "":
			return event
		case "id":
			f.lastID = value
		case "data":
			event = decode[feedEvent](f.user, value)
			event.ID = f.lastID
		}
	}
	f.Fatalf("the events have ended: %v", f.lines.Err())
	return event
}

// await skips to the next event of a type.
func (f *eventFeed) await(kind string) feedEvent {
	f.Helper()
	for {
		if event := f.message(); event.Type == kind {
			return event
		}
	}
}

func TestEventsTellOfASessionsLife(t *testing.T) {
	u := newUser(t, "LOCALTERM_SHELL="+testkit.Need(t, "bash"))
	earlier := u.start("cat")
	u.serve()
	feed := u.followEvents("")
	start := feed.lastID
	u.postExec("/api", "true")
	s, path := u.postSession(`{}`)
	equal(t, "created", feed.await("created").SessionID, s.ID)
	u.api(200, "POST", path+"/input", `{"data":"printf '\\033]2;<i>\\007\\033]9;done\\007'; cd /usr; (exit 3)\n"}`)
	for feed.await("title").Title != "<i>" {
		continue
	}
	notice := feed.await("notification")
	equal(t, "notification", notice.Text, "done")
	equal(t, "command's end", exitCode(feed.await("command_end").ExitCode), 3)
	u.ok("message", earlier, "hello")
	equal(t, "inbox of an earlier session", feed.await("inbox").SessionID, earlier)
	u.api(200, "DELETE", path, "")
	equal(t, "exited", feed.await("exited").Reason, "killed")

	equal(t, "from the start", u.followEvents(start).await("created").SessionID, s.ID)
	equal(t, "from the middle", u.followEvents(notice.ID).await("cwd").Cwd, "/usr")
	equal(t, "a wrong id", u.followEvents("nonsense").message().Type, "reset")
	u.ok("restart")
	feed = u.followEvents(notice.ID)
	equal(t, "an id from before a restart", feed.message().Type, "reset")
	u.ok("kill", earlier)
	equal(t, "after the reset", u.followEvents(feed.lastID).await("exited").SessionID, earlier)
}

func TestEventsOfShortLostAndRevivedSessions(t *testing.T) {
	u := newUser(t)
	u.serve()
	feed := u.followEvents("")
	const count = 10
	runs := u.atOnce(count, func(int) []string { return []string{"run", "--", "sh", "-c", `printf '\033]9;hi\007'; exit 4`} })
	lives := map[string]string{}
	for ended := 0; ended < count; {
		switch event := feed.message(); event.Type {
		case "exited":
			ended++
			equal(t, "exit code", exitCode(event.ExitCode), 4)
			fallthrough
		case "created", "notification":
			lives[event.SessionID] += event.Type + " "
		}
	}
	for _, run := range runs {
		equal(t, "events", lives[strings.TrimSpace(run.stdout)], "created notification exited ")
	}

	id := u.start("cat")
	for range 2 {
		equal(t, "created", feed.await("created").SessionID, id)
		u.must(syscall.Kill(u.status(id).PID, syscall.SIGKILL))
		lost := feed.await("exited")
		equal(t, "lost", lost.SessionID+" "+lost.Reason, id+" lost")
		u.ok("revive", id)
	}
	u.ok("kill", id)
	equal(t, "the revived session's end", feed.await("exited").Reason, "killed")
}
