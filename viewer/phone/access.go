package phone

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"sync"
	"sync/atomic"
	"time"

	"localterm/host/client"
	"localterm/registry"
	"localterm/viewer/mask"
)

// A role is what a token allows. Each includes those before it.
type role int

const (
	noAccess role = iota
	watcher
	controller
)

// An access is one token's use of one session, through one listener.
type access struct {
	session client.Session
	meta    registry.Meta // as it was on entry
	role    role
	token   string
	admit   func(registry.Meta) bool
}

// roleIn is what the access may do in a session with this record.
func (a access) roleIn(meta registry.Meta) role {
	is := func(token string) bool {
		return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(a.token)) == 1
	}
	switch {
	case !a.admit(meta):
		return noAccess
	case is(meta.Token):
		return controller
	case is(meta.WatchToken):
		return watcher
	}
	return noAccess
}

// stillAllowed reads the stored record again, since the token or the share may have changed.
func (a access) stillAllowed() bool {
	meta, err := a.session.Dir.Meta()
	return err == nil && a.roleIn(meta) == a.role
}

func (s *Server) authorize(ctx context.Context, token string, admit func(registry.Meta) bool) (access, error) {
	id, err := s.tokens.find(ctx, token)
	if err != nil {
		return access{}, err
	}
	a := access{session: client.Session{Dir: s.home.Dir(id)}, token: token, admit: admit}
	a.meta, err = a.session.Dir.Meta()
	if err == nil {
		a.role = a.roleIn(a.meta)
	}
	if a.role == noAccess {
		return access{}, errNoSession
	}
	return a, nil
}

// minScanGap is the least pause between two scans.
const minScanGap = 100 * time.Millisecond

// A tokenIndex finds the session that a token may belong to. It goes by hashes, so a lookup's time tells nothing.
type tokenIndex struct {
	home   registry.Home
	others []func() []string // the home's tokens that are no session's
	latest atomic.Pointer[scan]

	scanning   sync.Mutex
	nextScanAt time.Time // under scanning
}

type scan struct {
	began time.Time
	ids   map[[sha256.Size]byte]string
	mask  func() *mask.Mask
}

// find makes an unknown token wait for a fresh scan: a new link works at once, and guesses cost a bounded amount of work.
func (x *tokenIndex) find(ctx context.Context, token string) (id string, err error) {
	hash := sha256.Sum256([]byte(token))
	if known := x.latest.Load(); known != nil && known.ids[hash] != "" {
		return known.ids[hash], nil
	}
	fresh, err := x.freshScan(ctx)
	if err != nil {
		return "", err
	}
	id = fresh.ids[hash]
	if id == "" {
		return "", errNoSession
	}
	return id, nil
}

// freshScan waits for a scan that begins after the call. All who wait share that scan, and there is a pause between scans.
func (x *tokenIndex) freshScan(ctx context.Context) (*scan, error) {
	calledAt := time.Now()
	x.scanning.Lock()
	defer x.scanning.Unlock()
	if known := x.latest.Load(); known == nil || !known.began.After(calledAt) {
		if err := x.rescan(ctx); err != nil {
			return nil, err
		}
	}
	return x.latest.Load(), nil
}

func (x *tokenIndex) rescan(ctx context.Context) error {
	if !pause(ctx, time.Until(x.nextScanAt)) {
		return ctx.Err()
	}
	fresh := &scan{began: time.Now(), ids: map[[sha256.Size]byte]string{}}
	metas, _, err := x.home.List()
	x.nextScanAt = time.Now().Add(max(minScanGap, 4*time.Since(fresh.began)))
	if err != nil {
		return err
	}
	var tokens []string
	for _, source := range x.others {
		tokens = append(tokens, source()...)
	}
	for _, meta := range metas {
		tokens = append(tokens, meta.Token, meta.WatchToken)
		fresh.ids[sha256.Sum256([]byte(meta.Token))] = meta.ID
		fresh.ids[sha256.Sum256([]byte(meta.WatchToken))] = meta.ID
	}
	fresh.mask = sync.OnceValue(func() *mask.Mask { return mask.New(tokens) })
	x.latest.Store(fresh)
	return nil
}
