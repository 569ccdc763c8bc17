package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"localterm/host/wire"
)

const (
	// The switcher has the alternate screen, with marked pastes. Rows do not wrap, since a terminal may take a character for wider than we do.
	enterSwitcher = "\x1b[?1049h\x1b[?2004h\x1b[?7l"
	leaveSwitcher = "\x1b[?7h\x1b[?2004l\x1b[?1049l"

	filterPrompt = "Filter: "
)

func (s *switcher) enterScreen() {
	s.drawn = nil
	s.terminal.write(enterSwitcher + setTitle("localterm"))
}

func (s *switcher) leaveScreen() { s.terminal.write(leaveSwitcher) }

// switcherLayout is, from the top: the filter, the list, a rule, the preview, and a line of help.
type switcherLayout struct {
	wire.Size
	listRows    int
	previewRows int // 0 in a low terminal, which has no rule either
}

func (s *switcher) layout() switcherLayout {
	const filterAndHelp, rule, lowestWithPreview = 2, 1, 8
	l := switcherLayout{Size: terminalSize()}
	if l.Check() != nil {
		l.Size = wire.Size{Cols: 80, Rows: 24}
	}
	room := max(l.Rows-filterAndHelp, 1)
	if l.Rows < lowestWithPreview {
		l.listRows = room
		return l
	}
	l.listRows = max(min(len(s.list.all), room/2), 1)
	l.previewRows = room - l.listRows - rule
	return l
}

// draw writes the rows that have changed, so that an idle switcher prints nothing.
func (s *switcher) draw() {
	l := s.layout()
	filterRow, cursor := s.filterRow(l.Cols)
	rows := append([]string{filterRow}, padRows(s.listRows(l), l.listRows)...)
	if l.previewRows > 0 {
		rows = append(rows, s.ruleRow(l.Cols))
		rows = append(rows, padRows(s.previewRows(l), l.previewRows)...)
	}
	rows = append(rows, s.helpRow(l.Cols))
	rows = rows[:min(len(rows), l.Rows)]

	var changes strings.Builder
	for y, row := range rows {
		if y >= len(s.drawn) || s.drawn[y] != row {
			fmt.Fprintf(&changes, "\x1b[%d;1H\x1b[2K%s", y+1, row)
		}
	}
	s.drawn = rows
	if changes.Len() > 0 {
		s.terminal.write(fmt.Sprintf("\x1b[?25l%s\x1b[1;%dH\x1b[?25h", &changes, cursor+1))
	}
}

func padRows(rows []string, count int) []string {
	return append(rows, make([]string, count-len(rows))...)
}

func paintIfAllowed(c colour, text string) string {
	if allowsColour(os.Stdout) {
		return c.paint(text)
	}
	return text
}

// filterRow also gives the cursor's column. A long filter shows its end.
func (s *switcher) filterRow(cols int) (row string, cursor int) {
	count := fmt.Sprintf("%d/%d", len(s.list.shown), len(s.list.all))
	typed := []rune(s.list.filter)
	for len(typed) > 0 && displaywidth.String(filterPrompt+string(typed)+" "+count) > cols {
		typed = typed[1:]
	}
	row = filterPrompt + string(typed)
	cursor = displaywidth.String(row)
	gap := strings.Repeat(" ", max(cols-cursor-len(count), 1))
	return row + gap + paintIfAllowed(faint, count), cursor
}

func (s *switcher) listRows(l switcherLayout) []string {
	const longestName, stateWidth = 28, len("! needs you")
	if len(s.list.all) == 0 {
		return []string{clip("  no session is running", l.Cols)}
	}
	if len(s.list.shown) == 0 {
		return []string{clip("  no session matches", l.Cols)}
	}
	var rows grid
	for _, entry := range s.list.scrollTo(l.listRows) {
		mark := cell{}
		name := cell{clip(oneLine(entry.title), min(longestName, max(l.Cols/2-stateWidth/2, 1))), uncoloured}
		if entry == s.list.chosenEntry() {
			mark = cell{">", uncoloured}
			name.colour = inverse
		}
		state := entry.stateCell()
		doing := cell{entry.activity(), uncoloured}
		if entry.needsPerson() {
			state = cell{"! needs you", urgent}
			doing = cell{entry.need.String(), uncoloured}
		}
		rows = append(rows, []cell{mark, name, state, doing})
	}
	return rows.layOut(l.Cols, allowsColour(os.Stdout))
}

// ruleRow says which session the preview shows, and where that works.
func (s *switcher) ruleRow(cols int) string {
	label := ""
	if entry := s.list.chosenEntry(); entry != nil {
		label = clip("── "+oneLine(entry.ID+" in "+entry.Cwd)+" ", cols)
	}
	return paintIfAllowed(faint, label+strings.Repeat("─", max(cols-displaywidth.String(label), 0)))
}

func (s *switcher) previewRows(l switcherLayout) (rows []string) {
	switch {
	case s.preview.id == "" || s.preview.id != s.list.chosenID():
		return nil
	case s.preview.screen == nil:
		return []string{clip("its host does not answer", l.Cols)}
	}
	for _, row := range s.preview.screen.Excerpt(l.Cols, l.previewRows) {
		if allowsColour(os.Stdout) {
			rows = append(rows, string(row.AppendANSI(nil)))
		} else {
			rows = append(rows, row.Text())
		}
	}
	return rows
}

func (s *switcher) helpRow(cols int) string {
	const help = "Enter attaches · Ctrl-] comes back · type to filter · ↑↓ choose · Esc leaves"
	shade := faint
	if s.notice != "" {
		shade = urgent
	}
	return paintIfAllowed(shade, clip(oneLine(cmp.Or(s.notice, help)), cols))
}
