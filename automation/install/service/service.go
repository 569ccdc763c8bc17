// Package service runs the supervisor as the user's service, under systemd or launchd.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

const commandTimeout = 20 * time.Second

// A manager is how one system's service manager is driven.
type manager struct {
	file           string // the service's definition
	render         func(argv, env []string) string
	renderVariable func(entry string) string
	loadStarts     bool // loading the service also starts it

	reset       step // comes before load, and may fail
	load        step
	start       step
	stop        step
	unload      step
	afterRemove step // once the file is gone
}

type step func(context.Context) error

// commands is the step that runs these, up to the first that fails.
func commands(list ...[]string) step {
	return func(ctx context.Context) error { return runCommands(ctx, list...) }
}

// Service is the supervisor as the user's service. A user has one, which serves one state folder.
type Service struct {
	manager
	home registry.Home
}

// For is the service for home, installed or not.
func For(home registry.Home) (Service, error) {
	userHome, err := os.UserHomeDir()
	switch {
	case err != nil:
		return Service{}, fmt.Errorf("find the folder for services: %w", err)
	case runtime.GOOS == "darwin":
		return Service{launchd(userHome), home}, nil
	}
	return Service{systemd(userHome), home}, nil
}

// Find is the installed service that serves home, if there is one.
func Find(home registry.Home) (Service, bool) {
	s, err := For(home)
	if err != nil {
		return Service{}, false
	}
	installed, _ := s.Installed() // one for another state folder does not count
	return s, installed
}

// Path is the file that defines the service.
func (s Service) Path() string { return s.file }

// Installed says whether the service is defined. One for another state folder is an error.
func (s Service) Installed() (bool, error) {
	definition, err := os.ReadFile(s.file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && !strings.Contains(string(definition), s.renderVariable(s.homeVariable())):
		err = fmt.Errorf("%s does not serve %s: run `localterm uninstall` with the LOCALTERM_HOME that it names, or remove it", s.file, s.home)
	}
	return err == nil, err
}

// Define writes the service's file. A port of 0 leaves the choice to the supervisor.
// The service gets env, but for what belongs to one login, which is left for the manager to set.
func (s Service) Define(port int, env []string) error {
	binary, err := lastingBinary()
	if err != nil {
		return err
	}
	argv := []string{binary, "start", "--foreground"}
	if port != 0 {
		argv = append(argv, "--port", strconv.Itoa(port))
	}
	env = slices.DeleteFunc(slices.Clone(env), belongsToOneLogin)
	env = append(env, s.homeVariable())
	for _, text := range slices.Concat(argv, env) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("a service cannot hold %q, which has a control character or is not UTF-8", text)
		}
	}
	if err := os.MkdirAll(filepath.Dir(s.file), 0o755); err != nil {
		return fmt.Errorf("write the service: %w", err)
	}
	return atomicfile.Replace(s.file, []byte(s.render(argv, env)))
}

func belongsToOneLogin(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	switch name {
	case "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "TMPDIR":
		return true
	}
	namesUserFolders := strings.HasSuffix(name, "_HOME") || strings.HasSuffix(name, "_DIRS")
	return strings.HasPrefix(name, "XDG_") && !namesUserFolders
}

// Load enables and starts the service. Just before the start, it calls stopSupervisor to end any that runs.
func (s Service) Load(ctx context.Context, stopSupervisor func() error) error {
	_ = s.reset(ctx) // it may not have been loaded
	if s.loadStarts {
		if err := stopSupervisor(); err != nil {
			return err
		}
		return s.load(ctx)
	}
	if err := s.load(ctx); err != nil {
		return err
	}
	if err := stopSupervisor(); err != nil {
		return err
	}
	return s.start(ctx)
}

// TryStart asks the manager for a start, and is false if it refuses. If ctx ends first, the request goes on.
func (s Service) TryStart(ctx context.Context) bool {
	answer := make(chan error, 1)
	go func() { answer <- s.start(context.WithoutCancel(ctx)) }()
	select {
	case err := <-answer:
		return err == nil
	case <-ctx.Done():
		return true
	}
}

// Stop asks the manager to stop the service, so that it does not restart it.
func (s Service) Stop(ctx context.Context) error { return s.stop(ctx) }

// Remove stops the service and deletes its file. The file goes even if the manager fails, which is the warning.
func (s Service) Remove(ctx context.Context) (warning, err error) {
	warning = s.unload(ctx)
	err = os.Remove(s.file)
	if err == nil && warning == nil {
		warning = s.afterRemove(ctx)
	}
	return warning, err
}

func (s Service) homeVariable() string { return "LOCALTERM_HOME=" + string(s.home) }

// lastingBinary prefers this binary's name on PATH, since a package manager's link outlives an upgrade and its target does not.
func lastingBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the localterm binary: %w", err)
	}
	if link, err := exec.LookPath("localterm"); err == nil {
		if target, _ := filepath.EvalSymlinks(link); target == binary {
			return link, nil
		}
	}
	return binary, nil
}

// runCommands runs a manager's commands, up to the first that fails.
func runCommands(ctx context.Context, list ...[]string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	for _, argv := range list {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.WaitDelay = 100 * time.Millisecond
		output, err := cmd.CombinedOutput()
		output = bytes.TrimSpace(output)
		switch {
		case err != nil && len(output) > 0:
			return fmt.Errorf("`%s` failed: %s", strings.Join(argv, " "), output)
		case err != nil:
			return fmt.Errorf("`%s` failed: %w", strings.Join(argv, " "), err)
		}
	}
	return nil
}
