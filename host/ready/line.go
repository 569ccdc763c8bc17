package ready

import "golang.org/x/sys/unix"

// Line is how the terminal treats what is typed.
type Line struct {
	Canonical bool // line mode: the kernel collects a line, of MaxLine bytes at most
	Echo      bool // the kernel echoes
	Signals   bool // Interrupt raises SIGINT
	// Editor is true for the settings of a line editor such as readline, which
	// takes keys one by one, leaves signals to the kernel and tells CR from LF.
	// Plain raw and cbreak modes do not match.
	Editor bool
	// Transparent is true when bytes pass unchanged both ways. A relay needs that,
	// since its inner terminal does the processing. Most editors and menus do not.
	Transparent bool
	EOF         byte // usually Ctrl-D
	Interrupt   byte // usually Ctrl-C
}

// takesKeys is true when a program has asked for each key, to show it itself.
func (l Line) takesKeys() bool {
	return !l.Canonical && !l.Echo
}

// Line returns the terminal's settings, or the zero Line once it is gone.
func (p *Prober) Line() Line {
	t, err := unix.IoctlGetTermios(p.slave, ioctlGetTermios)
	if err != nil {
		return Line{}
	}
	l := Line{
		Canonical: t.Lflag&unix.ICANON != 0,
		Echo:      t.Lflag&unix.ECHO != 0,
		Signals:   t.Lflag&unix.ISIG != 0,
		EOF:       t.Cc[unix.VEOF],
		Interrupt: t.Cc[unix.VINTR],
	}
	ownNewlines := t.Iflag&unix.ICRNL == 0 || t.Iflag&unix.INLCR != 0 || t.Oflag&unix.OPOST == 0
	l.Editor = !l.Canonical && l.Signals && ownNewlines
	l.Transparent = l.takesKeys() && t.Oflag&unix.OPOST == 0
	return l
}

// Password reports whether a line is being read without showing it.
func (l Line) Password() bool {
	return l.Canonical && !l.Echo
}

// WithLineEnd makes key hand a line over, as Enter does, while typeIt types it. Unlike the end-of-file key,
// it is read as itself in whatever mode the program is by then.
func (p *Prober) WithLineEnd(key byte, typeIt func() error) error {
	if before, ok := p.swapLineEnd(key); ok {
		defer p.swapLineEnd(before)
	}
	err := typeIt()
	p.InputPending() // this waits until the kernel has taken the key
	return err
}

// swapLineEnd sets the terminal's spare end-of-line key. It fails only once the terminal is gone.
func (p *Prober) swapLineEnd(key byte) (before byte, ok bool) {
	t, err := unix.IoctlGetTermios(p.slave, ioctlGetTermios)
	if err != nil {
		return 0, false
	}
	before = t.Cc[unix.VEOL]
	t.Cc[unix.VEOL] = key
	return before, unix.IoctlSetTermios(p.slave, ioctlSetTermios, t) == nil
}
