package drive

import (
	"strings"

	"localterm/host/session"
)

// A shell in tmux or screen scrolls within a full screen, which has no history here. All of this runs under the lock.

const scrolledOffNote = "[... the typed line has left the screen, so output may be missing; " +
	"look in the multiplexer's history, or send the output to a file ...]"

// maxEchoRunes keeps the search for an echo within one row, as a pane may stand beside it.
const maxEchoRunes = 24

// paneEcho is how a command that is typed at a prompt on a full screen will show, without blanks. Elsewhere it is "".
func (t *turn) paneEcho(state session.State) string {
	inPane := t.driver.model.Screen.Modes().AltScreen && state.Prompt.Kind.TakesCommand() && !state.Agent.HasTerminal
	firstLine, _, _ := strings.Cut(strings.TrimSpace(strings.Join(t.lines, "\n")), "\n")
	command := []rune(withoutBlanks(firstLine))
	if !inPane || len(command) == 0 {
		return ""
	}
	// The prompt's sign tells the echo from output with the same words. A theme may redraw the rest of the prompt.
	prompt := []rune(withoutBlanks(state.Prompt.Text))
	sign := prompt[max(len(prompt)-1, 0):]
	return string(sign) + string(command[:min(len(command), maxEchoRunes)])
}

// hasScrolledOff says whether the command that the last turn has typed in a pane is gone from it, other than by `clear` or an editor.
func (d *Driver) hasScrolledOff() bool {
	screen := d.model.Screen
	isGone := screen.Modes().AltScreen && !strings.Contains(withoutBlanks(screen.ScreenText()), d.paneEcho)
	return isGone && d.model.PaneMayHaveScrolled()
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }
