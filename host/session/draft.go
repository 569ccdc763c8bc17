package session

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"localterm/host/keys/typing"
	"localterm/host/ready"
)

const (
	// echoLag is how long a key may take to show, over a slow link.
	echoLag = 500 * time.Millisecond
	// maxDraftBytes is how much of a line's end is remembered.
	maxDraftBytes = 4096
	// maxCommandKeys is the longest text that may have been a whole command without Enter, as q, y and ZZ are.
	maxCommandKeys = 2
)

// draft follows the keys since the last line was entered. What they have left on the input line is
// read from the screen where that can be done, since a line editor can do anything with a key.
type draft struct {
	touched   bool
	byPerson  bool
	lastKey   time.Time
	line      int64 // where the cursor stood at that key
	altScreen bool  // and on which screen

	// Where the first key went: to a prompt or ahead of one, with this text before and after the cursor.
	prompt Prompt
	start  position
	after  string
	ahead  bool

	text     []byte // the printable keys, less those that Backspace has erased
	edited   bool   // there were keys whose effect cannot be told, such as Up
	escaped  bool   // one of them was Escape by itself
	lineMode bool   // the kernel has collected all of them
	inPaste  bool

	textShown bool // the screen has changed since the last printable key
	keyShown  bool // and since the last key of any kind
	erased    bool // the line has been seen empty since that key
	echoed    bool // the output has had some of the text, or was too dense to tell

	// inDoubt is true of an empty draft that follows keys which may not have been read after all.
	inDoubt bool
}

// ending is what some keys have handed to the program.
type ending struct {
	lines     int
	interrupt bool
	first     draft // the first of those lines
}

// add follows keys. After a line's end, the draft is that of the next line.
func (d *draft) add(keys []byte, lineMode bool) (ended ending) {
	for len(keys) > 0 {
		key := nextKey(keys)
		keys = keys[len(key):]
		first := key[0]
		switch {
		case string(key) == typing.PasteStart || string(key) == typing.PasteEnd:
			d.inPaste = string(key) == typing.PasteStart
		case d.inPaste || first >= ' ' && first != del:
			d.addText(key)
		case first == '\r' || first == '\n':
			if ended.lines == 0 {
				ended.first = *d
			}
			ended.lines++
			*d = draft{ahead: true, lineMode: true}
			continue
		case d.isInterrupt(first, lineMode):
			ended.interrupt = true
			*d = draft{ahead: true, lineMode: true}
			continue
		default:
			d.edit(key)
		}
		d.touched = true
		d.keyShown = false
		d.erased = false
		d.lineMode = d.lineMode && lineMode
	}
	return ended
}

const (
	ctrlC, ctrlD, ctrlU, ctrlW, ctrlZ, ctrlBackslash = 0x03, 0x04, 0x15, 0x17, 0x1a, 0x1c
	escape, del                                      = 0x1b, 0x7f
)

func (d *draft) isInterrupt(key byte, lineMode bool) bool {
	switch key {
	case ctrlD: // it ends no line that has text
		return len(d.text) == 0 && !d.edited
	case ctrlZ, ctrlBackslash: // a shell's line editor ignores these
		return lineMode || !d.prompt.LooksLikeShell()
	}
	return key == ctrlC
}

func (d *draft) addText(text []byte) {
	d.text = append(d.text, text[max(len(text)-maxDraftBytes, 0):]...)
	d.text = d.text[max(len(d.text)-maxDraftBytes, 0):]
	d.textShown = false
}

func (d *draft) edit(key []byte) {
	switch key[0] {
	case del, '\b':
		_, size := utf8.DecodeLastRune(d.text)
		d.text = d.text[:len(d.text)-size]
	case ctrlU:
		d.text = nil
		d.echoed = false
	case ctrlW:
		words := bytes.TrimRight(d.text, " ")
		d.text = words[:bytes.LastIndexByte(words, ' ')+1]
		d.edited = d.edited || !d.ahead // a line editor has its own idea of a word
	default:
		d.edited = true
		d.escaped = d.escaped || key[0] == escape && !isKeySequence(key)
	}
}

// nextKey is the start of keys: a run of text, an escape sequence or a control character.
func nextKey(keys []byte) []byte {
	length := 1
	switch {
	case keys[0] >= ' ' && keys[0] != del:
		for length < len(keys) && keys[length] >= ' ' && keys[length] != del {
			length++
		}
	case bytes.HasPrefix(keys, []byte("\x1b[")):
		length = 2
		for length < len(keys) && keys[length] < '@' {
			length++
		}
		length++
	case bytes.HasPrefix(keys, []byte("\x1bO")):
		length = 3
	case keys[0] == escape: // with Alt, or Escape and the key after it
		length = 2
	}
	return keys[:min(length, len(keys))]
}

func isKeySequence(key []byte) bool { return len(key) > 2 }

func (d *draft) screenChanged() {
	d.textShown = true
	d.keyShown = true
}

