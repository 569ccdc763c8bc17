package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"localterm/host/scrollback"
	"localterm/host/wire"
)

// Raw is output as the program wrote it.
type Raw struct {
	Data    []byte
	Cursor  string // where the next raw query goes on
	Dropped bool
}

// rawCursor starts the cursors of raw output, which count bytes and not lines.
const rawCursor = "b"

// Raw reads the log's bytes: those after query.Since, or else the last query.Lines lines.
func (s Session) Raw(query TailQuery) (Raw, error) {
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return Raw{}, err
	}
	defer log.Close()
	var raw Raw
	start, end := log.Span()
	if query.Since == "" {
		if raw.Data, err = lastRawLines(log, query.Lines); err != nil {
			return raw, err
		}
	} else {
		digits, isRaw := strings.CutPrefix(query.Since, rawCursor)
		since, err := strconv.ParseUint(digits, 10, 63)
		if err != nil || !isRaw && since != 0 {
			return raw, wire.Errorf(wire.CodeInvalid, "%q is not a cursor of raw output: take one from the JSON of `tail --raw`", query.Since)
		}
		if raw.Data, err = io.ReadAll(log.Bytes(int64(since), end)); err != nil {
			return raw, err
		}
		raw.Dropped, end = int64(since) < start, max(end, int64(since))
	}
	if s.Dir.Alive() { // the rest of a cut character is still to come
		whole := scrollback.WholeCharacters(raw.Data)
		raw.Data, end = raw.Data[:whole], end-int64(len(raw.Data)-whole)
	}
	raw.Cursor = rawCursor + strconv.FormatInt(end, 10)
	return raw, nil
}

func lastRawLines(log *scrollback.Log, lines int) ([]byte, error) {
	start, end := log.Span()
	for reach := int64(64 << 10); ; reach *= 16 {
		data, err := io.ReadAll(log.Bytes(end-reach, end))
		if err != nil {
			return nil, err
		}
		at := len(bytes.TrimSuffix(data, []byte{'\n'}))
		for found := 0; at >= 0 && found < lines; found++ {
			at = bytes.LastIndexByte(data[:at], '\n')
		}
		if at >= 0 && lines > 0 {
			return data[at+1:], nil
		}
		if end-reach <= start {
			for cut := 0; start > 0 && cut < utf8.UTFMax-1 && len(data) > 0 && !utf8.RuneStart(data[0]); cut++ {
				data = data[1:] // the log has rolled inside a character
			}
			return data, nil
		}
	}
}

// FollowRaw gives show the query's bytes, then new ones as they come, until the session ends.
func (s Session) FollowRaw(ctx context.Context, query TailQuery, show func(Raw) error) error {
	mark := wire.Mark{Output: -1}
	for {
		waitError := s.awaitOutput(ctx, &mark)
		if waitError != nil && !errors.Is(waitError, errGone) {
			return waitError
		}
		raw, err := s.Raw(query)
		if err == nil {
			err = show(raw)
		}
		if err != nil || waitError != nil {
			return err
		}
		query.Since = raw.Cursor
	}
}
