package host

import (
	"strings"

	"localterm/host/ready"
	"localterm/host/text"
	"localterm/host/typing"
	"localterm/host/wire"
)

// All of these but reply run under mu.

// add takes output that is final.
func (t *turn) add(output []byte) {
	t.output.Add(output)
	if t.until != nil {
		t.until.Add(output)
	}
}

// skipRedraw starts the output afresh once a line editor has handed over a paste, since one
// that did not fit the screen may be drawn again after Enter.
func (t *turn) skipRedraw() {
	if t.screen.Modes().AltScreen {
		return
	}
	t.echoLine = t.acceptedLine()
	*t.recorder, t.output = *text.RecordBelow(t.echoLine+1, t.add), text.NewClip(t.request.MaxBytes)
	if t.until != nil {
		t.until.Reset()
	}
}

// followShrunkPrompt keeps the first lines of output where a prompt gives up rows at Enter, as transient ones do.
func (t *turn) followShrunkPrompt() {
	t.stepPrompt = noPrompt
	t.raiseEcho(t.acceptedLine())
}

// findShrunkPrompt does that by the echo, for a line that has begun no command, as one with a syntax error.
func (t *turn) findShrunkPrompt() {
	echo, typed := t.echoLine, strings.Join(typing.Lines(string(t.request.Bytes())), "\n")
	t.screen.Primary(text.Join(func(number int64, line string) {
		if number >= t.stepPrompt && number <= t.echoLine && typing.Echoed(line, typed) {
			echo = number
		}
	}))
	t.raiseEcho(echo)
}

func (t *turn) raiseEcho(line int64) {
	if line < t.echoLine && !t.screen.Modes().AltScreen {
		t.echoLine, *t.recorder = line, *text.RecordBelow(line+1, t.add)
	}
}

// acceptedLine is where the input ends as a line editor hands it over, which is before or after its newline.
func (t *turn) acceptedLine() int64 {
	if t.screen.BeforeCursor() == "" {
		return t.screen.CursorLine() - 1
	}
	return t.screen.CursorLine()
}

// search looks for the awaited text in what is new.
func (t *turn) search() {
	if !t.screen.Modes().AltScreen {
		above, rest := t.recorder.Screen(t.screen, t.screen.CursorLine())
		t.until.Search(above + rest)
		return
	}
	// A full screen has no line below the echo, so the echo is taken out by its text.
	screen := t.screen.ScreenText()
	if t.fromScreen {
		for _, line := range typing.Lines(string(t.request.Bytes())) {
			screen = strings.Replace(screen, line, "", 1)
		}
	}
	t.until.Search(screen)
}

// closeStep adds what the step has left on the screen, but for the prompt, which it returns.
func (t *turn) closeStep(atPrompt bool) (prompt string) {
	if t.recorder == nil {
		return ""
	}
	t.unwatch()
	if t.stepPrompt != noPrompt {
		t.findShrunkPrompt()
	}
	cursor := t.screen.CursorLine()
	split := cursor
	// A shell's mark says where the prompt begins, even if that is some lines up or after a blank.
	marked := atPrompt && t.promptIsMarked(cursor)
	if marked {
		split = t.shell.promptLine
	}
	above, rest := t.recorder.Screen(t.screen, split)
	t.recorder = nil
	if atPrompt && !t.screen.Modes().AltScreen {
		above = text.TrimNewlineMark(above, t.screen)
		line := t.atCursor()
		var output string
		output, prompt = typing.SplitPrompt(line, t.opening)
		switch {
		case marked:
			if rest, prompt = strings.TrimRight(t.shell.unfinished, " "), line; split == cursor {
				prompt = strings.TrimPrefix(line, t.shell.unfinished)
			}
		case cursor == t.echoLine: // the line began before this step
			rest = strings.TrimSuffix(rest, prompt)
		case output == "" && (len(line) > maxPromptBytes || t.startsAboveScreen(cursor)):
			prompt = ""
		case line != "":
			rest = output
		}
	}
	t.add([]byte(above))
	if rest != "" {
		t.add([]byte(rest + "\n"))
	}
	return prompt
}

func (t *turn) promptIsMarked(cursor int64) bool {
	s := &t.shell
	return s.phase == atPrompt && s.inputLine == cursor && t.echoLine < s.promptLine && s.promptLine <= cursor
}

// maxPromptBytes is where an unfinished line stops being a likely prompt.
const maxPromptBytes = 512

func (h *Host) startsAboveScreen(line int64) (above bool) {
	h.screen.History(line, func(int64, []byte, bool) { above = true })
	return above
}

func (t *turn) reply(reason string) wire.TurnReply {
	m := t.observe()
	defer t.mu.Unlock()
	reply := wire.TurnReply{
		Reason: reason, Ready: m.ready, ExitCode: t.meta.ExitCode,
		Typed: t.typed, LinesLeft: t.linesLeft, Cursor: t.screen.CursorLine(), HumanInput: t.person.inputs != t.personInputs,
	}
	if reason == wire.ReasonBlocked {
		reply.Question = t.agent.Question
	}
	reading := m.ready == ready.Prompt || reason == wire.ReasonQuiet && m.ready != ready.Busy
	if reply.Prompt = t.closeStep(!m.exited && (reason == wire.ReasonPrompt || reading || t.promptIsBack(m))); t.typed {
		t.prompt = reply.Prompt
	}
	if t.typed && t.screen.Modes().AltScreen {
		t.output = text.NewClip(t.request.MaxBytes)
		t.output.Add([]byte(t.screen.ScreenText()))
	}
	reply.Output, reply.Truncated = t.output.Text()
	return reply
}
