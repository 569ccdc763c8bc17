package session

import (
	"slices"

	"localterm/host/vt"
	"localterm/host/wire"
)

// A Watcher is told of output while it is rendered, with the screen as it stands at that very byte.
// All its functions are optional.
type Watcher struct {
	// Output gets the bytes as the program wrote them, before they are rendered.
	Output func(piece []byte)
	// Row gets each row that leaves the screen.
	Row vt.RowFunc
	// LineFeed is called before each line feed, until it returns false.
	LineFeed func() (more bool)
	// Look is called when the screen may have changed, and before text on it is overwritten.
	Look func()
	// OSC gets each operating system command.
	OSC func(code int, payload []byte)
	// PasteMode is called when bracketed paste is switched. A line editor turns it off when it hands its line over.
	PasteMode func(on bool)
	// Phase is called at a shell's marks.
	Phase func(Phase)
	// CommandEnd gets the code that a shell reports for a command, or nil if it reports none.
	CommandEnd func(code *int)
	// Agent is called when a coding agent's state has changed.
	Agent func(wire.Agent)
	// Exit gets the program's exit code.
	Exit func(code int)
}

// Watch adds a watcher, and returns what removes it. A watcher may call either.
func (m *Model) Watch(w *Watcher) (stop func()) {
	m.setWatchers(append(slices.Clone(m.watchers), w))
	return func() {
		m.setWatchers(slices.DeleteFunc(slices.Clone(m.watchers), func(other *Watcher) bool { return other == w }))
	}
}

func (m *Model) setWatchers(watchers []*Watcher) {
	m.watchers = watchers
	m.Screen.OnRetire = nil // rendering rows as text is not free
	if slices.ContainsFunc(watchers, func(w *Watcher) bool { return w.Row != nil }) {
		m.Screen.OnRetire = m.retireRow
	}
	m.Screen.OnLineFeed = m.handleLineFeed
}

func (m *Model) handleLineFeed() {
	m.Screen.OnLineFeed = nil // a flood must not pay for it
	for _, w := range m.watchers {
		if w.LineFeed != nil && !w.LineFeed() {
			w.LineFeed = nil
		}
		if w.LineFeed != nil {
			m.Screen.OnLineFeed = m.handleLineFeed
		}
	}
}

func (m *Model) retireRow(line int64, text []byte, last bool) {
	for _, w := range m.watchers {
		if w.Row != nil {
			w.Row(line, text, last)
		}
	}
}

// notify gives value to the function that pick chooses, of each watcher that has one.
func notify[T any](m *Model, pick func(*Watcher) func(T), value T) {
	for _, w := range m.watchers {
		if handler := pick(w); handler != nil {
			handler(value)
		}
	}
}

// Looks before an overwrite are bounded, and rare in a large piece, which is part of a flood.
const maxLooks, bytesPerLook = 32, 128

// feed renders output. Watchers get a look before text is overwritten, so they see what only flashes by.
func (m *Model) feed(output []byte) {
	if !slices.ContainsFunc(m.watchers, func(w *Watcher) bool { return w.Look != nil }) {
		m.Screen.Feed(output)
		return
	}
	for looks := max(maxLooks-len(output)/bytesPerLook, 2); len(output) > 0; looks-- {
		cut := len(output)
		if looks > 1 {
			cut = untilOverwrite(output)
		}
		m.Screen.Feed(output[:cut])
		output = output[cut:]
		for _, w := range m.watchers {
			if w.Look != nil {
				w.Look()
			}
		}
	}
}

// untilOverwrite is the length of output up to the first bare CR, backspace, erase or cursor jump that follows text.
func untilOverwrite(output []byte) int {
	printed := false
	for i := 0; i < len(output); i++ {
		start, overwrites := i, false
		c := output[i]
		switch {
		case c == '\r':
			overwrites = i+1 < len(output) && output[i+1] != '\n'
		case c == '\b':
			overwrites = true
		case c == '\x1b' && i+2 < len(output) && output[i+1] == '[':
			for i += 2; i < len(output)-1 && output[i] < '@'; {
				i++
			}
			overwrites = output[i] != 'm'
		case c > ' ':
			printed = true
		}
		if overwrites && printed {
			return start
		}
	}
	return len(output)
}
