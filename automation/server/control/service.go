package control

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

// A manager is how one system's service manager is told things. Each step is a list of commands.
type manager struct {
	file     string // the service's definition
	define   func(argv, env []string) string
	variable func(entry string) string // as it stands in a definition
	// clear comes before load, and may fail.
	clear, load, start, stop, unload, forget [][]string
}

// Service is the supervisor as the user's service. A user has one, which serves one state folder.
type Service struct {
	manager
	home registry.Home
}

// ServiceOf is the service for home, installed or not.
func ServiceOf(home registry.Home) (Service, error) {
	userHome, err := os.UserHomeDir()
	switch {
	case err != nil:
		return Service{}, fmt.Errorf("find the folder for services: %w", err)
	case runtime.GOOS == "darwin":
		return Service{launchd(userHome), home}, nil
	}
	return Service{systemd(userHome), home}, nil
}

// InstalledService is the service that serves home, if there is one.
func InstalledService(home registry.Home) (s Service, ok bool) {
	s, err := ServiceOf(home)
	if err == nil {
		ok, _ = s.Installed() // another folder's is none
	}
	return s, ok
}

// Path is the file that defines the service.
func (s Service) Path() string { return s.file }

// Installed says whether the service is defined. One for another state folder is an error.
func (s Service) Installed() (bool, error) {
	definition, err := os.ReadFile(s.file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && !strings.Contains(string(definition), s.variable(homeEntry(s.home))):
		err = fmt.Errorf("%s does not serve %s: run `localterm uninstall` with the LOCALTERM_HOME that it names, or remove it", s.file, s.home)
	}
	return err == nil, err
}

// Define writes the service's file. A port of 0 leaves the choice to the supervisor.
func (s Service) Define(port int) error {
	binary, err := lastingBinary()
	if err != nil {
		return err
	}
	argv := []string{binary, "start", "--foreground"}
	if port != 0 {
		argv = append(argv, "--port", strconv.Itoa(port))
	}
	// What belongs to one login is left for the manager to set.
	env := slices.DeleteFunc(BasicEnv(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		ofLogin := strings.Fields("DISPLAY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS TMPDIR")
		return slices.Contains(ofLogin, name) || strings.HasPrefix(name, "XDG_") && !strings.HasSuffix(name, "_HOME") && !strings.HasSuffix(name, "_DIRS")
	})
	env = append(env, homeEntry(s.home))
	for _, text := range slices.Concat(argv, env) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("a service cannot hold %q, which has a control character or is not UTF-8", text)
		}
	}
	if err := os.MkdirAll(filepath.Dir(s.file), 0o755); err != nil {
		return fmt.Errorf("write the service: %w", err)
	}
	return atomicfile.Replace(s.file, []byte(s.define(argv, env)))
}

// Load has the manager take up the service, which then replaces any supervisor that runs.
func (s Service) Load(ctx context.Context) error {
	_ = runCommands(ctx, s.clear) // it may not have been loaded
	if runtime.GOOS == "darwin" { // where loading starts it
		if _, err := Stop(s.home); err != nil {
			return err
		}
		return runCommands(ctx, s.load)
	}
	if err := runCommands(ctx, s.load); err != nil {
		return err
	}
	if _, err := Stop(s.home); err != nil {
		return err
	}
	return runCommands(ctx, s.start)
}

// begin asks for a start, and is false if the manager refuses. The request outlives a caller who cannot wait for the answer.
func (s Service) begin(ctx context.Context) bool {
	answer := make(chan error, 1)
	go func() { answer <- runCommands(context.WithoutCancel(ctx), s.start) }()
	select {
	case err := <-answer:
		return err == nil
	case <-ctx.Done():
		return true
	}
}

// Remove stops the service and deletes its file. refusal is the manager's, which does not keep it from that.
func (s Service) Remove(ctx context.Context) (refusal, err error) {
	refusal = runCommands(ctx, s.unload)
	if err = os.Remove(s.file); err == nil && refusal == nil {
		refusal = runCommands(ctx, s.forget)
	}
	return refusal, err
}

func homeEntry(home registry.Home) string { return "LOCALTERM_HOME=" + string(home) }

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
func runCommands(ctx context.Context, commands [][]string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*StartTimeout)
	defer cancel()
	for _, argv := range commands {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.WaitDelay = 100 * time.Millisecond
		if output, err := cmd.CombinedOutput(); err != nil && len(bytes.TrimSpace(output)) > 0 {
			return fmt.Errorf("`%s` failed: %s", strings.Join(argv, " "), bytes.TrimSpace(output))
		} else if err != nil {
			return fmt.Errorf("`%s` failed: %w", strings.Join(argv, " "), err)
		}
	}
	return nil
}
