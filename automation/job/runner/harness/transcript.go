package harness

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"
)

const (
	maxTranscriptLine    = 2 << 20
	maxTranscriptEntries = 10000
	maxTranscriptText    = 16 << 20
	maxOutputLines       = 2000
	maxOutputText        = 50000
)

// Transcript reads a thread's file. It leaves out what came after until, unless that is zero.
func Transcript(path string, until time.Time, redactor Redactor) ([]Entry, error) {
	j := entryLog{redactor: redactor, maxEntries: maxTranscriptEntries, maxText: maxTranscriptText, clipTool: clipOutput, entries: []Entry{}}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return j.entries, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	err = eachLine(file, maxTranscriptLine, func(line []byte, whole bool) {
		if !whole {
			return
		}
		r, _ := parseRecord(line)
		if at, _ := time.Parse(time.RFC3339, r.Timestamp); until.IsZero() || !at.After(until) {
			j.addLine(r)
		}
	})
	return j.entries, err
}

func (j *entryLog) addLine(r record) {
	m := r.Message
	switch {
	case r.Type == "compaction":
		j.add(Entry{Type: "compaction", Summary: new(j.clean(r.Summary)), TokensBefore: r.TokensBefore})
	case r.Type != "message":
	case m.Role == "assistant":
		if entry := j.assistant(m.Content); entry.size() > 0 {
			j.add(entry)
		}
	case m.Role == "toolResult":
		j.addTool(m.ToolCallID, m.ToolName, m.Content)
	case m.Role == "user":
		for _, b := range m.Content {
			switch b.Type {
			case "text":
				j.addText("user", b.Text)
			case "tool_result":
				j.addTool(b.ToolUseID, "", b.Content)
			}
		}
	}
}

func clipOutput(text string) string {
	kept := firstOf(text, maxOutputText)
	if lines := strings.SplitN(kept, "\n", maxOutputLines+1); len(lines) > maxOutputLines {
		kept = strings.Join(lines[:maxOutputLines], "\n")
	}
	if len(kept) < len(text) {
		kept += "\n…[output truncated]"
	}
	return kept
}
