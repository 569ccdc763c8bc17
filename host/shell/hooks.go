package shell

import (
	"cmp"
	_ "embed" // the hooks
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var (
	//go:embed hooks.bash
	bashHooks string
	//go:embed hooks.zsh
	zshHooks string
	//go:embed profile.zsh
	zshProfile string
	//go:embed hooks.fish
	fishHooks string
)

// Start is how to start a shell.
type Start struct {
	Path      string
	Argv, Env []string
	// Login loads the profile too, as a new terminal window does.
	Login bool
	// ForCommand is set where the shell is started to run a command. It then stays out of multiplexers.
	ForCommand bool
	// Shims is a folder that the hooks put first in PATH whenever it exists.
	Shims string
}

// WithHooks changes start so that the shell loads the user's files and then the hooks, from
// files that it writes to dir. ok is false for a program that takes none, or whose flags forbid rc files.
func WithHooks(start Start, dir string) (hooked Start, ok bool, err error) {
	if start.ForCommand {
		start.guardCommand()
	}
	kind := Interactive(start.Argv)
	if !takesHooks(kind, start.Argv[1:]) {
		if kind == Zsh {
			start.leaveASCIILocale()
		}
		return start, false, nil
	}
	start.Argv = slices.Clone(start.Argv)
	settings := kind.assign("__lt_exec", filepath.Join(dir, scriptFile)) + kind.assign("__lt_shims", start.Shims)
	switch kind {
	case Bash:
		err = start.hookBash(dir, settings)
	case Zsh:
		err = start.hookZsh(dir, settings)
	default:
		err = start.hookFish(dir, settings)
	}
	return start, true, err
}

func takesHooks(kind Kind, args []string) bool {
	switch kind {
	case Bash:
		return !hasFlag(args, 'r', "--norc", "--rcfile", "--init-file", "--posix", "--restricted")
	case Zsh:
		return !hasFlag(args, 'f', "--no-rcs", "--norcs", "--emulate")
	case Fish:
		return !hasFlag(args, 'N', "--no-config")
	}
	return false
}

func (s *Start) hookBash(dir, settings string) error {
	file := filepath.Join(dir, "rc.bash")
	args := s.Argv[1:]
	asksForLogin := hasFlag(args, 'l', "--login")
	loadsProfile := (s.Login || asksForLogin) && !slices.Contains(args, "--noprofile")
	settings += Bash.assign("__lt_login", fmt.Sprint(loadsProfile))

	// A login shell ignores --rcfile, but reads $ENV in POSIX mode. Apple's does neither.
	if asksForLogin && !IsApplesBash(s.Path) {
		settings += Bash.assign("__lt_env", Getenv(s.Env, "ENV")) + Bash.assign("__lt_histfile", Getenv(s.Env, "HISTFILE"))
		s.setenv("ENV", strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(file)) // bash expands it
		s.Argv = slices.Insert(s.Argv, 1, "--posix")
	} else {
		s.Argv = append([]string{s.Argv[0], "--rcfile", file}, withoutLogin(args)...)
	}
	return os.WriteFile(file, []byte(settings+bashHooks), 0o600)
}

// IsApplesBash says whether path leads to the bash that comes with macOS.
func IsApplesBash(path string) bool {
	if runtime.GOOS != "darwin" {
		return false
	}
	file, _ := filepath.EvalSymlinks(path) // a missing shell fails when it is started
	return file == "/bin/bash"
}

func (s *Start) hookZsh(dir, settings string) error {
	settings += Zsh.assign("__lt_zdotdir", Getenv(s.Env, "ZDOTDIR"))
	s.setenv("ZDOTDIR", dir)
	if s.Login {
		s.Argv = slices.Insert(s.Argv, 1, "-l")
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, ".zshenv"), []byte(settings+zshHooks), 0o600),
		os.WriteFile(filepath.Join(dir, ".zprofile"), []byte(zshProfile), 0o600),
	)
}

func (s *Start) hookFish(dir, settings string) error {
	file := filepath.Join(dir, "rc.fish")
	s.Argv = append(s.Argv, "--init-command", "source "+Fish.Quote(file))
	return os.WriteFile(file, []byte(settings+fishHooks), 0o600)
}

// leaveASCIILocale is for a zsh without hooks, whose line editor would turn other letters into question marks.
func (s *Start) leaveASCIILocale() {
	all := Getenv(s.Env, "LC_ALL")
	locale := cmp.Or(all, Getenv(s.Env, "LC_CTYPE"), Getenv(s.Env, "LANG"))
	switch {
	case locale != "C" && locale != "POSIX":
	case all != "":
		s.setenv("LC_ALL", UTF8Locale())
	default:
		s.setenv("LC_CTYPE", UTF8Locale())
	}
}

func (s *Start) setenv(name, value string) {
	s.Env = append(withoutPrefix(s.Env, name+"="), name+"="+value)
}

func withoutPrefix(env []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

func (k Kind) assign(name, value string) string {
	if k == Fish {
		return "set -g " + name + " " + k.Quote(value) + "\n"
	}
	return name + "=" + k.Quote(value) + "\n"
}

func withoutLogin(args []string) (kept []string) {
	for _, arg := range args {
		if hasLetter(arg, 'l') {
			arg = strings.ReplaceAll(arg, "l", "")
		}
		if arg != "--login" && arg != "-" {
			kept = append(kept, arg)
		}
	}
	return kept
}

// Getenv is the last value of name in env.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
