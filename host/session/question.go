package session

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"localterm/host/agentstate"
	"localterm/host/question"
	"localterm/host/wire"
)

// Asked is what the program asks in state, which must be the latest. It reads the screen, so Observe leaves it out.
func (m *Model) Asked(state State) wire.Asked {
	found := m.findQuestion(state)
	if state.Agent.Blocked {
		found.Text = cmp.Or(m.agent.Question, found.Text)
	}
	if state.Reader.Password && found.Text == "" && state.Waits() && state.Prompt.Kind == Bare {
		found.Text = "Password:"
	}
	if found.Text == "" {
		return wire.Asked{}
	}
	id := fnv.New64a()
	fmt.Fprintln(id, m.activity.started.UnixNano(), m.inputs.All, m.Screen.CursorLine(), found)
	return wire.Asked{Question: agentstate.OneLine(found.Text), QuestionID: strconv.FormatUint(id.Sum64(), 36), Choices: found.Choices}
}

// Entered counts the lines that have been entered, which tells a question from the same one asked again.
func (m *Model) Entered() int64 { return m.entered }

func (m *Model) findQuestion(state State) question.Question {
	if !state.mayRead && !state.Agent.Blocked || state.Agent.Works {
		return question.Question{}
	}
	if menu, found := m.findMenu(state); found {
		return menu.Question
	}
	isOnLine := state.Prompt.Kind != Screen || m.asksWithinScreen(state.Prompt)
	if !state.Waits() || !isOnLine || state.Agent.HasTerminal && !state.Agent.Blocked {
		return question.Question{}
	}
	return m.lineQuestion(state)
}

// ShowsQuestion says whether the output ends in the words of a question, though the program may have yet to read an answer.
func (m *Model) ShowsQuestion() bool {
	shown := m.beforeCursor()
	return cueOf(shown) == questionCue || shown == "" && m.askedOnLineAbove()
}

// asksWithinScreen is true of a field with a hint below it, of a job in a multiplexer, and of an editor's last row.
// A file in an editor or a pager may have such text too.
func (m *Model) asksWithinScreen(prompt Prompt) bool {
	if prompt.cue != questionCue || m.showsPager() {
		return false
	}
	_, row := m.Screen.Cursor()
	_, rows := m.Screen.Size()
	switch {
	case !m.Screen.Modes().AltScreen:
		return true
	case !m.endsOutput(), bytes.HasSuffix(m.draft.text, []byte(strings.TrimSpace(prompt.Text))): // as typed into an editor
		return false
	case row == rows-1:
		return !isEditorCommand(prompt.Text)
	case row == rows-2: // the last row of a full pane, or of an editor's text
		return question.ScreenOf(m.Screen).HasStatusBar()
	}
	return true
}

// AsksInPane says whether a question stands at the cursor of the alternate screen, where lines are not counted.
func (m *Model) AsksInPane(prompt Prompt) bool {
	return m.Screen.Modes().AltScreen && (prompt.Kind == Question || prompt.Kind == Screen && m.asksWithinScreen(prompt))
}

// HasLeft says whether the cursor's line has become something other than a question and the echo of keys.
func (m *Model) HasLeft(asked Prompt, keys string) bool {
	shown := m.beforeCursor()
	isOtherLine := !strings.Contains(shown, asked.Text) || m.leftInputLine() // which may ask the same again
	return m.Screen.Modes().CursorVisible && isOtherLine && !strings.HasSuffix(shown, keys)
}

// isEditorCommand is true of a command or a search that is being typed in vi or less.
func isEditorCommand(text string) bool {
	return strings.IndexAny(text, ":/?&!") == 0 && !strings.HasPrefix(text, "? ")
}

// MenuStands says whether a menu waits for keys on a screen that does not settle, or in a multiplexer.
func (m *Model) MenuStands(state State) bool {
	// A flood of output is not read cell by cell.
	isAnimated := m.activity.frames > 0 && state.Quiet >= minFrameTime
	// In a multiplexer, only the menu itself tells a dialog from the output of a command that is at work.
	mayBeDialogInPane := m.hostsShell && state.Quiet >= screenSettle && m.Screen.BeforeCursor() != ""
	if !state.mayRead || state.Agent.Works || !isAnimated && !mayBeDialogInPane {
		return false
	}
	_, found := m.findMenu(state)
	return found
}

// A shownMenu is the menu that the last look has found.
type shownMenu struct {
	content string
	since   time.Time
}

// findMenu is the menu that takes the keys, if one does.
func (m *Model) findMenu(state State) (menu question.Menu, found bool) {
	line, _ := state.Facts.Reader()
	modes := m.Screen.Modes()
	atCommandPrompt := state.Prompt.Kind.TakesCommand() && !state.Prompt.Displaced && m.endsOutput()
	mayBeFinder := strings.HasSuffix(state.Prompt.Text, ">") // whose query looks like a REPL's prompt
	if line.Canonical || atCommandPrompt && !mayBeFinder || m.promptIsMarked() || modes.CursorVisible && m.showsPager() {
		return menu, false
	}
	if atCommandPrompt && !question.MayShowFinder(m.Screen) {
		m.menu = shownMenu{}
		return menu, false
	}
	screen := question.ScreenOf(m.Screen)
	screen.FirstRow = m.firstRowOfCommand()
	menu, found = screen.Menu()
	if !found || atCommandPrompt && menu.Form != question.Finder || !m.takesKeys(menu, state) {
		m.menu = shownMenu{}
		return menu, false
	}
	// A screen that blinks or has a clock never settles, so it is enough that the menu itself stands still.
	if content := fmt.Sprint(m.inputs.All, menu.Question); content != m.menu.content {
		m.menu = shownMenu{content, state.at}
	}
	standsStill := state.at.Sub(m.menu.since) >= weakSettle && (m.last.changed || m.inputs.All == 0)
	return menu, state.Waits() || standsStill
}

