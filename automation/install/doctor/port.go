package doctor

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"localterm/automation/server"
	"localterm/automation/server/control"
	"localterm/registry"
)

func checkPort(ctx context.Context, home registry.Home) []Finding {
	if s, running := control.Find(home); running {
		if _, err := statusOf(ctx, home, s); err != nil {
			return failure(err.Error(), "run `localterm restart`; sessions go on. The log is "+home.Path(control.LogFile))
		}
		return passed("the supervisor answers at %s", s.URL())
	}
	port, err := server.FirstPort(home)
	if err != nil {
		return failure(err.Error(), "correct or unset LOCALTERM_PORT")
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort(control.Address, strconv.Itoa(port)))
	switch {
	case err != nil && port == 0:
		return failure(err.Error(), "bring up the loopback interface; sessions work without it, but pages and the API do not")
	case err != nil:
		return warning(fmt.Sprintf("the supervisor will take another port, which changes its links: %v", err),
			fmt.Sprintf("end what `lsof -i :%d` shows, or choose a port with `localterm start --port N`", port))
	}
	listener.Close()
	if port == 0 {
		return passed("the supervisor is not running, and will pick a free port")
	}
	return passed("the supervisor is not running, and port %d is free for it", port)
}

// statusOf does not let the call make a token.
func statusOf(ctx context.Context, home registry.Home, s control.Supervisor) (control.Status, error) {
	if token, _ := home.StoredToken(); token == "" {
		return control.Status{}, fmt.Errorf("the supervisor (pid %d) cannot be asked, since %s is missing or unreadable", s.PID, home.Path("token"))
	}
	return s.Status(ctx)
}
