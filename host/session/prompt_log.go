package session

import (
	"slices"
	"strings"

	"localterm/host/text"
)

const (
	maxLoggedLines = 1024
	// maxPromptHeight keeps a stray start mark from making a prompt of a command's output.
	maxPromptHeight = 8
)

// A promptLog is where the prompts of shells and REPLs have stood, so that they can be told from output afterwards.
type promptLog struct {
	lines []promptLine // in order
	// open is true while no line has been entered at the last one.
	open bool
	// typedAhead is true if prompts may have passed by unseen.
	typedAhead bool
	// movedTo is where the last marked prompt begins, if it has been drawn again below its start mark.
	movedTo int64
}

// A promptLine is one line of a prompt, as it was drawn.
type promptLine struct {
	number  int64
	output  string // before the prompt
	text    string // without blanks at its end
	right   string // the prompt at the right edge
	entered bool   // a command was typed after it
}

// logPrompt notes a prompt that ends at the cursor.
func (m *Model) logPrompt(prompt Prompt) {
	log, cursor := &m.promptLog, m.Screen.CursorLine()
	if !prompt.Kind.TakesCommand() || m.Screen.Modes().AltScreen || m.followsOpenPrompt(prompt) {
		return
	}
	first, output := prompt.FirstLine, prompt.Output
	if prompt.Marked && log.movedTo > first {
		first = log.movedTo
		output = ""
	}
	if first > cursor || cursor-first >= maxPromptHeight {
		first = cursor
		output = ""
	}
	last := promptLine{number: cursor, text: prompt.Text}
	if first == cursor {
		last.output = output
	}
	last.right, _ = m.Screen.AfterCursor()
	if last.right == "" && len(log.lines) > 0 { // it is drawn after the end mark
		last.right = log.lines[len(log.lines)-1].right
	}

	log.lines = slices.DeleteFunc(log.lines, func(l promptLine) bool { return l.number >= first })
	m.Screen.Primary(text.Join(func(number int64, line string) {
		switch {
		case number == first-1:
			m.logNewlineMark(number, line)
		case number == first && number < cursor && strings.HasPrefix(line, output):
			log.lines = append(log.lines, promptLine{number: number, output: output, text: line[len(output):]})
		case number > first && number < cursor:
			log.lines = append(log.lines, promptLine{number: number, text: line})
		}
	}))
	log.lines = append(log.lines, last)
	log.lines = log.lines[max(len(log.lines)-maxLoggedLines, 0):]
	log.open = true
}

// followsOpenPrompt is true of text that only seems a prompt, as a background job has left it at a line editor's cursor.
func (m *Model) followsOpenPrompt(prompt Prompt) bool {
	log := &m.promptLog
	if prompt.Marked || !log.open || len(log.lines) == 0 {
		return false
	}
	open := log.lines[len(log.lines)-1]
	return promptPattern(prompt.Text) != promptPattern(open.text) && prompt.cue != commandCue
}

// logNewlineMark notes the sign with which zsh and fish end output that had no final newline.
func (m *Model) logNewlineMark(number int64, line string) {
	output := strings.TrimSuffix(text.TrimNewlineMark(line+"\n", m.Screen), "\n")
	if _, logged := m.promptLog.find(number); !logged && output != line {
		m.promptLog.lines = append(m.promptLog.lines, promptLine{number: number, output: output, text: line[len(output):]})
	}
}

// logMarkedPrompt is called at a prompt's end mark. One that is redrawn has had no new start mark.
func (m *Model) logMarkedPrompt(redrawn bool) {
	k := &m.marks
	shown := k.shown
	if k.firstLine == k.lastLine {
		shown = strings.TrimPrefix(shown, k.output)
	}
	switch {
	case !redrawn:
		m.promptLog.movedTo = 0
	case m.promptLog.endsAbove(k.lastLine):
		m.promptLog.movedTo = m.movedPromptStart()
	}
	m.logPrompt(Prompt{Kind: Command, Marked: true, FirstLine: k.firstLine, Output: k.output, Text: strings.TrimRight(shown, " ")})
	if lines := m.promptLog.lines; len(lines) > 0 && (m.last.typedAhead || !m.promptIsMarked()) {
		lines[len(lines)-1].entered = true // its line is there already
	}
}

