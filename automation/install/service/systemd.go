package service

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const unitName = "localterm.service"

func systemd(userHome string) manager {
	config := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(userHome, ".config")
	}
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	return manager{
		file:           filepath.Join(config, "systemd", "user", unitName),
		render:         unit,
		renderVariable: unitVariable,
		reset:          commands(systemctl("reset-failed", unitName)),
		load:           commands(systemctl("daemon-reload"), systemctl("enable", unitName)),
		start:          commands(systemctl("start", unitName)),
		stop:           commands(systemctl("stop", unitName)),
		unload:         commands(systemctl("disable", "--now", unitName)),
		afterRemove:    commands(systemctl("daemon-reload")),
	}
}

func unit(argv, env []string) string {
	if strings.ContainsAny(argv[0], `"'\$`) { // systemd takes these in an argument, but not in the program's path
		argv = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, argv...)
	}
	var words []string
	for _, arg := range argv {
		words = append(words, strings.ReplaceAll(unitWord(arg), "$", "$$"))
	}
	var variables strings.Builder
	for _, entry := range env {
		variables.WriteString(unitVariable(entry))
	}
	return `[Unit]
Description=localterm supervisor

[Service]
ExecStart=` + strings.Join(words, " ") + `
WorkingDirectory=/
` + variables.String() + `Restart=on-failure
RestartSec=2
TimeoutStopSec=5
# Sessions outlive the supervisor: neither its end nor that of one of them may end the others.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`
}

func unitVariable(entry string) string { return "Environment=" + unitWord(entry) + "\n" }

func unitWord(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}

// Linger has systemd keep the user's services after the last logout, and start them at boot.
func Linger(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	user := strconv.Itoa(os.Getuid())
	state, _ := exec.CommandContext(ctx, "loginctl", "show-user", user, "--property=Linger").Output()
	if string(state) == "Linger=yes\n" {
		return nil
	}
	return runCommands(ctx, []string{"loginctl", "--no-ask-password", "enable-linger", user})
}
