// Package server is the one long-lived process beside the hosts: it serves HTTP and runs what
// must happen unattended. It holds nothing that a restart would lose.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"localterm/automation/server/control"
	"localterm/host/slim"
	"localterm/registry"
	"localterm/viewer/guard"
)

// ErrRunning means that another supervisor serves the state folder.
var ErrRunning = errors.New("a supervisor is running already")

// freeMemoryAfter is when the memory that starting took is handed back, which an idle process would keep for minutes.
const freeMemoryAfter = time.Second

// shutdownTimeout is how long requests under way get to finish at a stop.
const shutdownTimeout = 2 * time.Second

// Options is how a supervisor is run.
type Options struct {
	Port     int  // 0 leaves the choice to it
	Detached bool // its standard error, where a crash is reported, goes to the log
	// Serving is called once, when it serves.
	Serving func()
}

// Main is a detached supervisor's process. Its one argument is the port.
func Main(args []string) int {
	options := Options{Detached: true, Serving: func() { detach(os.Stdout) }}
	if len(args) > 0 {
		options.Port, _ = strconv.Atoi(args[0])
	}
	home, err := registry.Locate()
	if err == nil {
		err = Run(home, options)
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

// removeShimsFromPath is for a supervisor that was started in a session. With the shims, its agents would get secrets that they did not request.
func removeShimsFromPath(home registry.Home) error {
	path := strings.Join(home.WithoutShims(os.Getenv("PATH")), ":")
	if path == os.Getenv("PATH") {
		return nil
	}
	return os.Setenv("PATH", path)
}

// Run serves until a signal says to stop.
func Run(home registry.Home, options Options) error {
	runtime.GOMAXPROCS(1) // it mostly relays, and handing a keystroke between threads costs more than relaying it
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	release, err := claim(ctx, home)
	if err != nil {
		return err
	}
	defer release()
	if err := startLog(home, options.Detached); err != nil {
		return err
	}
	if err := removeShimsFromPath(home); err != nil {
		return err
	}
	if _, err := home.Token(false); err != nil {
		return err
	}
	listener, err := listen(home, options.Port)
	if err != nil {
		slog.Error("cannot listen", "err", err)
		return err
	}
	port := listener.Addr().(*net.TCPAddr).Port

	// Requests under way end with the supervisor, and so does the work beside them.
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	handler, workers := assemble(home, port)
	for _, work := range workers {
		working.Go(func() { work(ctx) })
	}
	working.Go(func() { home.Sweep(time.Now()) })
	server := &http.Server{
		Handler: handler, ConnContext: guard.ConnContext, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 256 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	if err := errors.Join(writeValue(home, control.HostFile, control.Address), writeValue(home, control.PortFile, strconv.Itoa(port))); err != nil {
		return err
	}
	slog.Info("serving", "port", port, "pid", os.Getpid(), "version", registry.Version())
	options.Serving()
	defer time.AfterFunc(freeMemoryAfter, func() {
		debug.FreeOSMemory()
		slim.FindCode().Drop()
	}).Stop()

	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	os.Remove(home.Path(control.PortFile))
	last, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = server.Shutdown(last) // what is left ends with the process
	slog.Info("stopped", "err", err)
	return err
}
