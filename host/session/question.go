package session

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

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
	if state.Reader.Password && found.Text == "" && state.Waits() {
		found.Text = "Password:"
	}
	if found.Text == "" {
		return wire.Asked{}
	}
	id := fnv.New64a()
	fmt.Fprintln(id, m.activity.started.UnixNano(), m.inputs.All, m.Screen.CursorLine(), found)
	return wire.Asked{Question: agentstate.OneLine(found.Text), QuestionID: strconv.FormatUint(id.Sum64(), 36), Choices: found.Choices}
}

func (m *Model) findQuestion(state State) question.Question {
	if !state.Waits() || state.Prompt.Kind == Screen || state.Agent.HasTerminal {
		return question.Question{}
	}
	return m.lineQuestion(state)
}

// lineQuestion is a question that is answered at the cursor.
func (m *Model) lineQuestion(state State) question.Question {
	prompt := state.Prompt
	if state.Draft.Standing && !m.draft.ahead {
		prompt = m.draft.prompt // without what has been typed so far
	}
	if prompt.Kind.TakesCommand() {
		return question.Question{}
	}
	found := question.OnLine(m.linesAboveCursor(), prompt.Text)
	if !isWordedAsQuestion(found, state) {
		return question.Question{}
	}
	line, _ := state.Facts.Reader()
	takesOneKey := !line.Canonical && line.Echo
	for i := range found.Choices {
		choice := &found.Choices[i]
		if !takesOneKey || len(choice.Keys) > 1 {
			choice.Keys += " Enter"
		}
		if state.Draft.Standing {
			choice.Keys = "Ctrl-U " + choice.Keys
		}
	}
	return found
}

// isWordedAsQuestion asks more of the words, the less sure it is that the program waits.
func isWordedAsQuestion(found question.Question, state State) bool {
	wording := cueOf(found.Text + " ")
	switch {
	case wording == questionCue, found.Choices != nil && state.Prompt.Kind == Question, state.Reader.Password:
		return true
	case state.Evidence < Mode:
		return false
	}
	isSentence := wording == noCue && strings.Contains(found.Text, " ") && !showsProgress(found.Text)
	return wording == labelCue || isSentence || wording == commandCue && state.Reader.OwnShell
}

// linesAboveCursor is the lines on the screen between the last command and the cursor's line.
func (m *Model) linesAboveCursor() (lines []string) {
	_, cursorRow := m.Screen.Cursor()
	line := ""
	for _, row := range m.Screen.Screen()[:cursorRow] {
		for _, span := range row.Spans {
			line += span.Text
		}
		if !row.Wrapped {
			lines = append(lines, strings.TrimRight(line, " "))
			line = ""
		}
	}
	if !m.Screen.Modes().AltScreen && m.last.prompt.Kind.TakesCommand() {
		printed := int(m.Screen.CursorLine() - m.last.line - 1)
		if printed >= 0 && printed < len(lines) {
			lines = lines[len(lines)-printed:]
		}
	}
	return lines
}
