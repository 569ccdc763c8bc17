package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// jsonPieceBytes is how much of a line is encoded at a time.
const jsonPieceBytes = 32 << 10

// tailJSON is what `tail --json` prints. Text and Partial each become one string.
type tailJSON struct {
	Text    []string
	Lines   int // tells one empty line from none
	Partial []string
	Cursor  string
	Dropped bool
}

// printTailJSON writes in pieces: the text can be as large as the log, and encoding it whole would copy it three times.
func (c *console) printTailJSON(tail tailJSON) error {
	out := bufio.NewWriterSize(c.stdout, 64<<10)
	fmt.Fprint(out, `{"text":`)
	writeJSONString(out, tail.Text...)
	fmt.Fprintf(out, `,"lines":%d,"partial":`, tail.Lines)
	writeJSONString(out, tail.Partial...)
	fmt.Fprint(out, `,"cursor":`)
	writeJSONString(out, tail.Cursor)
	fmt.Fprintf(out, `,"dropped":%t}`+"\n", tail.Dropped)
	return out.Flush()
}

// writeJSONString writes lines as one string, with newlines between them. Flush reports a failure.
func writeJSONString(out *bufio.Writer, lines ...string) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = out.WriteByte('"')
	for i, line := range lines {
		if i > 0 {
			_, _ = out.WriteString(`\n`)
		}
		for line != "" {
			end := pieceEnd(line)
			encoded.Reset()
			_ = encoder.Encode(line[:end])                                   // a string always encodes
			_, _ = out.Write(encoded.Bytes()[1 : encoded.Len()-len("\"\n")]) // without its quotes
			line = line[end:]
		}
	}
	_ = out.WriteByte('"')
}

// pieceEnd is where to cut text so that no character is split.
func pieceEnd(text string) int {
	end := min(len(text), jsonPieceBytes)
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return end
}
