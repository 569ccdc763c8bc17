package scrollback

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"localterm/host/wire"
)

// CastHeader is what a recording says about itself.
type CastHeader struct {
	Version   int               `json:"version"`
	Width     int               `json:"width"`
	Height    int               `json:"height"`
	Timestamp int64             `json:"timestamp"`
	Command   string            `json:"command,omitempty"`
	Title     string            `json:"title,omitempty"`
	Env       map[string]string `json:"env"`
	Dropped   bool              `json:"dropped,omitempty"` // some of the output is not in it
}

// WriteCast writes the log as an asciicast v2 recording. A log that has rolled begins with its screen at that time.
func (l *Log) WriteCast(w io.Writer, header CastHeader) error {
	if len(l.records) == 0 {
		return errors.New("the session's log has no index, so its timing is not known")
	}
	out := bufio.NewWriter(w)
	c := castWriter{encoder: json.NewEncoder(out), began: l.records[0].time}
	c.encoder.SetEscapeHTML(false)
	header.Version = 2
	header.Timestamp = c.began / 1000
	header.Env = map[string]string{"TERM": "xterm-256color"}
	header.Width, header.Height = wire.DefaultCols, wire.DefaultRows
	if screen := restore(l.records[0]); screen != nil {
		header.Width, header.Height = screen.Size()
	}
	c.write(header)

	_, end := l.Span()
	for i, r := range l.records {
		c.at = max(c.at, r.time-c.began)
		startsAfterRoll := i == 0 && r.offset > 0
		if r.kind == kindResize {
			size := resizeOf(r)
			c.event("r", fmt.Sprintf("%dx%d", size.Cols, size.Rows))
		} else if r.kind == kindGap || startsAfterRoll {
			if screen := restore(r); screen != nil {
				c.event("o", string(screen.Snapshot(0)))
			}
		}
		next := end
		if i+1 < len(l.records) {
			next = l.records[i+1].offset
		}
		output, err := io.ReadAll(l.Bytes(r.offset, next))
		if err != nil {
			return fmt.Errorf("read the session's log: %w", err)
		}
		c.output(output)
	}
	c.event("o", string(c.cut))
	return errors.Join(c.err, out.Flush())
}

type castWriter struct {
	encoder   *json.Encoder
	began, at int64
	cut       []byte // the start of a character that the next output finishes
	err       error
}

func (c *castWriter) write(line any) {
	if c.err == nil {
		c.err = c.encoder.Encode(line)
	}
}

func (c *castWriter) event(kind, data string) {
	if data != "" {
		c.write([]any{float64(c.at) / 1000, kind, data})
	}
}

func (c *castWriter) output(data []byte) {
	data = append(c.cut, data...)
	whole := WholeCharacters(data)
	c.event("o", string(data[:whole]))
	c.cut = data[whole:]
}

// WholeCharacters is the length of data without a character that is cut off at its end.
func WholeCharacters(data []byte) int {
	for i := len(data) - 1; i >= 0 && i > len(data)-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) && !utf8.FullRune(data[i:]) {
			return i
		}
	}
	return len(data)
}
