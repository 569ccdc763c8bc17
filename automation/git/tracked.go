package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// tracked compares the files that git knows with an object. One command gives their statuses, counts and
// patches, in that order, so that the three agree.
func (w workTree) tracked(ctx context.Context, object string, room *budget) (files []File, err error) {
	options := []string{"--find-renames", "--raw", "--numstat"}
	if room.left > 0 {
		options = append(options, "--patch")
	}
	err = w.stream(ctx, func(out *bufio.Reader) (err error) {
		files, err = readListing(out)
		if err != nil {
			return err
		}
		return readPatches(out, files, room)
	}, diffArgs(object, options...)...)
	return files, err
}

// readListing reads the records of --raw and --numstat, up to the empty one that comes before the patches.
func readListing(out *bufio.Reader) (files []File, err error) {
	size := 0
	next := func() string {
		field, _ := out.ReadString(0) // if git breaks off, its exit code tells
		size += len(field)
		return strings.TrimSuffix(field, "\x00")
	}
	indexByPath := map[string]int{}
	for record := next(); record != ""; record = next() {
		if size > maxListing {
			return nil, errTooMany
		}
		if record[0] == ':' {
			file := File{Path: next(), Status: "modified"}
			modes := strings.Fields(record[1:])
			if len(modes) >= 2 {
				file.setModes(modes[0], modes[1])
			}
			switch letter := record[strings.LastIndexByte(record, ' ')+1:]; {
			case letter == "A":
				file.Status = "added"
			case letter == "D":
				file.Status = "deleted"
			case strings.HasPrefix(letter, "R"):
				file.Status = "renamed"
				file.OldPath = new(file.Path)
				file.Path = next()
			}
			indexByPath[file.Path] = len(files)
			files = append(files, file)
			continue
		}
		added, rest, _ := strings.Cut(record, "\t")
		deleted, path, _ := strings.Cut(rest, "\t")
		if path == "" { // a rename: the old path and the new follow
			next()
			path = next()
		}
		if at, ok := indexByPath[path]; ok {
			files[at].Binary = added == "-"
			files[at].Additions, _ = strconv.Atoi(added)
			files[at].Deletions, _ = strconv.Atoi(deleted)
		}
	}
	return files, nil
}

func readPatches(out *bufio.Reader, files []File, room *budget) error {
	byHeader := map[string]*File{}
	for i := range files {
		byHeader[files[i].header()] = &files[i]
	}
	var current *File
	var text patch
	finish := func() {
		if current != nil {
			room.attach(current, text)
		}
		text = text[:0]
	}
	startsLine := true
	for {
		piece, err := out.ReadSlice('\n')
		// A file that became a link, or the reverse, has two patches under one header.
		isHeader := startsLine && bytes.HasPrefix(piece, []byte("diff --git "))
		if isHeader && byHeader[string(piece)] != current {
			finish()
			current = byHeader[string(piece)]
		}
		text.add(piece)
		startsLine = err == nil
		if errors.Is(err, io.EOF) {
			finish()
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// header is the first line of a file's patch.
func (f File) header() string {
	from := f.Path
	if f.OldPath != nil {
		from = *f.OldPath
	}
	return "diff --git " + quote("a/"+from) + " " + quote("b/"+f.Path) + "\n"
}

// quote writes a path as git does with core.quotePath off.
func quote(path string) string {
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if at := strings.IndexByte("\a\b\t\n\v\f\r\"\\", c); at >= 0 {
			quoted.Write([]byte{'\\', `abtnvfr"\`[at]})
		} else if c < ' ' || c == 0x7f {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	if quoted.Len() == len(path) {
		return path
	}
	return `"` + quoted.String() + `"`
}
