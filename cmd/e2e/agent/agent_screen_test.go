package agent_test

import (
	"testing"

	"localterm/cmd/e2e"
)

// runInlineAgent runs Python that is known by patterns alone, and draws below what is on the screen.
func runInlineAgent(u *e2e.User, source string) string {
	u.Helper()
	u.Write("state/agent-patterns.json", `{"inline":{"programs":["inline"],"screen":{"blocked":["Allow it\\?"],"idle":["box>"]}}}`)
	const start = "import os, termios, time, tty\ntty.setcbreak(0)\nos.write(1, b'\\x1b[?2004h')\n"
	return u.Start("--", e2e.Python(u, "python3"), u.Write("inline.py", start+source))
}

func TestARevivedAgentIsNotBlockedByItsLastRunsDialog(t *testing.T) {
	u := e2e.NewUser(t)
	id := runInlineAgent(u, `
os.write(1, b'box> ' if os.path.exists('again') else b'Allow it?\n')
os.read(0, 1)`)
	awaitState(u, id, "blocked")
	u.OK("kill", id)
	u.Write("again", "")
	u.OK("revive", id)
	awaitState(u, id, "idle")
}

func TestATurnWaitsForTheDialogOfAReportedBlock(t *testing.T) {
	u := e2e.NewUser(t)
	id := runInlineAgent(u, `
os.write(1, b'\x1b]7501;state=idle\x07box> ')
while not os.read(0, 100).endswith(b'\n'): os.write(1, b'go')
os.write(1, b'\x1b]7501;state=blocked\x07')
time.sleep(0.5)
os.write(1, b'\nRun it?\n> 1. Yes\n  2. No\n')
os.read(0, 1)`)
	awaitState(u, id, "idle")
	e2e.Equal(t, "the question", e2e.Ask[e2e.AgentNews](u, "turn", id, "go").Question, "Run it?")
}

func TestAnUnknownAgentsStalledSpinnerDoesNotEndItsTurn(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off")
	id := u.Start("--", e2e.Python(u, "python3"), "-c", `
import os, time, tty
tty.setcbreak(0)
def draw(status): os.write(1, f'\x1b[2J\x1b[H{status}\n> \nfooter\x1b[2;3H'.encode())
draw('Welcome')
while not os.read(0, 100).endswith(b'\n'): os.write(1, b'go')
draw('Thinking (0s · esc to cancel)')
time.sleep(2)
draw('The answer')
os.read(0, 1)`)
	u.AwaitText(id, "Welcome")
	u.Turn(id, "go")
	e2e.Contains(t, "the screen", u.OK("session", "capture", id), "The answer")
}

func TestEnterWaitsUntilASlowAgentShowsTheText(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_PROBE=off") // which cannot see into a real agent's event loop either
	id := runInlineAgent(u, `
os.write(1, b'box>\nits footer\x1b[A')
os.read(0, 100)
time.sleep(1)
termios.tcflush(0, termios.TCIFLUSH)
os.write(1, b'hello')
os.read(0, 1)
os.write(1, b'\n\nsubmitted\n')
os.read(0, 1)`)
	awaitState(u, id, "idle")
	u.OK("tell", id, "hello")
	u.OK("wait-idle", id) // it waits for the held text too
	e2e.Contains(t, "the screen", u.OK("tail", id), "submitted")
}

func TestAUsersAgentMayReadPlainLines(t *testing.T) {
	u := e2e.NewUser(t)
	u.Write("state/agent-patterns.json", `{"mine":{"programs":["plain"],"screen":{"blocked":["Allow .*\\?"],"idle":[">( |$)"]}}}`)
	id := u.Start("--", "sh", u.Write("plain.sh", `while printf '> ' && read line; do printf 'Allow rm? '; read answer; done`))
	awaitState(u, id, "idle")
	for _, text := range []string{"ask", "not for the prompt"} {
		news := e2e.Ask[e2e.AgentNews](u, "turn", id, text)
		e2e.Equal(t, text, news.Reason+": "+news.Question, "blocked: Allow rm?")
	}
}
