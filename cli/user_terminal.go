package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"localterm/host/wire"
)

const (
	saveTitle = "\x1b[22;0t"
	// A terminal that saves no titles takes the empty one for its default.
	restoreTitle = "\x1b]0;\a\x1b[23;0t"
)

func setTitle(title string) string { return "\x1b]0;" + oneLine(title) + "\a" }

// A userTerminal is the terminal of this process, in raw mode. Sessions and the switcher take turns on it.
type userTerminal struct {
	settings *term.State // as they were found
	signals  chan os.Signal
	input    chan []byte // closed when the terminal is
	// unread is input that one of them has left for the next.
	unread []byte
}

func takeTerminal() (*userTerminal, error) {
	t := &userTerminal{signals: make(chan os.Signal, 8), input: make(chan []byte)}
	signal.Notify(t.signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGPIPE)
	var err error
	t.settings, err = term.MakeRaw(unix.Stdin)
	if err != nil {
		signal.Stop(t.signals)
		return nil, fmt.Errorf("take over the terminal: %w", err)
	}
	t.write(saveTitle)
	go t.readInput()
	return t, nil
}

// release leaves the terminal as it was found. The process must exit soon, as its read cannot be stopped.
func (t *userTerminal) release() {
	t.write(restoreTitle)
	_ = term.Restore(unix.Stdin, t.settings) // the terminal may be gone
	signal.Stop(t.signals)
}

func (t *userTerminal) readInput() {
	defer close(t.input)
	buffer := make([]byte, 32<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return
		}
		t.input <- bytes.Clone(buffer[:n])
	}
}

func (t *userTerminal) takeUnread() []byte {
	unread := t.unread
	t.unread = nil
	return unread
}

// write ignores errors: a terminal that is gone closes its input, or sends a signal.
func (t *userTerminal) write(text string) { _, _ = os.Stdout.WriteString(text) }

// exitFor is how a signal ends the verb, or nil for a change of size.
func exitFor(received os.Signal) error {
	number, _ := received.(syscall.Signal)
	if number == syscall.SIGWINCH {
		return nil
	}
	return exitStatus(128 + int(number))
}

// terminalSize is zero where the terminal does not know its own.
func terminalSize() wire.Size {
	cols, rows, _ := term.GetSize(unix.Stdin)
	return wire.Size{Cols: min(cols, wire.MaxSize), Rows: min(rows, wire.MaxSize)}
}
