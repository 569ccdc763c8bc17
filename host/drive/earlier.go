package drive

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/text"
	"localterm/registry/plaintext"
)

// What comes between two calls is read from the emulator's history when the next call asks, so nothing runs meanwhile.
// All of this file runs under the lock.

const (
	maxEarlierBytes = 4 << 10
	// maxHeldBytes is how much of a line is held back to look for a prompt in it, or for a part that has been read.
	maxHeldBytes = 2 << 20
)

// A readMark is how far callers have been given the output.
type readMark struct {
	from int64            // lines before it have been given
	seen map[int64]string // and these, as they stood then
}

// markHere is the mark of all that is on the screen.
func (d *Driver) markHere() readMark {
	screen := d.model.Screen
	mark := readMark{from: screen.TopLine(), seen: map[int64]string{}}
	cursor := screen.CursorLine()
	join := text.Join(func(number int64, line string) {
		if number < cursor || line != "" {
			mark.seen[number] = line
		}
	})
	screen.History(mark.from, join)
	screen.Primary(join)
	return mark
}

// firstNew is the first line that had not been finished at the mark.
func (m readMark) firstNew() int64 {
	line := m.from
	for {
		if _, seen := m.seen[line+1]; !seen {
			return line
		}
		line++
	}
}

// markRead notes that everything up to the cursor has been given.
func (d *Driver) markRead() { d.setRead(d.markHere()) }

func (d *Driver) setRead(mark readMark) {
	d.read = mark
	d.reads++
	d.model.ForgetPrompts(mark.from)
}

// earlier is what has come since the last turn or exec stopped, up to the prompt of state. It marks nothing as read.
func (d *Driver) earlier(state session.State) string { return d.collectEarlier(state).text() }

func (d *Driver) collectEarlier(state session.State) *lastLines {
	lines := &lastLines{driver: d}
	u := &unread{driver: d, mark: d.read, out: lines.add}
	lines.first, lines.leftOut = u.forgotten()
	d.model.Screen.History(u.mark.from, u.row)
	u.screen(d.inputBegins(state))
	return lines
}

// An edge is where output ends on the screen: in a line, of which only a start counts.
type edge struct {
	line  int64
	start string
}

var noEdge = edge{line: math.MaxInt64}

// inputBegins is the edge of what belongs to the prompt of state. The text of a shell's prompt is left to the model.
func (d *Driver) inputBegins(state session.State) edge {
	screen := d.model.Screen
	prompt := state.Prompt
	isInputBox := state.Agent.HasTerminal && !state.Agent.Blocked
	switch {
	case !state.AtPrompt() || prompt.Displaced || screen.Modes().AltScreen:
		return noEdge
	case prompt.Kind.TakesCommand() && state.Draft.Standing:
		return edge{line: screen.CursorLine()}
	case prompt.Kind.TakesCommand() || isInputBox:
		return edge{line: screen.CursorLine() + 1} // toolbars and completions are below
	case prompt.Kind == session.Question && prompt.LooksLikeOne():
		return edge{prompt.FirstLine, prompt.Output}
	}
	return noEdge
}

// tailHint says how to read the output from a line on.
func (d *Driver) tailHint(line int64) string {
	return fmt.Sprintf("read with `localterm tail %s --since %d`", d.config.ID, line)
}

// leftOutNote stands for count lines, from line first on.
func (d *Driver) leftOutNote(count, first int64) string {
	noun := "lines"
	if count == 1 {
		noun = "line"
	}
	return fmt.Sprintf("[... %d %s left out; %s ...]", count, noun, d.tailHint(first))
}

// unread takes rows, and passes on the text that is new since a mark, without prompts.
type unread struct {
	driver *Driver
	mark   readMark
	// out gets a line in one piece, unless it is very long.
	out     func(number int64, piece string, last bool)
	held    []byte
	midLine bool // pieces of the line have gone out
}

// forgotten counts the unread lines that memory no longer holds.
func (u *unread) forgotten() (first, count int64) {
	first = u.mark.firstNew()
	return first, max(u.driver.model.Screen.FirstLine()-first-1, 0) + u.countIfLost(first)
}

// countIfLost is 1 if that line is out of memory, unless it was a prompt when it was last seen.
func (u *unread) countIfLost(line int64) int64 {
	_, bare := u.driver.model.WithoutPrompt(line, u.mark.seen[line])
	if bare || line >= u.driver.model.Screen.FirstLine() {
		return 0
	}
	return 1
}

