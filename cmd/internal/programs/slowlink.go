package programs

import (
	"net"
	"sync"
	"time"
)

// A slowLink is a TCP proxy on loopback that holds everything back for a while, in both directions.
type slowLink struct {
	listener *net.TCPListener
	target   string
	delay    time.Duration
	closing  chan struct{}
	running  sync.WaitGroup
}

func startSlowLink(target string, delay time.Duration) (*slowLink, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	l := &slowLink{listener: listener, target: target, delay: delay, closing: make(chan struct{})}
	l.running.Go(l.accept)
	return l, nil
}

func (l *slowLink) port() int { return l.listener.Addr().(*net.TCPAddr).Port }

func (l *slowLink) close() {
	l.listener.Close()
	close(l.closing)
	l.running.Wait()
}

func (l *slowLink) accept() {
	for {
		client, err := l.listener.Accept()
		if err != nil {
			return
		}
		l.running.Go(func() { l.serve(client) })
	}
}

func (l *slowLink) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	defer server.Close()
	l.forward(client, server)
	l.forward(server, client)
	<-l.closing
}

// forward reads on while earlier packets wait, so that their delays do not add up.
func (l *slowLink) forward(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1024)
	l.running.Go(func() {
		defer close(inFlight)
		for {
			buffer := make([]byte, 16<<10)
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inFlight <- packet{buffer[:n], time.Now().Add(l.delay)}
		}
	})
	l.running.Go(func() {
		defer to.Close()
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the other direction sees a broken connection too, and ends this one
		}
	})
}
