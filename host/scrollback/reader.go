package scrollback

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"localterm/registry"
)

// Log is a session's log as it stood when it was opened. Its host may go on writing and rolling.
type Log struct {
	segments []segment
	records  []record // with offsets in the whole stream
}

type segment struct {
	file       *os.File
	base, size int64
}

// Open reads the log's index and holds its files open.
func Open(dir registry.Dir) (*Log, error) {
	for {
		bases, err := segmentBases(dir)
		if err != nil {
			return nil, fmt.Errorf("read the session's log: %w", err)
		}
		log := &Log{}
		for _, base := range bases {
			isNewest := base == bases[len(bases)-1]
			err := log.add(dir, base, isNewest)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				log.Close()
				return nil, fmt.Errorf("read the session's log: %w", err)
			}
		}
		// A new scrollback.log comes after a new index, so with the same indexes it was the right file.
		if after, _ := segmentBases(dir); slices.Equal(after, bases) {
			return log, nil
		}
		log.Close()
	}
}

func (l *Log) add(dir registry.Dir, base int64, newest bool) error {
	file, err := os.Open(segmentPath(dir, base, ".log"))
	if err != nil && newest {
		file, err = os.Open(dir.Path(registry.ScrollbackFile))
		if err != nil {
			file, err = os.Open(segmentPath(dir, base, ".log")) // renamed just now
		}
	}
	if err != nil {
		return err
	}
	// The size comes before the index, which is then sure to cover that many bytes.
	size, err := file.Seek(0, io.SeekEnd)
	l.segments = append(l.segments, segment{file, base, size})
	if err != nil {
		return err
	}
	index, err := os.ReadFile(segmentPath(dir, base, ".idx"))
	if err != nil {
		return err
	}
	return l.addIndex(index, base, size)
}

// addIndex takes the records that lie within a segment.
func (l *Log) addIndex(index []byte, base, size int64) error {
	records, err := parseIndex(index)
	for _, r := range records {
		if r.offset <= size {
			r.offset += base
			l.records = append(l.records, r)
		}
	}
	return err
}

// Close closes the files.
func (l *Log) Close() {
	for _, s := range l.segments {
		s.file.Close()
	}
}

// Span is the stream offsets of the first byte that is kept and of the end.
func (l *Log) Span() (start, end int64) {
	if len(l.segments) == 0 {
		return 0, 0
	}
	last := l.segments[len(l.segments)-1]
	return l.segments[0].base, last.base + last.size
}

// Bytes reads the raw output between two stream offsets.
func (l *Log) Bytes(from, to int64) io.Reader {
	var parts []io.Reader
	for _, s := range l.segments {
		start := max(from-s.base, 0)
		end := min(to-s.base, s.size)
		if start < end {
			parts = append(parts, io.NewSectionReader(s.file, start, end-start))
		}
	}
	return io.MultiReader(parts...)
}
