package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	agentLabel = "dev.localterm.supervisor"
	// launchd refuses a bootstrap until the service that was just booted out has gone, which may take its ExitTimeOut.
	bootstrapRetryFor   = 8 * time.Second
	bootstrapRetryEvery = 250 * time.Millisecond
)

func launchd(userHome string) manager {
	file := filepath.Join(userHome, "Library", "LaunchAgents", agentLabel+".plist")
	return manager{
		file:           file,
		render:         func(argv, env []string) string { return plist(argv, env, hasDesktop(context.Background())) },
		renderVariable: plistVariable,
		loadStarts:     true,
		reset:          inEachDomain("bootout"),
		load:           func(ctx context.Context) error { return bootstrap(ctx, file) },
		start:          inFirstDomain("kickstart"),
		stop:           inEachDomain("kill", "SIGTERM"),
		unload:         inEachDomain("bootout"),
		afterRemove:    commands(),
	}
}

// desktopDomain exists only while the user is logged in at the screen. userDomain is there over ssh too.
func desktopDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func userDomain() string { return fmt.Sprintf("user/%d", os.Getuid()) }

func launchctl(ctx context.Context, args ...string) error {
	return runCommands(ctx, append([]string{"launchctl"}, args...))
}

func hasDesktop(ctx context.Context) bool { return launchctl(ctx, "print", desktopDomain()) == nil }

// onService runs a command whose last argument is the service.
func onService(ctx context.Context, domain string, command ...string) error {
	return launchctl(ctx, slices.Concat(command, []string{domain + "/" + agentLabel})...)
}

// inFirstDomain runs a command in the desktop's domain, and if that fails in the user's.
func inFirstDomain(command ...string) step {
	return func(ctx context.Context) error {
		if onService(ctx, desktopDomain(), command...) == nil {
			return nil
		}
		return onService(ctx, userDomain(), command...)
	}
}

// inEachDomain runs a command wherever the service may be loaded. It fails only if it does in both.
func inEachDomain(command ...string) step {
	return func(ctx context.Context) error {
		desktopError := onService(ctx, desktopDomain(), command...)
		userError := onService(ctx, userDomain(), command...)
		if desktopError == nil || userError == nil {
			return nil
		}
		return fmt.Errorf("%w; %w", desktopError, userError)
	}
}

func bootstrap(ctx context.Context, file string) error {
	domain := userDomain()
	if hasDesktop(ctx) {
		domain = desktopDomain()
	}
	if err := onService(ctx, domain, "enable"); err != nil {
		return err
	}
	deadline := time.Now().Add(bootstrapRetryFor)
	for {
		err := launchctl(ctx, "bootstrap", domain, file)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(bootstrapRetryEvery):
		case <-ctx.Done():
			return err
		}
	}
}

func plist(argv, env []string, atDesktop bool) string {
	sessionTypes := "<string>Aqua</string>"
	if !atDesktop { // the user's domain takes only an agent that allows it
		sessionTypes += "<string>Background</string>"
	}
	var arguments, variables strings.Builder
	for _, arg := range argv {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", html.EscapeString(arg))
	}
	for _, entry := range env {
		variables.WriteString(plistVariable(entry))
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>` + agentLabel + `</string>
	<key>ProgramArguments</key>
	<array>
` + arguments.String() + `	</array>
	<key>EnvironmentVariables</key>
	<dict>
` + variables.String() + `	</dict>
	<key>LimitLoadToSessionType</key><array>` + sessionTypes + `</array>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ExitTimeOut</key><integer>5</integer>
	<key>ProcessType</key><string>Interactive</string>
	<key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`
}

func plistVariable(entry string) string {
	name, value, _ := strings.Cut(html.EscapeString(entry), "=")
	return fmt.Sprintf("\t\t<key>%s</key><string>%s</string>\n", name, value)
}
