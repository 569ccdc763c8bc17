package history

import (
	"bytes"
	"fmt"
	"io"
	"regexp"

	"localterm/host/scrollback"
	"localterm/host/text"
	"localterm/host/wire"
)

// endBytes is how much of the output's end is searched for what the shell has added.
const endBytes = 8 << 10

// zshLineEnd is what zsh prints before its hooks mark a command's end: a sign, and blanks that wrap if the last line is unfinished.
const zshLineEnd = `(?:(?:\x1b\[[0-9;]*m)+[%#](?:\x1b\[[0-9;]*m)+)? +\r *\r(?:\x1b\][^\a]*\a)+$`

// span is the offsets of an entry's output, as far as it has come.
func span(log *scrollback.Log, entry wire.HistoryEntry) (from, to int64) {
	_, end := log.Span()
	if entry.To == 0 {
		return entry.From, end
	}
	return entry.From, entry.To
}

// IsDropped says whether the log lacks some or all of an entry's output, as it has rolled or the disk was full.
func IsDropped(log *scrollback.Log, entry wire.HistoryEntry) bool {
	start, _ := log.Span()
	from, to := span(log, entry)
	return from < start || log.Gaps(from, to) > 0
}

// Output is what a command has written, made from its bytes as the output of an exec is. Past limit, its middle is left out.
func Output(log *scrollback.Log, entry wire.HistoryEntry, limit int) (output []byte, truncated bool, err error) {
	clip := text.NewClip(limit)
	transcript := text.NewTranscript(clip.Add)
	from, to := span(log, entry)
	split := max(from, to-endBytes)
	if _, err := io.Copy(transcriptWriter{transcript}, log.Bytes(from, split)); err != nil {
		return nil, false, fmt.Errorf("read the session's log: %w", err)
	}
	end, err := io.ReadAll(log.Bytes(split, to))
	if err != nil {
		return nil, false, fmt.Errorf("read the session's log: %w", err)
	}
	transcript.Write(regexp.MustCompile(zshLineEnd).ReplaceAll(end, nil))
	transcript.Close()
	output, truncated = clip.Exact()
	if before, found := bytes.CutSuffix(bytes.TrimRight(output, " \r\n"), []byte(entry.Prompt)); found && entry.Prompt != "" {
		output = before
	}
	return output, truncated, nil
}

type transcriptWriter struct{ transcript *text.Transcript }

func (w transcriptWriter) Write(raw []byte) (int, error) {
	w.transcript.Write(raw)
	return len(raw), nil
}
