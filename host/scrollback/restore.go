package scrollback

import (
	"io"
	"math"
	"os"
)

// IsIntact says whether the files that are being written are still in the session's folder.
func (w *Writer) IsIntact() bool { return w.log == nil || isInPlace(w.log) && isInPlace(w.index) }

// Restore puts back the files that are being written, if they have been deleted. The segment before them stays lost.
func (w *Writer) Restore() (err error) {
	if w.log == nil { // a roll failed half-way, and is tried again
		return nil
	}
	w.index, err = restoreFile(w.index)
	if err != nil {
		return err
	}
	w.log, err = restoreFile(w.log)
	return err
}

func isInPlace(file *os.File) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Name())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// restoreFile copies an open file to its name, and returns the file to go on with.
func restoreFile(file *os.File) (*os.File, error) {
	if isInPlace(file) {
		return file, nil
	}
	fresh, err := os.OpenFile(file.Name(), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return file, err
	}
	if _, err := io.Copy(fresh, io.NewSectionReader(file, 0, math.MaxInt64)); err != nil {
		fresh.Close()
		os.Remove(file.Name())
		return file, err
	}
	file.Close()
	return fresh, nil
}
