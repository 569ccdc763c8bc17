// Package scrollback keeps a session's raw output on disk, and replays it.
//
// The log is a few segments. Each is named by the offset of its first byte in the whole stream,
// and has an index: scrollback.OFFSET.idx beside scrollback.OFFSET.log, or beside scrollback.log
// for the newest. The log is the one truth; an emulator is a cache of it.
package scrollback

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"localterm/registry"
)

// An index is indexHeader and then records: a kind, and as unsigned varints the offset in the
// segment, the time in epoch milliseconds and the payload's length, then the payload.
const indexHeader = "localterm index 1\n"

// Kinds of record. Readers skip those that they do not know.
const (
	kindTime       = 'T' // the bytes from here on came at this time
	kindResize     = 'R' // payload: columns and rows
	kindCheckpoint = 'C' // payload: the number of the screen's top line, then the emulator's checkpoint
	kindGap        = 'G' // a checkpoint that follows output which could not be stored
)

type record struct {
	kind    byte
	offset  int64
	time    int64
	payload []byte
}

func (r record) isCheckpoint() bool { return r.kind == kindCheckpoint || r.kind == kindGap }

// topLine is the number of the screen's top line. ok is false unless the record is an intact checkpoint.
func (r record) topLine() (line int64, ok bool) {
	line, _ = cutNumber(r.payload)
	return line, r.isCheckpoint() && line >= 0
}

func (r record) appendTo(out []byte) []byte {
	out = append(out, r.kind)
	for _, number := range []int64{r.offset, r.time, int64(len(r.payload))} {
		out = binary.AppendUvarint(out, uint64(number))
	}
	return append(out, r.payload...)
}

// parseIndex returns the records up to the first that is torn, as a crash or a full disk leaves one.
func parseIndex(data []byte) ([]record, error) {
	data, ok := bytes.CutPrefix(data, []byte(indexHeader))
	if !ok {
		if bytes.HasPrefix(data, []byte("localterm index ")) && len(data) >= len(indexHeader) {
			return nil, fmt.Errorf("the log's index has a newer format: upgrade localterm")
		}
		return nil, nil
	}
	var records []record
	for previous := int64(0); len(data) > 0; {
		r := record{kind: data[0]}
		var length int64
		r.offset, data = cutNumber(data[1:])
		r.time, data = cutNumber(data)
		length, data = cutNumber(data)
		isTorn := r.offset < previous || r.time < 0 || length < 0 || length > int64(len(data))
		if isTorn {
			break
		}
		r.payload = data[:length]
		data = data[length:]
		previous = r.offset
		records = append(records, r)
	}
	return records, nil
}

// cutNumber takes a varint off data. A damaged one is negative.
func cutNumber(data []byte) (int64, []byte) {
	number, size := binary.Uvarint(data)
	if size <= 0 {
		return -1, nil
	}
	return int64(number), data[size:]
}

func segmentPath(dir registry.Dir, base int64, extension string) string {
	return dir.Path("scrollback." + strconv.FormatInt(base, 10) + extension)
}

// segmentBases lists the offsets at which segments start, oldest first.
func segmentBases(dir registry.Dir) ([]int64, error) {
	entries, err := os.ReadDir(string(dir))
	var bases []int64
	hasNewest := false
	for _, entry := range entries {
		hasNewest = hasNewest || entry.Name() == registry.ScrollbackFile
		name := strings.TrimSuffix(entry.Name(), ".idx")
		name = strings.TrimSuffix(name, ".log")
		if number, ok := strings.CutPrefix(name, "scrollback."); ok {
			if base, err := strconv.ParseInt(number, 10, 64); err == nil {
				bases = append(bases, base)
			}
		}
	}
	slices.Sort(bases)
	bases = slices.Compact(bases)
	if !hasNewest {
		return bases, err
	}
	// A newest segment that has lost its index starts where the one before it ends.
	if len(bases) == 0 {
		return []int64{0}, err
	}
	last := bases[len(bases)-1]
	if closed, statErr := os.Stat(segmentPath(dir, last, ".log")); statErr == nil && closed.Size() > 0 {
		bases = append(bases, last+closed.Size())
	}
	return bases, err
}
