package client

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"localterm/host/text"
	"localterm/host/vt"
	"localterm/registry"
)

// A full cursor has a digest for each line on the screen, and agents pay for its length.
// So it is kept in the session's folder, and callers get the short form NEXT-LINES-HASH.

const (
	cursorsFile    = "cursors"
	oldCursorsFile = "cursors.old"
	// maxCursorsBytes is where the file rolls. That is some 1,500 cursors of a screen of 40 rows.
	maxCursorsBytes = 256 << 10
	// recentCursorsBytes is how far back a cursor is looked for before it is stored again. Two of the tallest screen fit.
	recentCursorsBytes = 16 << 10
	// maxUnstoredLines is how many digests fit in a cursor that is as short as the short form.
	maxUnstoredLines = 3
	cursorHashBytes  = 4
)

// shortenCursor stores a full cursor and returns its short form. One that cannot be stored stays as it is.
func shortenCursor(dir registry.Dir, full string) string {
	cursor, err := text.ParseCursor(full)
	if err != nil || len(cursor.Seen)+len(cursor.Unfinished) <= maxUnstoredLines {
		return full
	}
	short := shortForm(cursor)
	recent, size := readEnd(dir.Path(cursorsFile), recentCursorsBytes)
	if _, found := findCursor(recent, short); found {
		return short
	}
	if size > maxCursorsBytes && os.Rename(dir.Path(cursorsFile), dir.Path(oldCursorsFile)) != nil {
		return full
	}
	// The newline comes first, so that a write that a full disk has cut spoils no other.
	if appendFile(dir.Path(cursorsFile), "\n"+short+" "+full) != nil {
		return full
	}
	return short
}

func shortForm(cursor text.Cursor) string {
	hash := sha256.Sum256([]byte(cursor.String()))
	return fmt.Sprintf("%d-%d-%x", cursor.Next, len(cursor.Seen), hash[:cursorHashBytes])
}

// readEnd gives up to limit bytes from a file's end, and its size. A file that cannot be read counts as empty.
func readEnd(path string, limit int64) (end []byte, size int64) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	defer file.Close()
	size, _ = file.Seek(0, io.SeekEnd)
	end = make([]byte, min(size, limit))
	n, _ := file.ReadAt(end, size-int64(len(end)))
	return end[:n], size
}

func appendFile(path, entry string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(entry)
	return errors.Join(err, file.Close())
}

func findCursor(stored []byte, short string) (cursor text.Cursor, found bool) {
	key := []byte("\n" + short + " ")
	if !bytes.Contains(stored, key) { // many times as quick as LastIndex
		return cursor, false
	}
	start := bytes.LastIndex(stored, key)
	full, _, _ := bytes.Cut(stored[start+len(key):], []byte("\n"))
	cursor, err := text.ParseCursor(string(full))
	return cursor, err == nil && shortForm(cursor) == short
}

// resolveCursor reads a cursor in either form.
func resolveCursor(dir registry.Dir, shown string) (text.Cursor, error) {
	blank, isShort := parseShortForm(shown)
	if !isShort {
		return text.ParseCursor(shown)
	}
	for _, name := range []string{cursorsFile, oldCursorsFile} {
		stored, _ := os.ReadFile(dir.Path(name)) // either may be missing
		if cursor, found := findCursor(stored, shown); found {
			return cursor, nil
		}
	}
	return blank, nil // its screen comes again, so that no rewritten line is missed
}

// parseShortForm gives the cursor of a reader who has seen only blanks in the lines that shown stands for.
func parseShortForm(shown string) (blank text.Cursor, ok bool) {
	fields := strings.Split(shown, "-")
	if len(fields) != 3 || len(fields[2]) != 2*cursorHashBytes {
		return blank, false
	}
	next, nextErr := strconv.ParseInt(fields[0], 10, 64)
	lines, linesErr := strconv.ParseInt(fields[1], 10, 64)
	if nextErr != nil || linesErr != nil || lines > min(next, vt.MaxSize) {
		return blank, false
	}
	return text.Cursor{Next: next, Seen: make([]text.Digest, lines)}, true
}
