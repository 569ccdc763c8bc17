package git

import (
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// maxRead is how much is read of one of git's own files, from its end.
const maxRead = 256 << 10

// readEnd reads the end of a file from offset on, and says where it stopped. ok is false if there is none.
func readEnd(path string, offset int64) (text string, end int64, ok bool) {
	file, info, err := openRegular(path, 0)
	if err != nil {
		return "", 0, false
	}
	defer file.Close()
	offset = min(max(offset, info.Size()-maxRead), info.Size())
	data, err := io.ReadAll(io.NewSectionReader(file, offset, info.Size()-offset))
	return string(data), offset + int64(len(data)), err == nil
}

func readText(path string) string {
	text, _, _ := readEnd(path, 0)
	return strings.TrimSuffix(text, "\n")
}

// openRegular opens a plain file. It never waits, as a FIFO would make it.
func openRegular(path string, flags int) (*os.File, os.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|flags, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: os.ErrInvalid}
	}
	return file, info, nil
}

// An entry is a line of a reflog: "FROM TO NAME <EMAIL> TIME ZONE\tACTION: DETAIL".
type entry struct {
	from, to       string
	time           int64
	action, detail string
}

func newEntry(from, to, time, message string) entry {
	e := entry{from: from, to: to}
	e.time, _ = strconv.ParseInt(time, 10, 64)
	e.action, e.detail, _ = strings.Cut(message, ": ")
	return e
}

func parseReflog(text string) (entries []entry) {
	for line := range strings.Lines(text) {
		header, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(header)
		if len(fields) < 4 || len(fields[0]) != len(fields[1]) {
			continue // the cut first line of a long log
		}
		entries = append(entries, newEntry(fields[0], fields[1], fields[len(fields)-2], message))
	}
	return entries
}

// A logPosition is how far a reflog has been read.
type logPosition struct {
	offset int64
	line   string // the one that ends at offset
}

// advance gives the entries added since the last call. ok is false if there is no such log.
func (b *logPosition) advance(path string) (added []entry, ok bool) {
	text, end, ok := readEnd(path, b.offset-int64(len(b.line)))
	inPlace := strings.HasPrefix(text, b.line)
	if !inPlace { // gc has dropped entries
		text, end, ok = readEnd(path, 0)
	}
	whole := text[:strings.LastIndexByte(text, '\n')+1]
	if inPlace {
		added = parseReflog(whole[len(b.line):])
	} else if at := strings.LastIndex(whole, b.line); at >= 0 {
		added = parseReflog(whole[at+len(b.line):])
	} else if last := parseReflog(b.line); last != nil {
		added = since(parseReflog(whole), last[0].time+1)
	}
	b.offset = end - int64(len(text)-len(whole))
	lastLineStart := strings.LastIndexByte(strings.TrimSuffix(whole, "\n"), '\n') + 1
	b.line = strings.Clone(whole[lastLineStart:])
	return added, ok
}

// since is the last entries, those written at or after a time.
func since(entries []entry, time int64) []entry {
	first := len(entries)
	for first > 0 && entries[first-1].time >= time {
		first--
	}
	return entries[first:]
}
