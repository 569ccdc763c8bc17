package service

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

const agentLabel = "dev.localterm.supervisor"

func launchd(userHome string) manager {
	file := filepath.Join(userHome, "Library", "LaunchAgents", agentLabel+".plist")
	domain := fmt.Sprintf("gui/%d", os.Getuid())
	target := domain + "/" + agentLabel
	bootOut := [][]string{{"launchctl", "bootout", target}}
	return manager{
		file:           file,
		render:         plist,
		renderVariable: plistVariable,
		loadStarts:     true,
		reset:          bootOut,
		load:           [][]string{{"launchctl", "enable", target}, {"launchctl", "bootstrap", domain, file}},
		start:          [][]string{{"launchctl", "kickstart", target}},
		stop:           [][]string{{"launchctl", "kill", "SIGTERM", target}},
		unload:         bootOut,
	}
}

func plist(argv, env []string) string {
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
