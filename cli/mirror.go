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
}

func openMirror(out io.Writer, size wire.Size) *mirror {
	m := &mirror{out: out, size: size}
	// Save the title, and scroll what the user had on the screen into their history.
	m.write([]byte("\x1b[22;0t" + strings.Repeat("\n", max(size.Rows-1, 0))))
	return m
}

func (m *mirror) show(update client.Update) {
	if update.Size != nil {
		if m.screen != nil {
			m.write(m.screen.Undo())
		}
		m.screen = vt.New(update.Size.Cols, update.Size.Rows)
	}
	m.screen.Feed(update.Data)
	if m.fits() {
		m.write(update.Data)
	} else {
		m.write(m.screen.Paint(m.size.Cols, m.size.Rows))
	}
}

func (m *mirror) fits() bool {
	cols, rows := m.screen.Size()
	sizeIsUnknown := m.size.Check() != nil
	return sizeIsUnknown || m.size == wire.Size{Cols: cols, Rows: rows}
}

func (m *mirror) resize(size wire.Size) {
	m.size = size
	switch {
	case m.screen == nil:
	case m.fits():
		m.write(m.screen.Snapshot(0))
	default:
		m.write(m.screen.Paint(size.Cols, size.Rows))
	}
}

func (m *mirror) close() {
	if m.screen != nil {
		m.write(m.screen.Leave())
	}
	m.write([]byte("\x1b[23;0t"))
}

// write ignores errors: a terminal that is gone ends the attachment by its input or a signal.
func (m *mirror) write(p []byte) { _, _ = m.out.Write(p) }
