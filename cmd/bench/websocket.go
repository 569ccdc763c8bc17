package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"strconv"
	"time"

	"localterm/viewer/socket"
)

// A link is a websocket to a terminal, localterm's or ttyd's.
type link struct {
	*lab
	conn     *socket.Conn
	prefix   string // ttyd marks input and output with a first byte
	received int
}

func (k *link) press(keys string) error { return k.conn.WriteBinary(k.ctx, []byte(k.prefix+keys)) }

// await reads until want has come.
func (k *link) await(want string) error {
	for end := []byte{}; ; {
		frame, _, err := k.conn.Read(k.ctx)
		if err != nil {
			return err
		}
		if output, ok := bytes.CutPrefix(frame, []byte(k.prefix)); ok {
			k.received += len(output)
			end = append(end[max(len(end)-len(want), 0):], output...)
			if bytes.Contains(end, []byte(want)) {
				return nil
			}
		}
	}
}

// raceLinks runs a script behind localterm and behind ttyd, and races a trial on each. The script first prints "ready".
func (l *lab) raceLinks(script string, rounds int, on func(*link) trial) (ours, ttyd time.Duration, err error) {
	base, err := l.serve()
	if err := cmp.Or(err, l.startOurs("linked", "sh", "-c", script)); err != nil {
		return 0, 0, err
	}
	port, stop, err := l.startTtyd("sh", "-c", script)
	if err != nil {
		return 0, 0, err
	}
	defer stop()
	own, peer := &link{lab: l}, &link{lab: l, prefix: "0"}
	own.conn, _, err = socket.Dial(l.ctx, base+"/pty/linked/connect", nil)
	if err != nil {
		return 0, 0, err
	}
	defer own.conn.Drop()
	peer.conn, err = l.dialTtyd(port)
	if err != nil {
		return 0, 0, err
	}
	defer peer.conn.Drop()
	if err := cmp.Or(own.await("ready"), peer.await("ready")); err != nil {
		return 0, 0, err
	}
	medians, err := race(rounds, on(own), on(peer))
	if err != nil {
		return 0, 0, err
	}
	return medians[0], medians[1], nil
}

// startTtyd returns before it listens.
func (l *lab) startTtyd(args ...string) (port string, stop func(), err error) {
	port, err = freePort()
	server := l.command("ttyd", append([]string{"--interface", "127.0.0.1", "--port", port, "--ping-interval", "600", "--writable"}, args...)...)
	return port, func() { _, _ = server.Process.Kill(), server.Wait() }, cmp.Or(err, server.Start())
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (l *lab) dialTtyd(port string) (conn *socket.Conn, err error) {
	for range 500 {
		conn, _, err = socket.Dial(l.ctx, "http://127.0.0.1:"+port+"/ws", nil, "tty")
		if err == nil {
			return conn, conn.WriteText(l.ctx, fmt.Appendf(nil, `{"columns":%d,"rows":%d}`, cols, rows))
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, fmt.Errorf("connect to ttyd: %w", err)
}

func measureEcho(l *lab) ([]result, error) {
	ours, ttyd, err := l.raceLinks("stty raw -echo; echo ready; exec cat", 3000, func(k *link) trial {
		return timed(func(round int) error {
			key := string(rune('a' + round%26))
			return cmp.Or(k.press(key), k.await(key))
		})
	})
	if err != nil {
		return nil, err
	}
	return []result{{work: "echo of a key over /pty", unit: "µs", ours: 1e3 * milliseconds(ours), peer: "ttyd", theirs: 1e3 * milliseconds(ttyd), target: atMost(1.5)}}, nil
}

func measureStream(l *lab) ([]result, error) {
	const size = 30 * megabyte
	if err := writeBuildLog(l.path("build.log"), size); err != nil {
		return nil, err
	}
	// A viewer that falls behind localterm gets a fresh screen, so only the bytes that arrive count.
	var shares []float64
	ours, ttyd, err := l.raceLinks("echo ready; while read go; do cat build.log; done", 7, func(k *link) trial {
		return func(round int) (time.Duration, error) {
			k.received = 0
			took, err := timed(func(int) error { return cmp.Or(k.press("\r"), k.await(lastLine)) })(round)
			share := min(float64(k.received)/size, 1)
			if k.prefix == "" {
				shares = append(shares, share)
			}
			return time.Duration(float64(took) / share), err
		}
	})
	if err != nil {
		return nil, err
	}
	const megabytes = size / megabyte
	work := fmt.Sprintf("30 MB over /pty, %.0f%% delivered", 100*median(shares))
	return []result{{work: work, unit: "MB/s", ours: megabytes / ours.Seconds(), peer: "ttyd", theirs: megabytes / ttyd.Seconds(), target: atLeast(1)}}, nil
}
