package drive

import (
	"slices"
	"strings"

	"localterm/host/keys/typing"
	"localterm/host/session"
)

// How a turn makes sure that each line of output is returned exactly once. All of it runs under the lock.

// echoReach is how far below its prompt an echo is looked for.
const echoReach = 8

// beginStep ends the step before, and notes how the screen stands before anything is typed.
func (t *turn) beginStep(state session.State) {
	if t.typed {
		t.endStep(state)
	}
	if t.earlier == nil {
		t.earlier = t.driver.collectEarlier(state)
	}
	t.stepMark = t.driver.markHere()
	if !t.typed {
		t.firstMark = t.stepMark
		t.driver.paneEcho = t.paneEcho(state)
	}
	t.typed = true
	t.commandCode = nil
	t.output.beginStep()
}

func (t *turn) endStep(state session.State) (promptText string) {
	t.keepLinesAboveEcho()
	if t.outputLine == nil {
		t.outputLine = new(t.output.echoLine)
		if t.output.step.echoed && !t.output.fromScreen {
			*t.outputLine++
			t.firstMark.from = *t.outputLine
		}
	}
	return t.output.endStep(state)
}

// keepLinesAboveEcho adds to the earlier output what a background job has printed while a step was being typed.
func (t *turn) keepLinesAboveEcho() {
	screen := t.driver.model.Screen
	step := t.output.step
	echoLine := t.output.echoLine
	keys := strings.TrimSpace(typing.Unbracketed(step.keys))
	atCommandPrompt := step.state.Prompt.Kind.TakesCommand() && !step.state.Agent.HasTerminal && !t.output.fromScreen
	if !step.echoed || !atCommandPrompt || keys == "" {
		return
	}
	var lines []numberedLine
	first := t.stepMark.firstNew()
	u := &unread{driver: t.driver, mark: t.stepMark}
	u.out = func(number int64, line string, _ bool) { lines = append(lines, numberedLine{number, line}) }
	nearEcho := func(number int64, row []byte, last bool) {
		if number >= first && number <= echoLine+echoReach {
			u.row(number, row, last)
		}
	}
	screen.History(first, nearEcho)
	screen.Primary(nearEcho)
	// An echo that the line editor has reworded, or spread over lines, cannot be told from output.
	echo := slices.IndexFunc(lines, func(line numberedLine) bool { return strings.Contains(line.text, keys) })
	for i, line := range lines {
		if echo < 0 || line.number > echoLine {
			return
		}
		if i == echo {
			line.text = line.text[strings.LastIndex(line.text, keys)+len(keys):]
		}
		hasTextAfterEcho := line.number < echoLine && line.text != ""
		if i != echo || hasTextAfterEcho {
			t.earlier.add(line.number, line.text, true)
		}
	}
}

// markReplied marks the reply's output as read. If the caller has gone, that waits until a retry gets the reply.
func (t *turn) markReplied() {
	d := t.driver
	mark := d.markHere()
	if t.typed && d.model.Screen.Modes().AltScreen {
		mark = t.firstMark // a full screen has stood for the output, so what came before it is still to be given
	}
	if !t.caller.Gone() {
		if t.collectsOutput() {
			d.lastEnd = commandEnd{}
		}
		d.setRead(mark)
		return
	}
	reads := d.reads
	t.caller.OnRetry(func() {
		d.terminal.Locked(func() {
			if d.reads == reads { // no other call has read on
				d.setRead(mark)
			}
		})
	})
}
