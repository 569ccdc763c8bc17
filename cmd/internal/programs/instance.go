package programs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/shell"
)

// Prepare's errors for a row that cannot run here.
var (
	ErrMissing   = errors.New("not installed")
	ErrNeedsRoot = errors.New("needs root")
)

func missing(what string) error { return fmt.Errorf("%s is %w", what, ErrMissing) }

// An Instance is a program that is ready to be started once: its home is made, and its servers run.
type Instance struct {
	Argv []string
	Env  []string // all that it needs, as K=V
	Home string   // also where to start it

	cleanUp []func()
}

// Prepare sets the program up. The caller starts it, ends it, and closes the instance.
func (p Program) Prepare() (*Instance, error) {
	if p.needsRoot && os.Getuid() != 0 {
		return nil, fmt.Errorf("%s %w", p.Name, ErrNeedsRoot)
	}
	in := &Instance{}
	err := in.prepare(p)
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Instance) prepare(p Program) error {
	path, err := find(p.Command[0])
	if err != nil {
		return err
	}
	in.Home, err = in.tempDir()
	if err != nil {
		return err
	}
	in.Argv = append([]string{path}, p.Command[1:]...)
	in.Env = []string{"HOME=" + in.Home, "PATH=" + searchPath(), "SHELL=/bin/sh", "LANG=" + shell.UTF8Locale()}
	for name, content := range p.Files {
		file := filepath.Join(in.Home, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(content), 0o600))
		if err != nil {
			return err
		}
	}
	for _, step := range p.setUp {
		if err := step(in); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the servers and removes the files.
func (in *Instance) Close() {
	for _, step := range slices.Backward(in.cleanUp) {
		step()
	}
	in.cleanUp = nil
}

func (in *Instance) onClose(step func()) { in.cleanUp = append(in.cleanUp, step) }

// tempDir has a short path, since sockets go there.
func (in *Instance) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "ltp")
	if err != nil {
		return "", err
	}
	in.onClose(func() { os.RemoveAll(dir) })
	return filepath.EvalSymlinks(dir)
}

// ToolCache is where scripts/test installs what the system has no package for.
func ToolCache() string {
	if os.Getuid() == 0 {
		return "/var/cache/localterm"
	}
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	return filepath.Join(cache, "localterm")
}

// searchPath has the system's programs first: a version manager's shim is slow, and lost without its home.
func searchPath() string {
	return strings.Join([]string{"/usr/bin", "/bin", ToolCache() + "/bin", os.Getenv("PATH")}, ":")
}

func find(program string) (string, error) {
	for _, dir := range filepath.SplitList(searchPath()) {
		path, err := exec.LookPath(filepath.Join(dir, program))
		if err == nil {
			return path, nil
		}
	}
	return "", missing(program)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
