package client

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"localterm/host/wire"
	"localterm/registry/plaintext"
)

// Limits of one uploaded file, and of all that a session keeps.
const (
	MaxUploadBytes  = 64 << 20
	maxUploadsBytes = 512 << 20
)

// Upload is a stored file.
type Upload struct {
	Path   string `json:"path"`
	Quoted string `json:"quoted" doc:"The path as one word of a shell."`
}

// Upload stores a file in the session's folder, with which it is removed.
func (s Session) Upload(name string, content io.Reader) (upload Upload, err error) {
	if !s.Dir.Alive() {
		return upload, s.refuseEnded(errGone)
	}
	all := s.Dir.Path("uploads")
	if bytesBelow(all) >= maxUploadsBytes {
		return upload, wire.Errorf(wire.CodeTooLarge, "this session's uploads have reached their limit of %d MiB: remove some from %s", maxUploadsBytes>>20, all)
	}
	if err := os.Mkdir(all, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return upload, err
	}
	folder, err := os.MkdirTemp(all, "") // so that the file keeps its name
	if err != nil {
		return upload, err
	}
	path := filepath.Join(folder, plainName(name))
	if err := writeUpload(path, content); err != nil {
		os.RemoveAll(folder)
		return upload, err
	}
	if strings.ContainsFunc(path, func(r rune) bool { return r != '/' && !isPlain(r) }) {
		return Upload{path, "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"}, nil
	}
	return Upload{path, path}, nil
}

func writeUpload(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, MaxUploadBytes+1))
	if size > MaxUploadBytes {
		err = wire.Errorf(wire.CodeTooLarge, "the file is over the limit of %d MiB", MaxUploadBytes>>20)
	}
	return errors.Join(err, file.Close())
}

func isPlain(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)
}

// plainName is a name that means nothing to a shell or a path. A long one keeps its end, where its type is.
func plainName(name string) string {
	const longest = 120
	name = strings.Map(func(r rune) rune {
		if isPlain(r) {
			return r
		}
		return '_'
	}, filepath.Base(name))
	name = plaintext.LastBytes(name, longest)
	if strings.Trim(name, "._") == "" {
		return "file"
	}
	return name
}

func bytesBelow(dir string) (total int64) {
	paths, _ := fs.Glob(os.DirFS(dir), "*/*") // the pattern is valid
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(dir, path)); err == nil {
			total += info.Size()
		}
	}
	return total
}
