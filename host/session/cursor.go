package session

import (
	"strings"

	"localterm/host/vt"
)

// These read the screen around the cursor. On the alternate screen they keep to the cursor's pane,
// since a multiplexer shows several.

const paneBorder, paneRule = "│", "──"

func (m *Model) beforeCursor() string {
	before := m.Screen.BeforeCursor()
	if !m.Screen.Modes().AltScreen {
		return before
	}
	panes := strings.Split(before, paneBorder)
	return panes[len(panes)-1]
}

// afterCursor is the rest of the cursor's row, unless it is as far off as a prompt on the right.
func (m *Model) afterCursor() string {
	const farOff = 16
	rest, _ := m.Screen.AfterCursor()
	rest, _, _ = strings.Cut(rest, paneBorder)
	if strings.HasPrefix(rest, strings.Repeat(" ", farOff)) {
		return ""
	}
	return strings.TrimSpace(rest)
}

// lineText is a line of the primary screen, or "" if it has left that.
func (m *Model) lineText(number int64) (shown string) {
	m.Screen.Primary(func(line int64, row []byte, _ bool) {
		if line == number {
			shown += string(row)
		}
	})
	return shown
}

// wantsKeys says whether a program has set the modes that only readers of the keyboard need.
// A multiplexer sets some of them for itself.
func (m *Model) wantsKeys() bool {
	modes := m.Screen.Modes()
	return modes.MouseTracking != 0 || !modes.AltScreen && (modes.AppCursor || modes.AppKeypad || modes.BracketedPaste)
}

// belowCursor is the text in the rows below the cursor's, without a multiplexer's status line.
func (m *Model) belowCursor() string {
	_, rows := m.Screen.AfterCursor()
	if m.Screen.Modes().AltScreen && len(rows) > 0 {
		pane := strings.Count(m.Screen.BeforeCursor(), paneBorder)
		rows = withinPane(rows[:len(rows)-1], pane)
	}
	return strings.TrimSpace(strings.Join(rows, "\n"))
}

// PaneMayHaveScrolled says whether the cursor is in the last row of its pane, where scrolling leaves it, and no pager has put it there.
func (m *Model) PaneMayHaveScrolled() bool {
	const maxStatusRows = 5 // as in tmux
	if m.showsPager() {
		return false
	}
	_, row := m.Screen.Cursor()
	rows := m.Screen.Screen()
	if row >= len(rows)-1-maxStatusRows {
		return true
	}
	pane := strings.Count(m.Screen.BeforeCursor(), paneBorder)
	return len(withinPane([]string{rows[row+1].Text()}, pane)) == 0
}

// withinPane cuts rows to one of the panes that stand side by side, and ends them at its lower edge.
func withinPane(rows []string, pane int) (cut []string) {
	for _, row := range rows {
		panes := strings.Split(row, paneBorder)
		row = panes[min(pane, len(panes)-1)]
		if strings.Contains(row, paneRule) {
			break
		}
		cut = append(cut, strings.TrimRight(row, " "))
	}
	return cut
}

// drewBelowCursor says whether the program has put text below its cursor, as those do that use the screen as a whole.
func (m *Model) drewBelowCursor() bool {
	below := m.belowCursor()
	wasErased := m.Screen.Clears() != m.last.clears || m.last.erased != nil
	wasThere := !wasErased && strings.HasSuffix(m.last.below, below) && m.last.prompt.Kind != Screen
	return below != "" && !wasThere
}

// showsMenu says whether the last lines are a list of choices, one of which has a pointer. Progress displays have pointers too, but ask nothing.
func (m *Model) showsMenu() bool {
	const menuRows = 24
	_, cursorRow := m.Screen.Cursor()
	first := max(cursorRow-menuRows, 0)
	// What stands above the line that started it is none of it.
	if m.last.prompt.Kind != Screen && !m.Screen.Modes().AltScreen {
		first = max(first, cursorRow-int(m.Screen.CursorLine()-m.last.line)+1)
	}
	rows := m.Screen.Screen()
	pointed, asked := false, m.wantsKeys()
	for _, row := range rows[min(first, len(rows)):] {
		pointed = pointed || hasPointer(row.Text())
		asked = asked || isQuestionRow(row.Text())
	}
	return pointed && asked
}

// showsPager says whether the cursor follows highlighted text, as on the last line of less and more.
func (m *Model) showsPager() bool {
	return m.Screen.StyleBeforeCursor().Attrs&vt.Inverse != 0 && len(strings.TrimSpace(m.beforeCursor())) > 1
}

// isFullScreen is true on the alternate screen, unless a shell or a REPL runs there.
func (m *Model) isFullScreen() bool { return m.Screen.Modes().AltScreen && !m.hostsShell }
