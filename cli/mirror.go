package cli

import (
	"io"
	"strings"

	"localterm/host/client"
	"localterm/host/vt"
	"localterm/host/wire"
)

// A mirror shows a session in the user's terminal. It follows the output in an emulator of its
// own, to know which modes to undo, and to repaint when the two terminals differ in size.
type mirror struct {
	out    io.Writer
	size   wire.Size // of the user's terminal; zero if unknown
	screen *vt.Terminal
	name   string // of the session
	title  string // as the user's terminal has it
	// skipped says that the host has left output out, and sent a fresh screen in its place.
	skipped bool
}

func openMirror(out io.Writer, size wire.Size, name string) *mirror {
	m := &mirror{out: out, size: size, name: name}
	// Scroll what the user had on the screen into their history.
	m.write([]byte(strings.Repeat("\n", max(size.Rows-1, 0))))
	return m
}

func (m *mirror) show(update client.Update) {
	if update.Size != nil {
		if m.screen != nil {
			m.write(m.screen.Undo())
			m.skipped = m.skipped || *update.Size == m.screenSize()
		}
		m.screen = vt.New(update.Size.Cols, update.Size.Rows)
		m.screen.KeepsTitle = true
	}
	if m.fits() {
		m.screen.Forward = m.write
		m.screen.Feed(update.Data)
	} else {
		m.screen.Forward = nil
		m.screen.Feed(update.Data)
		m.write(m.screen.Paint(m.size.Cols, m.size.Rows))
	}
	m.showTitle()
}

// showTitle puts the session's name before the title that its program has set.
func (m *mirror) showTitle() {
	title := m.name
	if own := m.screen.Title(); own != "" && own != m.name {
		title += ": " + own
	}
	if title != m.title && !m.screen.InLongString() {
		m.title = title
		m.write([]byte(setTitle(title)))
	}
}

func (m *mirror) screenSize() wire.Size {
	cols, rows := m.screen.Size()
	return wire.Size{Cols: cols, Rows: rows}
}

func (m *mirror) fits() bool {
	sizeIsUnknown := m.size.Check() != nil
	return sizeIsUnknown || m.size == m.screenSize()
}

func (m *mirror) resize(size wire.Size) {
	m.size = size
	switch {
	case m.screen == nil:
	case m.fits():
		m.write(m.screen.Snapshot(0))
		m.title = "" // the snapshot has set the program's own
		m.showTitle()
	default:
		m.write(m.screen.Paint(size.Cols, size.Rows))
	}
}

func (m *mirror) close() {
	if m.screen != nil {
		m.write(m.screen.Leave())
	}
}

// write ignores errors: a terminal that is gone ends the attachment by its input or a signal.
func (m *mirror) write(p []byte) { _, _ = m.out.Write(p) }
