package host

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"strconv"
	"strings"

	"localterm/host/shell"
	"localterm/host/vt"
	"localterm/host/wire"
)

// phase is where a shell stands, by its OSC 133 marks.
type phase uint8

const (
	starting     phase = iota // no mark yet
	prompting                 // a command is over, and the prompt is on its way
	atPrompt                  // the prompt is drawn
	continuation              // the shell wants more of a command
	inCommand
)

const maxNoticeBytes = 4096

// shellState is what the program has said about itself.
type shellState struct {
	kind     shell.Kind // None for a program that is no shell
	hooked   bool
	command  string // the program's command line
	firstDir string // where it was started

	phase      phase
	strokes    int64  // the keyboard's count when the prompt was drawn
	promptLine int64  // where that prompt begins
	inputLine  int64  // and where it ends
	unfinished string // the output that stands before it, on its first line
	givenTitle string
	unsent     bool // keys were typed since the prompt came, and the last of them ended no line
	entered    bool // the last of them was Enter, and no command has begun
	rejected   bool // the shell itself has kept a line at its prompt
	// Without hooks, these two help to recognise the prompt.
	knownPrompt string
	execStrokes int64 // the keyboard's count after the last exec was typed

	exec       *execution // the one under way
	execStatus *int       // of the one that has just ended, which the shell itself takes for a success
}

// heard takes an operating system command from the output. It runs under mu.
func (h *Host) heard(code int, payload []byte) {
	switch code {
	case 0, 2:
		// A prompt's own title does not replace the one that the session was started with.
		if s := &h.shell; s.givenTitle == "" || !s.hooked || s.phase == inCommand {
			h.setTitle(h.screen.Title())
		}
	case 7:
		if dir, ok := localPath(string(payload)); ok {
			h.setCwd(dir)
		}
	case 9:
		// A number and a semicolon make it one of ConEmu's commands, such as a progress report.
		number, _, _ := bytes.Cut(payload, []byte{';'})
		if n, err := strconv.Atoi(string(number)); len(payload) > 0 && (err != nil || n > 12 || len(number) == len(payload)) {
			h.note(wire.Event{Type: wire.EventNotification, Text: vt.Printable(payload, maxNoticeBytes)})
		}
	case 777:
		if rest, ok := bytes.CutPrefix(payload, []byte("notify;")); ok {
			title, text, _ := strings.Cut(vt.Printable(rest, maxNoticeBytes), ";")
			h.note(wire.Event{Type: wire.EventNotification, Title: title, Text: text})
		}
	case 7501:
		h.heardAgent(string(payload))
	case 133:
		h.heardMark(strings.Split(string(payload), ";"))
	case shell.MarkCode:
		if string(payload) == shell.RejectedMark {
			h.shell.rejected, h.shell.entered = true, false
		} else if h.shell.exec != nil {
			h.shell.exec.heard(string(payload))
		}
	}
}

func (h *Host) heardMark(fields []string) {
	s := &h.shell
	switch fields[0] {
	case "A":
		if s.phase, s.promptLine = prompting, h.screen.CursorLine(); len(fields) > 1 && fields[1] == "k=s" {
			s.phase = continuation
		}
		s.unfinished, s.unsent, s.entered = h.screen.BeforeCursor(), false, false
		if col, _ := h.screen.Cursor(); col == 0 && s.unfinished != "" { // zsh and fish wrap to a fresh row, then cut it loose
			s.promptLine, s.unfinished = s.promptLine+1, ""
		}
	case "B":
		s.inputLine = h.screen.CursorLine()
		if s.phase, s.strokes = atPrompt, h.keyboard.strokes.Load(); h.prober.InputPending() {
			s.strokes = -1
		}
	case "C":
		if s.phase != inCommand {
			h.note(wire.Event{Type: wire.EventCommandStart})
		}
		s.phase, s.entered = inCommand, false
		for _, w := range h.watchers {
			if begins := w.commandBegins; begins != nil {
				w.commandBegins = nil
				begins()
			}
		}
	case "D":
		var code *int
		if number, err := strconv.Atoi(fields[min(1, len(fields)-1)]); err == nil {
			code = &number
		}
		if s.exec != nil && s.exec.innerShellGone() {
			s.exec.release(code)
		}
		if s.phase != inCommand {
			return
		}
		if s.exec != nil && s.exec.missedItsScript() {
			s.exec.result.Error = missedScript
			s.exec.release(nil)
		}
		event := wire.Event{Type: wire.EventCommandEnd, ExitCode: cmp.Or(s.execStatus, code)}
		s.phase, s.execStatus = prompting, nil
		h.note(event)
		h.setTitle(s.givenTitle)
	}
}

// typed notes keys that are on their way to the shell. The caller holds mu.
func (s *shellState) typed(keys []byte) {
	if len(keys) > 0 {
		last := keys[len(keys)-1]
		s.entered, s.rejected = last == '\r' || last == '\n', false
		s.unsent = !s.entered && last != 0x03
	}
	if s.exec != nil && !s.exec.script.Hooked && bytes.IndexByte(keys, 0x03) >= 0 {
		select {
		case s.exec.interrupted <- struct{}{}:
		default:
		}
	}
}

func (s *shellState) atFishPrompt() bool { return s.kind == shell.Fish && s.phase == atPrompt }

// continues says whether the shell wants more of a command. Fish has no mark for that, and just stays at its prompt.
func (s *shellState) continues() bool {
	return s.phase == continuation || s.atFishPrompt() && s.entered
}

// markedPrompt says whether the shell has drawn its prompt, and nothing was typed since. The caller holds mu.
func (h *Host) markedPrompt(strokes int64) bool {
	return h.shell.phase == atPrompt && h.shell.strokes == strokes && h.shell.exec == nil &&
		h.prober.ForegroundGroup() == h.child && h.shell.hooked
}

func (h *Host) setTitle(title string) {
	if title != h.meta.Title {
		h.meta.Title = title
		h.note(wire.Event{Type: wire.EventTitle, Title: title})
	}
}

func (h *Host) setCwd(dir string) {
	if dir == h.meta.Cwd {
		return
	}
	h.meta.Cwd = dir
	h.note(wire.Event{Type: wire.EventCwd})
	if s := &h.shell; s.phase != starting || s.kind != shell.None && !s.hooked {
		h.shell.givenTitle = ""
		h.setTitle("")
	}
	h.saveSoon()
}

// localPath reads an OSC 7 address. One from the far end of an ssh is no path here.
func localPath(address string) (path string, ok bool) {
	rest, isFile := strings.CutPrefix(address, "file://")
	machine, path, hasPath := strings.Cut(rest, "/")
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	here, _ := os.Hostname()
	short := func(name string) string { return strings.ToLower(strings.Split(name, ".")[0]) }
	return "/" + path, isFile && hasPath && (machine == "" || machine == "localhost" || short(machine) == short(here))
}
