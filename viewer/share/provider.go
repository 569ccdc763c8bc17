package share

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

// A provider is a program that makes a tunnel, and prints its public origin.
type provider struct {
	program string
	args    func(target string) []string
	origin  string        // the pattern of that origin's host
	ready   string        // what it prints once the origin works, if it does not at once
	dnsLag  time.Duration // a lookup before that is over is cached as a failure
}

const cloudflaredConfig = "cloudflared.yml"

// providers is in order of preference. They run in the tunnel's own folder.
func providers() []provider {
	return []provider{{
		program: "cloudflared", origin: `[a-z0-9]+(?:-[a-z0-9]+)+\.trycloudflare\.com`, ready: "Registered tunnel connection", dnsLag: 3 * time.Second,
		args: func(target string) []string {
			// Rules in the user's own configuration would win over --url.
			// A quick tunnel never falls back from QUIC, which needs UDP.
			return []string{"tunnel", "--no-autoupdate", "--config", cloudflaredConfig, "--protocol", "http2", "--url", "http://" + target}
		},
	}, {
		program: "ssh", origin: `[a-z0-9.-]+\.(?:pinggy-free\.link|free\.pinggy\.net|pinggy\.link)`,
		args: func(target string) []string {
			// Whatever the user's configuration says, the relay gets neither the agent nor the display.
			return []string{
				"-T", "-a", "-x", "-p", "443", "-R", "0:" + target,
				"-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile=known_hosts", "-o", "ControlPath=none",
				"-o", "ExitOnForwardFailure=yes", "-o", "ServerAliveInterval=30", "-o", "NumberOfPasswordPrompts=1", "free.pinggy.io",
			}
		},
	}}
}

func target(port int) string { return fmt.Sprintf("%s:%d", loopback, port) }

// start runs the program as a host in home.
func (p provider) start(home registry.Home, path string, port int) (client.Session, error) {
	file := lookPath(p.program, path)
	if file == "" {
		return client.Session{}, errors.New("not found in PATH")
	}
	if err := cmp.Or(home.Create(), os.WriteFile(home.Path(cloudflaredConfig), []byte("no-autoupdate: true\n"), 0o600)); err != nil {
		return client.Session{}, err
	}
	started, err := launch.Start(home, launch.Spec{
		Argv: append([]string{file}, p.args(target(port))...), Cwd: string(home), Size: wire.Size{Cols: 250, Rows: wire.DefaultRows},
		// ssh takes its password from this program instead of the terminal, and the relay accepts an empty one.
		Env: []string{"PATH=" + path, "SSH_ASKPASS=" + cmp.Or(lookPath("true", "/usr/bin:/bin"), "true"), "SSH_ASKPASS_REQUIRE=force"},
	})
	return started.Session, err
}

func lookPath(program, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if file, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return file
		}
	}
	return ""
}

// An outputParser reads what a provider prints.
type outputParser struct {
	provider
	pattern      *regexp.Regexp
	found, last  string
	hasConnected bool
}

func newOutputParser(p provider) *outputParser {
	return &outputParser{provider: p, pattern: regexp.MustCompile(`(https://` + p.origin + `)(?:[\s|/]|$)`)}
}

// read takes whole lines, and says whether the origin is known and works.
func (b *outputParser) read(lines []string) bool {
	for _, line := range lines {
		if match := b.pattern.FindStringSubmatch(line); match != nil && b.found == "" {
			b.found = match[1]
		}
		b.hasConnected = b.hasConnected || strings.Contains(line, b.ready)
		b.last = cmp.Or(strings.TrimSpace(line), b.last)
	}
	return b.found != "" && b.hasConnected
}

// TunnelPrograms names the programs that can make a tunnel, in order of preference, and the files of those that path has.
func TunnelPrograms(path string) (names, found []string) {
	for _, p := range providers() {
		names = append(names, p.program)
		if file := lookPath(p.program, path); file != "" {
			found = append(found, file)
		}
	}
	return names, found
}