// readDraft says what stands on the input line. prompt is what readPrompt has found.
func (m *Model) readDraft(prompt Prompt, waits bool, now time.Time) Draft {
	d := &m.draft
	line, _ := m.facts.Reader()
	d.lineMode = d.lineMode && line.Canonical
	found := Draft{ByPerson: d.byPerson, Idle: now.Sub(d.lastKey), Refused: m.last.rejected}
	switch {
	case !d.touched || m.isFullScreen(): // where keys are commands
	case d.altScreen && !m.Screen.Modes().AltScreen:
		*d = draft{} // they have ended a full-screen program
	case m.changedPane():
		*d = draft{}
		m.open = nil
	case d.ahead:
		found.Standing = m.mayStandUnseen(prompt, waits, found.Idle) || m.hasTypeAhead(prompt, waits)
		if waits && !found.Standing && prompt.Kind != Bare {
			m.forgetTypeAhead(prompt)
		}
	case d.prompt.Kind.TakesCommand() && m.open != nil:
		// The prompt may have been an old one, with the next line already on its way.
		found.Standing = m.hasUnsentCommand(prompt, found.Idle) || !d.edited && m.mayStandUnseen(prompt, waits, found.Idle)
	default:
		nextPrompt := waits && prompt.Kind.TakesCommand() && prompt.Text != d.prompt.Text
		leftPaneLine := d.altScreen && len(d.text) <= maxCommandKeys && m.leftInputLine() && m.HasLeft(d.prompt, string(d.text))
		onItsLine := m.Screen.CursorLine() == d.line && !nextPrompt && !leftPaneLine
		found.Standing = len(d.text) > 0 && onItsLine && (!d.textShown || !m.showsBarePrompt(d.prompt))
		if waits && !onItsLine {
			*d = draft{} // the question has taken them
		}
	}
	found.Escaped = d.escaped && !d.ahead && prompt.Kind.TakesCommand() && m.editsLines(prompt)
	// A person's command of several lines is as unfinished as their half of one.
	isUnfinished := prompt.Kind == Continuation || m.last.rejected && !d.touched
	if waits && m.last.byPerson && isUnfinished {
		found.Standing = true
		found.ByPerson = true
	}
	return found
}

// changedPane says whether a multiplexer has taken the keys for itself, and now shows another shell's empty line.
func (m *Model) changedPane() bool {
	d := &m.draft
	if !d.altScreen || d.ahead || !d.edited || len(d.text) > maxCommandKeys {
		return false
	}
	shown := m.beforeCursor()
	isAnotherPrompt := !strings.HasPrefix(shown, d.start.before) && cueOf(shown) == commandCue && endsInBlank(shown)
	return isAnotherPrompt && m.afterCursor() == ""
}

// hasUnsentCommand says whether keys that were typed at a shell's or a REPL's prompt have left text there.
func (m *Model) hasUnsentCommand(prompt Prompt, idle time.Duration) bool {
	d := &m.draft
	switch {
	case len(d.text) == 0 && !d.edited:
		return false
	case !m.showsBarePrompt(prompt):
		// Once the line is erased, a background job's output may move the cursor.
		if !d.erased {
			return true
		}
		return m.Screen.CursorLine() == d.start.line && m.beforeCursor() != "" && idle < 2*echoLag
	case len(d.text) > 0 && !d.textShown, d.edited && !d.keyShown && idle < echoLag:
		return true // the echo is still to come
	}
	d.erased = d.edited // no text erases itself
	return false
}

// showsBarePrompt says whether the input line looks as it did before the first key.
func (m *Model) showsBarePrompt(prompt Prompt) bool {
	d := &m.draft
	shown := promptPattern(m.beforeCursor())
	asBefore := shown == promptPattern(d.start.before) && m.Screen.CursorLine() == d.start.line
	redrawn := shown != "" && shown == promptPattern(prompt.shown)
	after := m.afterCursor()
	return (asBefore || redrawn) && (after == "" || promptPattern(after) == promptPattern(d.after))
}

// hasTypeAhead says whether keys that came before any prompt are still to be read, or stand on the line now.
func (m *Model) hasTypeAhead(prompt Prompt, waits bool) bool {
	d := &m.draft
	shown := m.beforeCursor()
	line, _ := m.facts.Reader()
	switch {
	case len(d.text) == 0 && !d.edited:
		return false
	case d.lineMode && len(d.text) > 0:
		return true // the kernel holds them, whatever the screen shows
	case waits && m.editsLines(prompt): // it has read what was left, and shows that after its prompt
		isBare := strings.HasSuffix(shown, prompt.shown) && (prompt.Marked || prompt.known != nil || prompt.cue != noCue)
		return !isBare || m.afterCursor() != "" && d.edited
	case len(d.text) == 0, m.facts.State == ready.Prompt && line.Canonical: // they were read while it was not in line mode
		return false
	case !waits && !d.altScreen && m.Screen.CursorLine() == d.line: // a multiplexer has no line numbers
		return true
	case strings.HasPrefix(m.lineText(d.start.line), d.start.before+string(bytes.TrimRight(d.text, " "))):
		return true // behind a relay, the echo is all that tells of a line in the far kernel
	}
	return len(d.text) > maxCommandKeys && strings.Contains(m.Screen.ScreenText(), string(bytes.TrimSpace(d.text)))
}
