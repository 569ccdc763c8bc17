package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// binaryProbe is how far into a file git looks for a NUL.
const binaryProbe = 8000

// untracked describes the first files that git neither knows nor ignores, and counts the rest.
func (w workTree) untracked(ctx context.Context, room *budget) (files []File, omitted int, err error) {
	err = w.stream(ctx, func(out *bufio.Reader) error {
		for {
			path, _ := out.ReadString(0) // if git breaks off, its exit code tells
			path = strings.TrimSuffix(path, "\x00")
			switch {
			case path == "":
				return nil
			case strings.HasSuffix(path, "/"): // a repository of its own
			case len(files) < maxUntracked:
				files = append(files, w.describe(ctx, path, room))
			default:
				omitted++
			}
		}
	}, untrackedArgs()...)
	return files, omitted, err
}

// modeOf is the mode that git would give a file.
func modeOf(path string) string {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return modeFile
	case info.Mode()&os.ModeSymlink != 0:
		return modeLink
	case info.Mode()&0o100 != 0:
		return modeExecutable
	}
	return modeFile
}

// content is what git would store for a path: a file's bytes, or where a link points.
func content(path string) (io.ReadCloser, error) {
	if target, err := os.Readlink(path); err == nil {
		return io.NopCloser(strings.NewReader(target)), nil
	}
	file, _, err := openRegular(path, syscall.O_NOFOLLOW)
	return file, err
}

func (w workTree) describe(ctx context.Context, path string, room *budget) File {
	file := File{Path: path, Status: "untracked"}
	file.setModes(modeAbsent, modeOf(filepath.Join(w.dir, path)))
	source, err := content(filepath.Join(w.dir, path))
	if err != nil {
		file.PatchOmitted = true
		return file
	}
	defer source.Close()
	in := bufio.NewReaderSize(source, 64<<10)
	start, _ := in.Peek(binaryProbe) // less, if it is shorter
	file.Binary = bytes.IndexByte(start, 0) >= 0
	if file.Binary {
		return file
	}
	var lines patch
	startsLine := true
	for ctx.Err() == nil {
		piece, _ := in.ReadSlice('\n') // a long line comes in pieces
		if len(piece) == 0 {
			break
		}
		if startsLine {
			file.Additions++
			lines.add([]byte("+"))
		}
		lines.add(piece)
		startsLine = piece[len(piece)-1] == '\n'
	}
	if !startsLine {
		lines.add([]byte("\n\\ No newline at end of file\n"))
	}
	if file.Additions > 0 {
		lines = append(fmt.Appendf(nil, "@@ -0,0 +1,%d @@\n", file.Additions), lines...)
	}
	room.attach(&file, lines)
	return file
}
