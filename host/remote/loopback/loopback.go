// Package loopback is a second machine for tests and measurements: a real sshd on 127.0.0.1, with
// keys, a configuration and a home of its own. It lets in only the user who runs it.
package loopback

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Daemon is where sshd is installed.
const Daemon = "/usr/sbin/sshd"

// Server starts an sshd for each connection, as inetd would. So it holds the port, and can cut connections.
type Server struct {
	dir      string
	listener *net.TCPListener
	serving  sync.WaitGroup

	mu    sync.Mutex
	conns map[*net.TCPConn]bool
	down  bool
}

// Start keeps its files in dir. Commands run in home, with env (K=V) and the login shell's start-up files from there.
func Start(dir, home string, env []string) (*Server, error) {
	s := &Server{dir: dir, conns: map[*net.TCPConn]bool{}}
	if os.Getuid() == 0 { // sshd needs it as root, and only its service would make it
		if err := os.MkdirAll("/run/sshd", 0o755); err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"host_key", "user_key"} {
		if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", s.path(key)).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	hostKey, err := os.ReadFile(s.path("host_key.pub"))
	if err != nil {
		return nil, err
	}
	s.listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	write := func(name string, lines ...string) error {
		return os.WriteFile(s.path(name), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
	}
	err = errors.Join(
		write("known_hosts", "box "+string(hostKey)),
		write("sshd_config", "HostKey "+s.path("host_key"), "AuthorizedKeysFile "+s.path("user_key.pub"),
			"AuthenticationMethods publickey", "StrictModes no", "UsePAM no", "PermitUserRC no", "DisableForwarding yes",
			`SetEnv "HOME=`+home+`" "`+strings.Join(env, `" "`)+`"`, `ForceCommand cd && exec sh -c "$SSH_ORIGINAL_COMMAND"`),
		write("ssh_config", "HostName 127.0.0.1", fmt.Sprint("Port ", s.listener.Addr().(*net.TCPAddr).Port), "HostKeyAlias box",
			"IdentityFile "+s.path("user_key"), "IdentitiesOnly yes", "IdentityAgent none", "BatchMode yes",
			"UserKnownHostsFile "+s.path("known_hosts"), "GlobalKnownHostsFile none", "ControlPath "+s.path("shared"),
			"KexAlgorithms curve25519-sha256"), // the default takes a tenth of a second
	)
	if err != nil {
		s.listener.Close()
		return nil, err
	}
	s.serving.Go(s.accept)
	return s, nil
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// Address is where the server listens.
func (s *Server) Address() string { return s.listener.Addr().String() }

// SSH is the command that reaches the server.
func (s *Server) SSH(options ...string) []string {
	return append(append([]string{"ssh", "-F", s.path("ssh_config")}, options...), "box")
}

// SharedSSH is SSH over one connection, which lasts until it is cut.
func (s *Server) SharedSSH() []string {
	return s.SSH("-o", "ControlMaster=auto", "-o", "ControlPersist=yes")
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.AcceptTCP()
		if err != nil {
			return
		}
		s.serving.Go(func() { s.serve(conn) })
	}
}

func (s *Server) serve(conn *net.TCPConn) {
	defer conn.Close()
	_ = conn.SetNoDelay(false) // as on the socket of a real sshd; Go turns it on
	socket, err := conn.File()
	if err != nil {
		return
	}
	defer socket.Close()
	s.mu.Lock()
	down := s.down
	s.conns[conn] = true
	s.mu.Unlock()
	if !down {
		daemon := exec.Command(Daemon, "-i", "-f", s.path("sshd_config"), "-E", s.path("sshd.log"))
		daemon.Stdin = socket
		daemon.Stdout = socket
		daemon.Env = []string{}
		_ = daemon.Run() // ssh reports a failure, and the log has the cause
	}
	s.mu.Lock()
	delete(s.conns, conn)
	s.mu.Unlock()
}

// Cut breaks every connection, and turns new ones away until Mend.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = true
	for conn := range s.conns {
		_, _ = conn.CloseWrite(), conn.CloseRead() // unlike Close, these reach sshd's copy of the socket
	}
}

// Mend lets connections in again.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = false
}

// Log is what sshd has had to say.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.path("sshd.log")) // there is none before the first connection
	return string(log)
}

// Close returns when every sshd has ended.
func (s *Server) Close() {
	s.listener.Close()
	s.Cut()
	s.serving.Wait()
}
