package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"localterm/registry/testkit"
)

// A notification is a request to a receiver, in either format.
type Notification struct {
	Event, Title, Text, URL, Topic, Message, Click string
	Session                                        string `json:"session_id"`
	Path, Authorization, Body                      string
}

type Receiver struct {
	*User
	URL string
	got chan Notification
}

func (u *User) Receive() *Receiver {
	r := &Receiver{User: u, got: make(chan Notification, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.URL.Path, "/refusing") {
			http.Error(w, "no entry", http.StatusForbidden)
			return
		}
		body, _ := io.ReadAll(request.Body)
		r.got <- Notification{Path: request.URL.Path, Authorization: request.Header.Get("Authorization"), Body: string(body)}
	}))
	u.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) Next() Notification {
	r.Helper()
	select {
	case n := <-r.got:
		r.Must(json.Unmarshal([]byte(n.Body), &n))
		return n
	case <-time.After(testkit.Timeout):
		r.Fatal("no notification came")
		return Notification{}
	}
}

// Expect checks the next one, so whatever should have sent none before it is checked too.
func (r *Receiver) Expect(id, event, text string) Notification {
	r.Helper()
	n := r.Next()
	Equal(r, "session and event of "+n.Body, n.Session+" "+n.Event, id+" "+event)
	Contains(r, "text", n.Text, text)
	return n
}
