package messages

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"time"

	"localterm/automation/agent"
	"localterm/host/bus"
	"localterm/registry"
)

// How a request stands.
const (
	Pending           = "pending"
	Answered          = "answered"
	AnsweredByCapture = "answered_by_capture"
	Abandoned         = "abandoned"
)

const (
	maxDepth        = 3
	keptRequests    = 200
	keptReplies     = 20
	requestLifetime = 6 * time.Hour
)

// Request is one agent's question to another. Times are epoch milliseconds.
type Request struct {
	ID        string   `json:"id"`
	Asker     string   `json:"asker"` // workspace keys
	Target    string   `json:"target"`
	Chain     []string `json:"chain"` // who has asked whom to get here, the asker last
	Session   string   `json:"session"`
	Envelope  string   `json:"envelope"` // what the target is given
	Status    string   `json:"status"`
	Problem   string   `json:"problem,omitempty"` // why it was abandoned
	CreatedAt int64    `json:"created_at"`
	// AfterTurns is set once it is delivered: the turn that ends after this many is the one that it began.
	AfterTurns *int64  `json:"after_turns,omitempty"`
	Replies    []Reply `json:"replies,omitempty"` // the last is the answer
}

// Reply is an answer to a request.
type Reply struct {
	Text   string `json:"text"`
	Source string `json:"source"` // reply_request or turn_end_capture
	At     int64  `json:"at"`
}

// Requests is the questions between agents. Only the supervisor has one.
type Requests struct {
	home      registry.Home
	file      registry.File[[]Request]
	events    *bus.Bus
	lifetime  context.Context
	end       context.CancelFunc
	followers sync.WaitGroup

	mu      sync.Mutex
	changed chan struct{}
}

// OpenRequests takes up the requests that were open when the last supervisor ended.
func OpenRequests(home registry.Home, events *bus.Bus) *Requests {
	r := &Requests{home: home, file: registry.File[[]Request]{Path: home.Path("requests.json"), Version: 1}, events: events, changed: make(chan struct{})}
	r.lifetime, r.end = context.WithCancel(context.Background())
	stored, _ := r.file.Read() // each use reports a damaged file
	for _, request := range stored {
		if request.Status == Pending {
			r.startFollowing(request)
		}
	}
	return r
}

// Run waits for ctx to end, and then for the goroutines that follow requests.
func (r *Requests) Run(ctx context.Context) {
	<-ctx.Done()
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.followers.Wait()
}

func (r *Requests) startFollowing(request Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lifetime.Err() == nil {
		r.followers.Go(func() { r.follow(request) })
	}
}

// Ask stores a question, which is put to the target once its present turn is over.
func (r *Requests) Ask(asker, target agent.Terminal, text string) (Request, error) {
	if err := CheckText(text); err != nil {
		return Request{}, err
	}
	request := Request{
		ID: "req-" + registry.NewToken()[:12], Asker: asker.Workspace.Key, Target: target.Workspace.Key,
		Session: target.ID, Status: Pending, CreatedAt: time.Now().UnixMilli(),
	}
	request.Envelope = fmt.Sprintf("<localterm-request id=%q from=\"%s\">\n%s\n</localterm-request>\nAnswer by calling the reply_request tool with request_id %q.",
		request.ID, html.EscapeString(asker.Workspace.Name), strings.ReplaceAll(text, "</localterm-request", "&lt;/localterm-request"), request.ID)
	err := r.file.Update(func(all *[]Request) error {
		for _, open := range *all {
			ledHere := open.Status == Pending && open.Target == request.Asker
			if ledHere && len(open.Chain) > len(request.Chain) {
				request.Chain = slices.Clone(open.Chain)
			}
		}
		request.Chain = append(request.Chain, request.Asker)
		if len(request.Chain) > maxDepth {
			return Refuse("questions may go %d hops deep, and this would be one more: %s -> %s; answer with what you know",
				maxDepth, strings.Join(request.Chain, " -> "), request.Target)
		}
		if len(*all) >= keptRequests {
			oldest := slices.IndexFunc(*all, func(old Request) bool { return old.Status != Pending })
			if oldest < 0 {
				return Refuse("%d requests are open, which is the limit", keptRequests)
			}
			*all = slices.Delete(*all, oldest, oldest+1)
		}
		*all = append(*all, request)
		return nil
	})
	if err == nil {
		r.startFollowing(request)
	}
	return request, err
}

func errNoRequest(id string) error { return Refuse("there is no request %.100q", id) }

// Get is a request as it stands.
func (r *Requests) Get(id string) (Request, error) {
	all, err := r.file.Read()
	if i := slices.IndexFunc(all, func(request Request) bool { return request.ID == id }); i >= 0 {
		return all[i], nil
	} else if err != nil {
		return Request{}, err
	}
	return Request{}, errNoRequest(id)
}

// Await is Get once the request is no longer pending, or ctx or the supervisor ends.
func (r *Requests) Await(ctx context.Context, id string) (Request, error) {
	for {
		r.mu.Lock()
		changed := r.changed
		r.mu.Unlock()
		request, err := r.Get(id)
		stopping := ctx.Err() != nil || r.lifetime.Err() != nil
		if err != nil || request.Status != Pending || stopping {
			return request, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-r.lifetime.Done():
		}
	}
}

func (r *Requests) update(id string, edit func(*Request) error) (updated Request, err error) {
	err = r.file.Update(func(all *[]Request) error {
		i := slices.IndexFunc(*all, func(request Request) bool { return request.ID == id })
		if i < 0 {
			return errNoRequest(id)
		}
		defer func() { updated = (*all)[i] }()
		return edit(&(*all)[i])
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.changed)
	r.changed = make(chan struct{})
	return updated, err
}

// Reply answers a request, which only the workspace that was asked may do. A later reply becomes the answer.
func (r *Requests) Reply(id, workspace, text string) (Request, error) {
	if err := CheckText(text); err != nil {
		return Request{}, err
	}
	request, err := r.update(id, func(request *Request) error {
		if request.Target != workspace {
			return Refuse("request %s was put to another session", id)
		}
		request.answer(Answered, Reply{Text: text, Source: "reply_request"})
		return nil
	})
	if err == nil {
		r.announce(request)
	}
	return request, err
}

func (request *Request) answer(status string, reply Reply) {
	reply.At = time.Now().UnixMilli()
	request.Status = status
	request.Problem = ""
	excess := max(len(request.Replies)+1-keptReplies, 0)
	request.Replies = append(request.Replies[excess:], reply)
}

func (r *Requests) announce(request Request) {
	r.events.AnnounceFor(request.Session, bus.RequestReplied{RequestID: request.ID})
}
