package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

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

// terminalSize is zero where the terminal does not know its own.
func terminalSize() wire.Size {
	cols, rows, _ := term.GetSize(unix.Stdin)
	return wire.Size{Cols: min(cols, wire.MaxSize), Rows: min(rows, wire.MaxSize)}
}

// relay joins this terminal to the stream until the user detaches, a signal comes or the
// session ends. However it ends, the terminal is left as it was found.
func relay(stream liveSession) (ended *registry.Meta, err error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	defer signal.Stop(signals)
	settings, err := term.MakeRaw(unix.Stdin)
	if err != nil {
		return nil, fmt.Errorf("take over the terminal: %w", err)
	}
	defer term.Restore(unix.Stdin, settings) //nolint:errcheck // the terminal may be gone
	view := openMirror(os.Stdout, terminalSize())
	defer view.close()

	updates := make(chan client.Update)
	stopped := make(chan error, 2)
	go func() {
		forwardKeys(stream)
		stopped <- nil
	}()
	go func() {
		for {
			update, err := stream.Next()
			if err != nil {
				stopped <- err
				return
			}
			updates <- update
		}
	}()
	for {
		select {
		case err := <-stopped:
			return nil, err
		case update := <-updates:
			if update.Ended != nil {
				return update.Ended, nil
			}
			view.show(update)
		case received := <-signals:
			number, _ := received.(syscall.Signal)
			if number != syscall.SIGWINCH {
				return nil, exitStatus(128 + int(number))
			}
			size := terminalSize()
			view.resize(size)
			_ = stream.Resize(size) // a broken stream shows in Next
		}
	}
}

// forwardKeys returns when the user detaches or the terminal closes.
func forwardKeys(stream liveSession) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		keys, detach := cutAtDetach(buffer[:n])
		if len(keys) > 0 {
			_ = stream.Type(keys) // a broken stream shows in Next
		}
		if detach || err != nil {
			return
		}
	}
}

// cutAtDetach finds Ctrl-], also as terminals send it once a program has asked for kitty's or xterm's key codes.
func cutAtDetach(input []byte) (keys []byte, detach bool) {
	detachKeys := []string{"\x1d", "\x1b[93;5u", "\x1b[93;5:1u", "\x1b[93;69u", "\x1b[93;133u", "\x1b[27;5;93~"}
	for _, key := range detachKeys {
		if before, _, found := bytes.Cut(input, []byte(key)); found {
			input = before
			detach = true
		}
	}
	return input, detach
}
