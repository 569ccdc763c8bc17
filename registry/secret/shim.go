package secret

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"localterm/registry"
)

// ShimArg is the first argument of a localterm that a shim has started. ShimMain takes the rest.
const ShimArg = "__shim"

const shimHeader = "#!/bin/sh\n# A shim of localterm's, which rewrites this folder.\n"

// RebuildShims brings the shims in line with the files and with this binary's path, and converts files of version 1.
func (v Vault) RebuildShims() error {
	return v.change(func(p policy) error { return v.writeShims(p.processes) })
}

func (v Vault) writeShims(processes []Process) error {
	dir := v.home.ShimsPath()
	withSecrets := slices.DeleteFunc(slices.Clone(processes), func(p Process) bool { return len(p.RequestedSecrets) == 0 })
	if len(withSecrets) == 0 {
		return os.RemoveAll(dir)
	}
	binary, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find the localterm binary: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, process := range withSecrets {
		script := fmt.Sprintf("%s__lt_binary=%s\n[ -x \"$__lt_binary\" ] || __lt_binary=localterm\nexec \"$__lt_binary\" %s %s %s \"$@\"\n",
			shimHeader, quote(binary), ShimArg, quote(string(v.home)), quote(process.Name))
		if err := replaceScript(filepath.Join(dir, process.Name), script); err != nil {
			return fmt.Errorf("write the shim of %s: %w", process.Name, err)
		}
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if processIndex(withSecrets, file.Name()) < 0 {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
		}
	}
	return err
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// replaceScript leaves no moment at which path is missing or cannot be run.
func replaceScript(path, script string) error {
	if old, _ := os.ReadFile(path); string(old) == script && runnable(path) {
		return nil
	}
	// A child forked meanwhile would hold the file open for writing, and nobody could run it.
	syscall.ForkLock.RLock()
	err := os.WriteFile(path+"~", []byte(script), 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	return os.Rename(path+"~", path)
}

// ShimMain replaces this process with a program that has its secrets. The arguments are the
// state folder, the program's name and its arguments. It returns an exit status only if it fails.
func ShimMain(args []string) int {
	if len(args) < 2 {
		fmt.Fprintf(os.Stderr, "localterm: %s is for the scripts in the shims folder\n", ShimArg)
		return 2
	}
	vault, argv := Open(registry.Home(args[0])), args[1:]
	path := findRealProgram(argv[0])
	if path == "" {
		fmt.Fprintf(os.Stderr, "localterm: %s not found on PATH\n", argv[0])
		return 127
	}
	env, err := vault.programEnv(argv[0], os.Environ())
	if err == nil {
		err = syscall.Exec(path, argv, env)
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line, which shells run too
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), env)
	}
	fmt.Fprintf(os.Stderr, "localterm: cannot start %s with its secrets: %v\n", argv[0], err)
	return 126
}

func (v Vault) programEnv(program string, env []string) ([]string, error) {
	processes, err := v.Processes()
	i := processIndex(processes, program)
	if err != nil || i < 0 {
		return env, err
	}
	secrets, err := v.Env(processes[i].RequestedSecrets)
	for _, variable := range secrets {
		name, _, _ := strings.Cut(variable, "=")
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		env = append(env, variable)
	}
	return env, err
}

// findRealProgram searches PATH past all shims. It recognizes them by their text, so that neither a link to a
// shim nor a shim of another state folder makes a loop.
func findRealProgram(program string) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := filepath.Abs(filepath.Join(dir, program)); err == nil && runnable(path) && !isShim(path) {
			return path
		}
	}
	return ""
}

func runnable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func isShim(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(shimHeader))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == shimHeader
}
