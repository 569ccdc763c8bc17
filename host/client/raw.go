package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Dropped bool   // the log lacks output that the query needed
}

// rawCursor is a place in the log's bytes. Gaps take no room there, so it also counts those at that offset which are behind the reader.
type rawCursor struct {
	offset int64
	gaps   int
}

func (c rawCursor) String() string {
	if c.gaps == 0 {
		return fmt.Sprintf("b%d", c.offset)
	}
	return fmt.Sprintf("b%d.%d", c.offset, c.gaps)
}

func parseRawCursor(shown string) (rawCursor, error) {
	numbers, isRaw := strings.CutPrefix(shown, "b")
	offsetDigits, gapDigits, _ := strings.Cut(numbers, ".")
	offset, offsetErr := strconv.ParseUint(offsetDigits, 10, 63)
	gaps, gapsErr := strconv.ParseUint(cmp.Or(gapDigits, "0"), 10, 31)
	wellFormed := offsetErr == nil && gapsErr == nil && (isRaw || shown == "0")
	if !wellFormed {
		return rawCursor{}, wire.Errorf(wire.CodeInvalid, "%q is not a cursor of raw output: take one from the JSON of `tail --raw`", shown)
	}
	return rawCursor{int64(offset), int(gaps)}, nil
}

// Raw reads the log's bytes: those after query.Since, or else the last query.Lines lines.
func (s Session) Raw(ctx context.Context, query TailQuery) (Raw, error) {
	stopped := s.logHasStopped(ctx) // asked first: if the log resumes meanwhile, it has the gap
	log, err := scrollback.Open(s.Dir)
	if err != nil {
		return Raw{}, err
	}
	defer log.Close()
	var raw Raw
	var from rawCursor
	start, end := log.Span()
	if query.Since == "" {
		var enough bool
		raw.Data, enough, err = lastRawLines(log, query.Lines)
		if enough {
			from.offset = end - int64(len(raw.Data))
		}
	} else {
		from, err = parseRawCursor(query.Since)
		if err != nil {
			return raw, err
		}
		raw.Data, err = io.ReadAll(log.Bytes(from.offset, end))
		end = max(end, from.offset)
	}
	if err != nil {
		return raw, err
	}
	if s.Dir.Alive() { // the rest of a cut character is still to come
		whole := scrollback.WholeCharacters(raw.Data)
		end -= int64(len(raw.Data) - whole)
		raw.Data = raw.Data[:whole]
	}
	raw.Dropped = stopped || from.offset < start || log.Gaps(from.offset, end) > from.gaps
	raw.Cursor = rawCursor{end, log.Gaps(end, end)}.String()
	return raw, nil
}

// lastRawLines reads the last lines of the log. enough is false if it had to return the whole log.
func lastRawLines(log *scrollback.Log, lines int) (data []byte, enough bool, err error) {
	start, end := log.Span()
	for reach := int64(64 << 10); ; reach *= 16 {
		data, err := io.ReadAll(log.Bytes(end-reach, end))
		if err != nil {
			return nil, false, err
		}
		at := len(bytes.TrimSuffix(data, []byte{'\n'}))
		for found := 0; at >= 0 && found < lines; found++ {
			at = bytes.LastIndexByte(data[:at], '\n')
		}
		if at >= 0 && lines > 0 {
			return data[at+1:], true, nil
		}
		if end-reach <= start {
			if start > 0 { // the log may have rolled inside a character
				data = skipPartialCharacter(data)
			}
			return data, false, nil
		}
	}
}

func skipPartialCharacter(data []byte) []byte {
	for range utf8.UTFMax - 1 {
		if len(data) == 0 || utf8.RuneStart(data[0]) {
			break
		}
		data = data[1:]
	}
	return data
}

// FollowRaw gives show the query's bytes, then new ones as they come, until the session ends.
func (s Session) FollowRaw(ctx context.Context, query TailQuery, show func(Raw) error) error {
	mark := wire.Mark{Output: -1}
	inGap := false
	for {
		waitError := s.awaitOutput(ctx, &mark)
		if waitError != nil && !errors.Is(waitError, errGone) {
			return waitError
		}
		raw, err := s.Raw(ctx, query)
		if err != nil {
			return err
		}
		sameGap := inGap && len(raw.Data) == 0 // it is told once
		if !sameGap {
			inGap = raw.Dropped
			err = show(raw)
		}
		if err != nil || waitError != nil {
			return err
		}
		query.Since = raw.Cursor
	}
}
