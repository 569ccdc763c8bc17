package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	"localterm/registry/testkit"
	"localterm/viewer/socket"
)

type FeedEvent struct {
	ID, Type, SessionID, Cwd, Title, Text, Reason, Change string
	ExitCode                                              *int
}

// An eventFeed reads /api/events.
type EventFeed struct {
	*User
	Lines  *bufio.Scanner
	LastID string
}

// FollowEvents returns once the supervisor has answered, so no later event is missed.
func (u *User) FollowEvents(lastID string) *EventFeed {
	u.Helper()
	request, err := http.NewRequest("GET", u.Base()+"/api/events", nil)
	u.Must(err)
	request.Header.Set("Last-Event-ID", lastID)
	reply, err := (&http.Client{Timeout: 2 * testkit.Timeout}).Do(request) //nolint:bodyclose // after the test
	u.Must(err)
	u.Cleanup(func() { reply.Body.Close() })
	Equal(u, "content type", reply.Header.Get("Content-Type"), "text/event-stream")
	feed := &EventFeed{u, bufio.NewScanner(reply.Body), lastID}
	feed.Message()
	return feed
}

// Message reads up to an empty line.
func (f *EventFeed) Message() (event FeedEvent) {
	f.Helper()
	for f.Lines.Scan() {
		switch field, value, _ := strings.Cut(f.Lines.Text(), ": "); field {
		case "":
			return event
		case "id":
			f.LastID = value
		case "data":
			event = Decode[FeedEvent](f.User, value)
			event.ID = f.LastID
		}
	}
	f.Fatalf("the events have ended: %v", f.Lines.Err())
	return event
}

// Await skips to the next event of a type.
func (f *EventFeed) Await(kind string) FeedEvent {
	f.Helper()
	for {
		if event := f.Message(); event.Type == kind {
			return event
		}
	}
}

type ApiExec struct {
	ExitCode            *int
	Output              string
	TimedOut, Truncated bool
}

// PostExec runs a command in the session at path, or in a new shell if that is "/api".
func (u *User) PostExec(path, command string) ApiExec {
	u.Helper()
	quoted, _ := json.Marshal(command)
	return Decode[ApiExec](u, u.API(200, "POST", path+"/exec", `{"command":`+string(quoted)+`}`))
}

// A ptyLink is a websocket to a terminal.
type PtyLink struct {
	*User
	Ctx          context.Context
	Conn         *socket.Conn
	Text, Binary []byte // what has come in each kind of frame
}

func (u *User) ConnectPTY(id string) *PtyLink {
	u.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*testkit.Timeout)
	u.Cleanup(cancel)
	conn, _, err := socket.Dial(ctx, u.Base()+"/pty/"+id+"/connect", nil)
	u.Must(err)
	u.Cleanup(conn.Drop)
	return &PtyLink{User: u, Ctx: ctx, Conn: conn}
}

func (l *PtyLink) Press(keys string) { l.Must(l.Conn.WriteText(l.Ctx, []byte(keys))) }

// Await reads until the text frames have brought want.
func (l *PtyLink) Await(want string) {
	l.Helper()
	for from := 0; !strings.Contains(string(l.Text[from:]), want); {
		from = max(len(l.Text)-len(want), 0)
		frame, isText, err := l.Conn.Read(l.Ctx)
		switch {
		case err != nil:
			l.Fatalf("%v while waiting for %q after %q", err, want, l.Text[max(len(l.Text)-1000, 0):])
		case !isText:
			l.Binary = append(l.Binary, frame...)
		case utf8.Valid(frame):
			l.Text = append(l.Text, frame...)
		default:
			l.Fatalf("a text frame is not UTF-8: %.200q", frame)
		}
	}
}
