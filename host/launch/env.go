package launch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"localterm/host/shell"
	"localterm/registry"
)

// inheritedEnv is this process's environment, less what describes the terminal or agent that it runs in.
func inheritedEnv(home registry.Home) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID", "TERMCAP", "COLUMNS", "LINES", "COLORFGBG",
			"TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR", "LC_TERMINAL", "LC_TERMINAL_VERSION",
			"WT_SESSION", "WT_PROFILE_ID", "VTE_VERSION", "XTERM_VERSION", "INSIDE_EMACS", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME",
			"VSCODE_INJECTION", "VSCODE_GIT_IPC_HANDLE", "VSCODE_SHELL_INTEGRATION",
			"LOCALTERM_API_TOKEN",                  // it is the gateway's alone
			"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT": // with these, that agent refuses to start inside itself
			return true
		}
		family, _, _ := strings.Cut(name, "_")
		return name != family && slices.Contains([]string{"KITTY", "ITERM", "GHOSTTY", "WEZTERM", "ALACRITTY", "KONSOLE"}, family)
	})
	if os.Getenv("LOCALTERM_HOME") != "" { // as a whole path, so that a localterm inside finds it from any directory
		env = append(env, "LOCALTERM_HOME="+string(home))
	}
	return env
}

// hostEnv is the host's own environment. The program's travels apart, so that it tunes only the program.
func hostEnv() []string {
	env := []string{"GOMAXPROCS=1"} // a second processor costs half a megabyte, and wake-ups during a flood
	for _, name := range []string{"LOCALTERM_PROBE", "GORACE", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// DefaultShell is the first that can run of $LOCALTERM_SHELL, the login shell, $SHELL and /bin/sh.
func DefaultShell() string {
	for _, shell := range []string{os.Getenv("LOCALTERM_SHELL"), loginShell(), os.Getenv("SHELL")} {
		name := filepath.Base(shell)
		refusesLogin := name == "nologin" || name == "false"
		if !refusesLogin && checkExecutable(shell) == nil {
			return shell
		}
	}
	return "/bin/sh"
}

// Shells is the default shell, then the others of /etc/shells that can run.
func Shells() []string {
	shells := []string{DefaultShell()}
	listed, _ := os.ReadFile("/etc/shells") // not every system has it
	for line := range strings.Lines(string(listed)) {
		shell := strings.TrimSpace(line)
		if filepath.IsAbs(shell) && !slices.Contains(shells, shell) && checkExecutable(shell) == nil {
			shells = append(shells, shell)
		}
	}
	return shells
}

func loginShell() string {
	passwd, _ := os.ReadFile("/etc/passwd")
	uid := strconv.Itoa(os.Getuid())
	for line := range strings.Lines(string(passwd)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == uid {
			return fields[6]
		}
	}
	return ""
}

// withLocale tells programs that the terminal speaks UTF-8, if env names no locale.
func withLocale(env []string) []string {
	if cmp.Or(shell.Getenv(env, "LC_ALL"), shell.Getenv(env, "LC_CTYPE"), shell.Getenv(env, "LANG")) != "" {
		return env
	}
	return append(env, "LANG="+shell.UTF8Locale()) // the weakest of the three, so an rc file can still choose
}

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// withShims puts the shims first in PATH, if there are any.
func withShims(home registry.Home, env []string) []string {
	shims := home.ShimsPath()
	if checkDirectory(shims) != nil {
		return env
	}
	path := cmp.Or(shell.Getenv(env, "PATH"), defaultPath)
	dirs := append([]string{shims}, home.WithoutShims(path)...)
	return append(env, "PATH="+strings.Join(dirs, ":"))
}

// findProgram looks name up as a shell in cwd with this PATH would.
func findProgram(name, cwd, path string) (string, error) {
	fromCwd := func(file string) string {
		if filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(cwd, file)
	}
	if strings.Contains(name, "/") {
		return fromCwd(name), checkExecutable(fromCwd(name))
	}
	for _, dir := range filepath.SplitList(cmp.Or(path, defaultPath)) {
		if file := fromCwd(filepath.Join(dir, name)); checkExecutable(file) == nil {
			return file, nil
		}
	}
	if strings.Contains(name, " ") {
		return "", errors.New("not found in PATH (give the arguments apart, or run it with sh -c)")
	}
	return "", errors.New("not found in PATH (install it, or give its path)")
}

func checkExecutable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return withoutPath(err)
	}
	if info.IsDir() {
		return syscall.EISDIR
	}
	return unix.Access(path, unix.X_OK)
}

func checkDirectory(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return syscall.ENOTDIR
	}
	return unix.Access(path, unix.X_OK)
}
