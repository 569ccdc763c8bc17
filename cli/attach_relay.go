package cli

import (
	"bytes"
	"os"

	"localterm/host/client"
	"localterm/host/wire"
	"localterm/registry"
)

// A liveSession is a stream of a session on this machine or another.
type liveSession interface {
	Next() (client.Update, error)
	Type(keys []byte) error
	Resize(wire.Size) error
}

// A parting is how an attachment has ended.
type parting struct {
	ended   *registry.Meta // nil if the user has detached
	skipped bool           // the terminal has not got all output
}

// relay joins the terminal to the stream until the user detaches, a signal comes or the
// session ends. However it ends, the session's modes are taken off the terminal.
func (t *userTerminal) relay(stream liveSession, name string) (parting, error) {
	view := openMirror(os.Stdout, terminalSize(), name)
	defer view.close()
	done := make(chan struct{})
	defer close(done)

	detached := make(chan []byte, 1)
	typedAhead := t.takeUnread()
	go func() { detached <- t.forwardKeys(stream, typedAhead, done) }()
	updates := make(chan client.Update)
	broken := make(chan error, 1)
	go func() { broken <- readUpdates(stream, updates, done) }()
	for {
		select {
		case t.unread = <-detached:
			return parting{}, nil
		case err := <-broken:
			return parting{}, err
		case update := <-updates:
			if update.Ended != nil {
				return parting{ended: update.Ended, skipped: view.skipped}, nil
			}
			view.show(update)
		case received := <-t.signals:
			if err := exitFor(received); err != nil {
				return parting{}, err
			}
			size := terminalSize()
			view.resize(size)
			_ = stream.Resize(size) // a broken stream shows in Next
		}
	}
}

func readUpdates(stream liveSession, updates chan<- client.Update, done <-chan struct{}) error {
	for {
		update, err := stream.Next()
		if err != nil {
			return err
		}
		select {
		case updates <- update:
		case <-done:
			return nil
		}
	}
}

// forwardKeys types input and what follows it, until the user detaches or the terminal closes. It returns what was typed after Ctrl-].
func (t *userTerminal) forwardKeys(stream liveSession, input []byte, done <-chan struct{}) (rest []byte) {
	for open := true; open; {
		keys, rest, detach := cutAtDetach(input)
		if len(keys) > 0 {
			_ = stream.Type(keys) // a broken stream shows in Next
		}
		if detach {
			return rest
		}
		select {
		case input, open = <-t.input:
		case <-done:
			return nil
		}
	}
	return nil
}

// cutAtDetach finds the first Ctrl-], also as terminals send it once a program has asked for kitty's or xterm's key codes.
func cutAtDetach(input []byte) (keys, rest []byte, detach bool) {
	detachKeys := []string{"\x1d", "\x1b[93;5u", "\x1b[93;5:1u", "\x1b[93;69u", "\x1b[93;133u", "\x1b[27;5;93~"}
	keys = input
	for _, key := range detachKeys {
		if at := bytes.Index(keys, []byte(key)); at >= 0 {
			keys = input[:at]
			rest = input[at+len(key):]
			detach = true
		}
	}
	return keys, rest, detach
}
