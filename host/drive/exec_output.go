package drive

import (
	"bytes"
	"strings"

	"localterm/host/shell"
	"localterm/host/text"
)

// execOutput is what a command writes between its marks. It is made from the bytes, and not from the screen,
// so it keeps tabs and blanks, and depends on nothing that an earlier command has done to the terminal.
type execOutput struct {
	transcript *text.Transcript
	clip       *text.Clip
	started    bool
	endsLine   bool   // the text so far is empty or ends in a newline
	prompt     string // that has come in place of the end mark
}

func newExecOutput(nonce string, limit int) *execOutput {
	o := &execOutput{clip: text.NewClip(limit), endsLine: true}
	o.transcript = text.NewTranscript(o.add)
	o.transcript.OnOSC = func(code int, payload []byte) {
		mark := string(payload)
		switch {
		case code != shell.MarkCode:
		case mark == "start;"+nonce && !o.started:
			o.transcript.Reset()
			o.started = true
		case strings.HasPrefix(mark, "end;"+nonce+";"):
			o.close()
		}
	}
	return o
}

func (o *execOutput) write(raw []byte) { o.transcript.Write(raw) }

func (o *execOutput) close() { o.transcript.Close() }

func (o *execOutput) add(final []byte) {
	if o.started && len(final) > 0 {
		o.clip.Add(final)
		o.endsLine = final[len(final)-1] == '\n'
	}
}

// dropPrompt notes that the text ends in a shell's prompt, which is none of it.
func (o *execOutput) dropPrompt(prompt string) { o.prompt = prompt }

// addScreen appends what a full-screen program shows.
func (o *execOutput) addScreen(screen string) {
	if !o.endsLine {
		screen = "\n" + screen
	}
	o.add([]byte(screen + "\n"))
}

// text is the output. hint says how to read what a cut leaves out.
func (o *execOutput) text(hint string) (output []byte, truncated bool) {
	o.clip.Hint = hint
	output, truncated = o.clip.Exact()
	if before, found := bytes.CutSuffix(bytes.TrimRight(output, " "), []byte(o.prompt)); found && o.prompt != "" {
		output = before
	}
	return output, truncated
}