func (u *unread) row(number int64, row []byte, last bool) {
	if number < u.mark.from {
		return
	}
	u.held = append(u.held, row...)
	if !last && len(u.held) < maxHeldBytes {
		return
	}
	piece, isNew := string(u.held), true
	if last {
		piece = strings.TrimRight(piece, " ")
	}
	if !u.midLine {
		piece, isNew = u.newPart(number, piece)
	}
	u.held = u.held[:0]
	u.midLine = !last
	if isNew {
		u.out(number, piece, last)
	}
}

// newPart is what a line has gained since the mark, or all of it if it has been rewritten.
func (u *unread) newPart(number int64, line string) (part string, isNew bool) {
	model := u.driver.model
	before, wasSeen := u.mark.seen[number]
	isUnchanged := wasSeen && line == before
	if isUnchanged || u.driver.isExecLine(line) {
		return "", false
	}
	line, bare := model.WithoutPrompt(number, line)
	if !wasSeen {
		return line, !bare
	}
	before, _ = model.WithoutPrompt(number, before)
	if rest, grew := strings.CutPrefix(line, before); grew && before != "" {
		line = strings.TrimLeft(rest, " ")
	}
	return line, line != "" && !bare
}

// isExecLine is true of the line that an exec has typed to start its script.
func (d *Driver) isExecLine(line string) bool {
	if !strings.Contains(line, "exec") {
		return false
	}
	script := shell.Script{Kind: d.model.Config().Shell, Hooked: true, Dir: d.config.Dir}
	hasEndMark := strings.Contains(line, strconv.Itoa(shell.MarkCode)+";end;")
	return strings.HasSuffix(line, script.Line()) || hasEndMark && strings.Contains(line, script.Path())
}

// screen passes on what is on the screen before end. u stays as it is, since those rows may still change.
func (u unread) screen(end edge) {
	u.held = append([]byte(nil), u.held...)
	u.driver.model.Screen.Primary(func(number int64, row []byte, last bool) {
		switch {
		case number < end.line:
			u.row(number, row, last)
		case number == end.line && last && end.start != "":
			u.held = u.held[:0]
			u.row(number, []byte(end.start), true)
		}
	})
}

// lastLines keeps the whole lines at the end of a text, and counts the others.
type lastLines struct {
	driver  *Driver
	lines   []numberedLine
	bytes   int
	first   int64 // the number of the first line left out
	leftOut int64
	blanks  int // empty lines, which count only once text follows
}

type numberedLine struct {
	number int64
	text   string
}

func (l *lastLines) add(number int64, piece string, last bool) {
	switch {
	case !last: // only its end can be kept
	case piece == "":
		l.blanks++
	default:
		for ; l.blanks > 0 && len(l.lines) > 0; l.blanks-- {
			l.push(numberedLine{number: number - int64(l.blanks)})
		}
		l.blanks = 0
		l.push(numberedLine{number, piece})
	}
}

func (l *lastLines) push(line numberedLine) {
	l.lines = append(l.lines, line)
	l.bytes += len(line.text) + 1
	l.shrinkTo(maxEarlierBytes + 1)
}

// shrinkTo leaves lines out, though never the last.
func (l *lastLines) shrinkTo(bytes int) {
	for l.bytes > bytes && len(l.lines) > 1 {
		if l.leftOut == 0 {
			l.first = l.lines[0].number
		}
		l.leftOut++
		l.bytes -= len(l.lines[0].text) + 1
		l.lines = l.lines[1:]
	}
}

// text has at most maxEarlierBytes, with the note on what is left out.
func (l *lastLines) text() string {
	var parts []string
	if l.leftOut > 0 || l.bytes > maxEarlierBytes+1 {
		room := maxEarlierBytes - len(l.driver.leftOutNote(math.MaxInt64, math.MaxInt64))
		l.shrinkTo(room)
		if l.bytes > room {
			l.cutOnlyLine(room)
		}
		parts = append(parts, l.driver.leftOutNote(l.leftOut, l.first))
	}
	for _, line := range l.lines {
		parts = append(parts, line.text)
	}
	return strings.Join(parts, "\n")
}

// cutOnlyLine keeps the end of a line that is too long by itself, and counts it as left out.
func (l *lastLines) cutOnlyLine(room int) {
	const sign = "…"
	line := &l.lines[0]
	if l.leftOut == 0 {
		l.first = line.number
	}
	l.leftOut++
	line.text = sign + plaintext.LastBytes(line.text, room-len(sign)-1)
	l.bytes = len(line.text) + 1
}
