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
	Editor    bool
	EOF       byte // usually Ctrl-D
	Interrupt byte // usually Ctrl-C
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
	return l
}

// Password reports whether a line is being read without showing it.
func (l Line) Password() bool {
	return l.Canonical && !l.Echo
}
