package share

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// A tailnet is what tailscale says of this machine.
type tailnet struct {
	name     string
	hasHTTPS bool
	taken    bool   // something is served on port 443
	proxy    string // where its root leads
}

// tailscaleProgram is the CLI on PATH, or else the one in macOS's app, which adds none to PATH.
func tailscaleProgram() string {
	const inApp = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
	home, _ := os.UserHomeDir() // without one, the last two are the same
	for _, program := range []string{"tailscale", home + inApp, inApp} {
		if _, err := exec.LookPath(program); err == nil {
			return program
		}
	}
	return "tailscale"
}

func askTailscale(ctx context.Context, reply any, args ...string) error {
	data, err := output(ctx, tailscaleProgram(), append(args, "--json")...)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("read the reply of tailscale %s: %w", args[0], err)
	}
	return nil
}

func readTailnet(ctx context.Context) (tailnet, error) {
	var status struct {
		BackendState string
		Self         struct{ DNSName string }
		CertDomains  []string
	}
	if err := askTailscale(ctx, &status, "status"); err != nil {
		return tailnet{}, err
	}
	if status.BackendState != "Running" || status.Self.DNSName == "" {
		return tailnet{}, fmt.Errorf("tailscale is not connected (its state is %q): run `tailscale up`", status.BackendState)
	}
	var served struct {
		TCP map[string]any
		Web map[string]struct {
			Handlers map[string]struct{ Proxy string }
		}
	}
	err := askTailscale(ctx, &served, "serve", "status")
	name := strings.TrimSuffix(status.Self.DNSName, ".")
	handlers := served.Web[name+":443"].Handlers
	return tailnet{
		name:     name,
		hasHTTPS: len(status.CertDomains) > 0,
		taken:    len(handlers) > 0 || served.TCP["443"] != nil,
		proxy:    handlers["/"].Proxy,
	}, err
}

func (t tailnet) leadsTo(port int) bool {
	address := strings.TrimSuffix(strings.TrimPrefix(t.proxy, "http://"), "/")
	return address == target(port) || address == fmt.Sprintf("localhost:%d", port)
}

// tailnetOrigin is where the tailnet finds the listener on port, or "".
func tailnetOrigin(ctx context.Context, port int) string {
	if t, err := readTailnet(ctx); err == nil && t.leadsTo(port) {
		return "https://" + t.name
	}
	return ""
}

// ServeOnTailnet has tailscale serve the owner's listener to the tailnet. It replaces no entry but one for lastPort.
func ServeOnTailnet(ctx context.Context, port, lastPort int) (origin string, err error) {
	t, err := readTailnet(ctx)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("tailscale is not in PATH: install it, and run `tailscale up`")
	case err != nil:
		return "", err
	case t.leadsTo(port):
		return "https://" + t.name, nil
	case t.taken && !t.leadsTo(lastPort):
		return "", errors.New("tailscale serves something else on port 443 (see `tailscale serve status`; `tailscale serve --https=443 off` removes all its routes)")
	case !t.hasHTTPS:
		return "", errors.New("the tailnet has no HTTPS: enable its certificates on the DNS page of Tailscale's admin console")
	}
	printed, err := output(ctx, tailscaleProgram(), "serve", "--bg", "--https=443", "http://"+target(port))
	if err != nil {
		return "", fmt.Errorf("%w (on Linux, run `sudo tailscale set --operator=$USER` once)", err)
	}
	origin = tailnetOrigin(ctx, port)
	if origin == "" { // it may succeed at doing nothing
		return "", fmt.Errorf("tailscale has not set the route up: %.500s", bytes.TrimSpace(printed))
	}
	return origin, nil
}

// LeaveTailnet undoes ServeOnTailnet, if the tailnet's route leads to port.
func LeaveTailnet(ctx context.Context, port int) (removed bool, err error) {
	if tailnetOrigin(ctx, port) == "" {
		return false, nil
	}
	_, err = output(ctx, tailscaleProgram(), "serve", "--https=443", "--set-path=/", "off") // without the path, every route on the port goes
	return err == nil, err
}
