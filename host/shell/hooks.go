package shell

import (
	_ "embed" // the hooks
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed hooks.bash
	bashHooks string
	//go:embed hooks.zsh
	zshHooks string
	//go:embed hooks.fish
	fishHooks string
)

// Start is how to start a shell.
type Start struct {
	Argv, Env []string
	// Login loads the profile too, as a new terminal window does.
	Login bool
	// Shims is a folder that the hooks put first in PATH whenever it exists.
	Shims string
}

// WithHooks changes start so that the shell loads the user's files and then the hooks, from a
// file that it writes to dir. ok is false for a program that takes none, or whose flags forbid rc files.
func WithHooks(start Start, dir string) (hooked Start, ok bool, err error) {
	kind, args := Interactive(start.Argv), slices.Clone(start.Argv[1:])
	settings := []string{"__lt_exec", filepath.Join(dir, scriptFile), "__lt_path", Getenv(start.Env, "PATH"), "__lt_shims", start.Shims}
	var file, hooks string
	switch {
	case kind == Bash && !hasFlag(args, 'r', "--norc", "--rcfile", "--init-file", "--posix", "--restricted"):
		// A login shell would ignore the file, so the file loads the profile instead.
		login := (start.Login || hasFlag(args, 'l', "--login")) && !slices.Contains(args, "--noprofile")
		file, hooks, settings = "rc.bash", bashHooks, append(settings, "__lt_login", fmt.Sprint(login))
		args = append([]string{"--rcfile", filepath.Join(dir, file)}, withoutLogin(args)...)
	case kind == Zsh && !hasFlag(args, 'f', "--no-rcs", "--norcs", "--emulate"):
		file, hooks = ".zshenv", zshHooks
		settings = append(settings, "__lt_login", fmt.Sprint(start.Login), "__lt_zdotdir", Getenv(start.Env, "ZDOTDIR"))
		start.Env = append(slices.DeleteFunc(slices.Clone(start.Env), func(entry string) bool { return strings.HasPrefix(entry, "ZDOTDIR=") }), "ZDOTDIR="+dir)
	case kind == Fish && !hasFlag(args, 'N', "--no-config"):
		file, hooks = "rc.fish", fishHooks
		args = append(args, "--init-command", "source "+kind.Quote(filepath.Join(dir, file)))
	default:
		return start, false, nil
	}
	var text strings.Builder
	for pair := range slices.Chunk(settings, 2) {
		text.WriteString(kind.assign(pair[0], pair[1]))
	}
	start.Argv = append(start.Argv[:1:1], args...)
	return start, true, os.WriteFile(filepath.Join(dir, file), []byte(text.String()+hooks), 0o600)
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