// takesKeys tells a menu from text that looks like one, as in an editor or a chat's transcript.
func (m *Model) takesKeys(menu question.Menu, state State) bool {
	modes := m.Screen.Modes()
	switch {
	case menu.Form == question.Dialog, menu.Form == question.Finder, state.Agent.Blocked:
		return true
	case state.Agent.HasTerminal || state.Prompt.Kind.TakesCommand():
		return menu.Form == question.Numbered
	case !modes.CursorVisible:
		return menu.Asks || menu.Form == question.Numbered || state.Prompt.Kind == Screen
	}
	return menu.Asks && (!m.isFullScreen() || m.endsOutput() && m.beforeCursor() != ":" || menu.Form == question.Numbered && !m.showsEditor())
}

// showsEditor says whether the last rows have text, as the status line of an editor or a pager.
func (m *Model) showsEditor() bool {
	rows := m.Screen.Screen()
	return rows[len(rows)-1].Text() != "" || rows[max(len(rows)-2, 0)].Text() != ""
}

// firstRowOfCommand is the row below the command that was last entered, or 0 if that is not on the screen.
func (m *Model) firstRowOfCommand() int {
	if m.Screen.Modes().AltScreen || !m.last.prompt.LooksLikeShell() || m.Screen.CursorLine() <= m.last.line {
		return 0
	}
	first, line := 0, m.Screen.TopLine()
	for _, row := range m.Screen.Screen() {
		if line > m.last.line {
			break
		}
		first++
		if !row.Wrapped {
			line++
		}
	}
	return first
}

// lineQuestion is a question that is answered at the cursor.
func (m *Model) lineQuestion(state State) question.Question {
	prompt := state.Prompt
	if state.Draft.Standing && !m.draft.ahead {
		prompt = m.draft.prompt // without what has been typed so far
	}
	takesCommand := prompt.Kind.TakesCommand()
	if takesCommand && (prompt.Marked || prompt.Displaced || isShellLike(prompt.Text)) {
		return question.Question{}
	}
	found := question.OnLine(m.linesAboveCursor(), prompt.Text)
	asks := asksDespiteSign(prompt, found) || !takesCommand && m.isWordedAsQuestion(found, state)
	if !asks {
		return question.Question{}
	}
	line, _ := state.Facts.Reader()
	takesOneKey := !line.Canonical && (line.Echo || line.Signals && !line.Editor)
	for i := range found.Choices {
		choice := &found.Choices[i]
		if choice.Keys != "Enter" && (!takesOneKey || len(choice.Keys) > 1) {
			choice.Keys += " Enter"
		}
		if state.Draft.Standing {
			choice.Keys = "Ctrl-U " + choice.Keys
		}
	}
	return found
}

// asksDespiteSign is true of a question that ends as a REPL's prompt does: git's "What now>" below its list, or "Who are you? >".
func asksDespiteSign(prompt Prompt, found question.Question) bool {
	if prompt.Kind != Command {
		return false
	}
	words := strings.TrimRight(prompt.Text, " >❯›»")
	isSentence := strings.Contains(words, " ") && strings.HasSuffix(words, "?")
	return isSentence || found.Choices != nil && question.AsksToChoose(words)
}

// isWordedAsQuestion asks more of the words, the less sure it is that the program waits.
func (m *Model) isWordedAsQuestion(found question.Question, state State) bool {
	if found.Choices == nil && tellsHowToStop(found.Text) {
		return false
	}
	wording := cueOf(found.Text + " ")
	switch {
	case wording == questionCue, found.Choices != nil && (state.Prompt.Kind == Question || state.Evidence >= Mode), state.Reader.Password:
		return true
	case state.Evidence < Mode:
		return false
	case !m.Screen.Modes().CursorVisible: // a display such as top's leaves its cursor wherever it drew last
		return false
	}
	isSentence := wording == noCue && strings.Contains(found.Text, " ") && !showsProgress(found.Text)
	return wording == labelCue || isSentence || wording == commandCue && state.Reader.OwnShell
}

// linesAboveCursor is the lines on the screen between the last command and the cursor's line.
func (m *Model) linesAboveCursor() (lines []string) {
	_, cursorRow := m.Screen.Cursor()
	line := ""
	for _, row := range m.Screen.Screen()[min(m.firstRowOfCommand(), cursorRow):cursorRow] {
		for _, span := range row.Spans {
			line += span.Text
		}
		if !row.Wrapped {
			lines = append(lines, strings.TrimRight(line, " "))
			line = ""
		}
	}
	return lines
}
