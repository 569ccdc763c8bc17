package server

import (
	"fmt"
	"log/slog"
	"os"

	"golang.org/x/sys/unix"

	"localterm/automation/server/control"
	"localterm/registry"
)

// maxLogBytes is where the log rotates. One older file is kept.
const maxLogBytes = 5 << 20

// rotatingLog is server.log. Its handler writes one record at a time.
type rotatingLog struct {
	path     string
	detached bool
	file     *os.File
	size     int64
}

func startLog(home registry.Home, detached bool) error {
	log := &rotatingLog{path: home.Path(control.LogFile), detached: detached}
	if err := log.open(); err != nil {
		return fmt.Errorf("open the supervisor's log: %w", err)
	}
	slog.SetDefault(slog.New(slog.NewJSONHandler(log, nil)))
	return nil
}

func (l *rotatingLog) open() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l.file.Close()
	l.file = file
	l.size = 0
	if l.detached {
		_ = unix.Dup2(int(file.Fd()), unix.Stderr) // at worst, a crash goes unreported
	}
	if info, err := file.Stat(); err == nil {
		l.size = info.Size()
	}
	return nil
}

func (l *rotatingLog) Write(record []byte) (int, error) {
	if l.size+int64(len(record)) > maxLogBytes && os.Rename(l.path, l.path+".1") == nil {
		_ = l.open() // else the records go on into the renamed file
	}
	n, err := l.file.Write(record)
	l.size += int64(n)
	return n, err
}

// detach points a standard stream at nothing, which tells the starter that no more output will come.
func detach(stream *os.File) {
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		_ = unix.Dup2(int(null.Fd()), int(stream.Fd())) // else the starter waits until its timeout
		null.Close()
	}
}
