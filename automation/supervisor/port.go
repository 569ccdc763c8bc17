package supervisor

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"localterm/automation/control"
	"localterm/registry"
)

const (
	defaultPort = 3417
	portsToTry  = 100
)

// listen binds the port that was asked for. Otherwise it takes its last one, so that links go on
// working, else the default, else the next that is free.
func listen(home registry.Home, asked int) (net.Listener, error) {
	base := defaultPort
	setting := os.Getenv("LOCALTERM_PORT")
	if setting != "" {
		number, err := strconv.ParseUint(setting, 10, 16)
		if base = int(number); err != nil {
			return nil, fmt.Errorf("LOCALTERM_PORT is %q, and must be a port number, or 0 for any", setting)
		}
	}
	ports := []int{asked}
	if asked == 0 {
		ports = nil
		// A changed setting outranks the last port.
		if last := home.LastPort("owner"); last != 0 && (setting == "" || base == 0 || base == home.LastPort("setting")) {
			ports = []int{last}
		}
		for port := base; port != 0 && port < min(base+portsToTry, 1<<16); port++ {
			ports = append(ports, port)
		}
		ports = append(ports, 0)
	}
	var listener net.Listener
	var err error
	for _, port := range ports {
		if listener, err = net.Listen("tcp4", net.JoinHostPort(control.Address, strconv.Itoa(port))); err == nil {
			if err := home.SetLastPorts(map[string]int{"owner": listener.Addr().(*net.TCPAddr).Port, "setting": base}); err != nil {
				slog.Warn("the port is not remembered", "err", err)
			}
			return listener, nil
		}
	}
	return nil, fmt.Errorf("%w (choose another with --port)", err)
}