func (p *promptLog) endsAbove(line int64) bool {
	return len(p.lines) > 0 && p.lines[len(p.lines)-1].number < line
}

// movedPromptStart is where the last prompt begins now that it is drawn again further down, as after Ctrl-L or a job's notice.
// Only lines that look as its own did count, since output may stand between the two.
func (m *Model) movedPromptStart() int64 {
	shown := map[int64]string{}
	m.Screen.Primary(text.Join(func(number int64, line string) { shown[number] = line }))
	first, old := m.Screen.CursorLine(), m.promptLog.lines
	for i := len(old) - 2; i >= 0 && old[i].number >= m.marks.firstLine; i-- {
		above, onScreen := shown[first-1]
		if !onScreen || promptPattern(above) != promptPattern(old[i].text) {
			break
		}
		first--
	}
	return first
}

// logEntry is called when a line has been entered, whose first key was typed in line start.
func (m *Model) logEntry(start int64) {
	log := &m.promptLog
	log.open = false
	log.typedAhead = log.typedAhead || m.last.typedAhead
	if i, found := log.find(start); found {
		log.lines[i].entered = true
	}
}

func (p *promptLog) find(number int64) (index int, found bool) {
	return slices.BinarySearchFunc(p.lines, number, func(l promptLine, number int64) int { return int(l.number - number) })
}

// ForgetPrompts says that WithoutPrompt will not be asked about the lines before this one.
func (m *Model) ForgetPrompts(before int64) {
	log := &m.promptLog
	kept, _ := log.find(before)
	log.lines = slices.Delete(log.lines, 0, kept)
	log.typedAhead = m.last.typedAhead && !log.open
}

// WithoutPrompt is a line without the prompt that was drawn in it. A prompt stays before a command that was entered at it.
// bare is true if the line was nothing but a prompt.
func (m *Model) WithoutPrompt(number int64, line string) (rest string, bare bool) {
	i, found := m.promptLog.find(number)
	if !found {
		return line, m.promptLog.typedAhead && m.isOnlyPrompts(line)
	}
	prompt := m.promptLog.lines[i]
	line = withoutRightPrompt(line, prompt.right)
	if !strings.HasPrefix(line, strings.TrimRight(prompt.output, " ")) { // a line editor redraws from the left edge
		prompt.output = ""
	}
	after, stands := strings.CutPrefix(line, strings.TrimRight(prompt.output+prompt.text, " "))
	switch {
	case !stands:
		return line, line == ""
	case after == "":
		return strings.TrimRight(prompt.output, " "), strings.TrimSpace(prompt.output) == ""
	case prompt.entered && !m.isOnlyPrompts(after):
		return line, false
	case prompt.entered:
		return prompt.output, prompt.output == ""
	case prompt.text == "":
		return line, false
	}
	return prompt.output + strings.TrimPrefix(after, " "), false
}

// isOnlyPrompts says whether line is a known prompt without marks, once or several times.
func (m *Model) isOnlyPrompts(line string) bool {
	return line != "" && slices.ContainsFunc(m.prompts, func(known *knownPrompt) bool {
		isRepeated := func() bool { return strings.TrimSpace(strings.ReplaceAll(line+" ", known.shown, "")) == "" }
		return known.kind == Command && !known.marked && isRepeated()
	})
}

// withoutRightPrompt takes right off the end of line, whatever its clock or counter has come to.
func withoutRightPrompt(line, right string) string {
	right = strings.TrimSpace(right)
	if right == "" {
		return line
	}
	const gap = "  "
	for end := len(line); ; {
		end = strings.LastIndex(line[:end], gap)
		if end < 0 {
			return line
		}
		if promptPattern(line[end:]) == promptPattern(right) {
			return strings.TrimRight(line[:end], " ")
		}
	}
}

// LooksLikeOne says whether a prompt is worded as prompts and questions are. Other text at the cursor may as well be output.
func (p Prompt) LooksLikeOne() bool { return p.cue != noCue }
