package share

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// programTimeout is how long tailscale or portless gets for one command.
	programTimeout = 10 * time.Second
	// lookupTimeout is how long a caller waits for fresh addresses, before it takes the last ones.
	lookupTimeout = time.Second
)

// proxies finds out which of the user's proxies lead to the owner's listener.
type proxies struct {
	port     int
	requests chan chan struct{}
	report   func(tailnet, local string)
}

// Owner is the best origin of the owner's listener for a browser, and its surface.
func (m *Manager) Owner(ctx context.Context) (origin, surface string) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	_ = requestRefresh(ctx, m.requests) // so that whoever has seen a new supervisor answer finds the old links working
	_ = requestRefresh(ctx, m.proxies.requests)
	return m.Addresses().Owner()
}

func (p *proxies) run(ctx context.Context) {
	_, err := output(ctx, "portless", "alias", "localterm", strconv.Itoa(p.port), "--force")
	if err != nil && !errors.Is(err, exec.ErrNotFound) && ctx.Err() == nil {
		slog.Warn("the portless alias is not registered", "err", err)
	}
	done := make(chan struct{})
	for {
		local := ""
		if err == nil {
			local = portlessOrigin()
		}
		p.report(tailnetOrigin(ctx, p.port), local)
		close(done)
		select {
		case done = <-p.requests:
		case <-ctx.Done():
			return
		}
	}
}

// portlessOrigin is the alias's origin, or "" while the proxy is down.
func portlessOrigin() string {
	home, _ := os.UserHomeDir()
	stored, _ := os.ReadFile(filepath.Join(home, ".portless", "proxy.port")) // without it, the usual port
	port := cmp.Or(strings.TrimSpace(string(stored)), "443")
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(loopback, port), lookupTimeout)
	if err != nil {
		return ""
	}
	defer conn.Close()
	if speaksPlainHTTP(conn) { // it was started with --no-tls
		return strings.TrimSuffix("http://"+localName+":"+port, ":80")
	}
	return strings.TrimSuffix("https://"+localName+":"+port, ":443")
}

// speaksPlainHTTP says whether a server answers a TLS handshake with something else. Its certificate does not matter.
func speaksPlainHTTP(conn net.Conn) bool {
	_ = conn.SetDeadline(time.Now().Add(lookupTimeout)) // on a closed connection, the handshake fails too
	err := tls.Client(conn, &tls.Config{ServerName: localName, RootCAs: x509.NewCertPool()}).Handshake()
	return errors.As(err, &tls.RecordHeaderError{})
}

// output runs a program without a terminal. A failure carries what it printed.
func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "TAILSCALE_BE_CLI=1") // or Tailscale's app, without a terminal, opens its window
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = 100 * time.Millisecond
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		printed := strings.Join(strings.Fields(stdout.String()+" "+stderr.String()), " ")
		return nil, fmt.Errorf("%s %s: %w %.500s", program, args[0], cmp.Or(ctx.Err(), err), printed)
	}
	return stdout.Bytes(), nil
}
