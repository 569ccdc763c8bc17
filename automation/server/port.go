package server

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"localterm/automation/server/control"
	"localterm/registry"
)

const (
	defaultPort = 3417
	portsToTry  = 100
)

// usualPorts is those to try when none is asked for, in order: the last one, so that links go on working, then the
// setting or the default and those after it, then any. base is that setting or default.
func usualPorts(home registry.Home) (ports []int, base int, err error) {
	base = defaultPort
	setting := os.Getenv("LOCALTERM_PORT")
	if setting != "" {
		number, err := strconv.ParseUint(setting, 10, 16)
		base = int(number)
		if err != nil {
			return nil, 0, fmt.Errorf("LOCALTERM_PORT is %q, and must be a port number, or 0 for any", setting)
		}
	}
	// A changed setting outranks the last port.
	settingChanged := setting != "" && base != 0 && base != home.LastPort("setting")
	if last := home.LastPort("owner"); last != 0 && !settingChanged {
		ports = []int{last}
	}
	for port := base; port != 0 && port < min(base+portsToTry, 1<<16); port++ {
		ports = append(ports, port)
	}
	return append(ports, 0), base, nil
}

// FirstPort is the port that a supervisor tries first when it is asked for none. 0 is any.
func FirstPort(home registry.Home) (int, error) {
	ports, _, err := usualPorts(home)
	if err != nil {
		return 0, err
	}
	return ports[0], nil
}

// listen binds the port that was asked for, or else the first of the usual ones that is free.
func listen(home registry.Home, asked int) (net.Listener, error) {
	ports, base, err := usualPorts(home)
	if err != nil {
		return nil, err
	}
	if asked != 0 {
		ports = []int{asked}
	}
	var listener net.Listener
	for _, port := range ports {
		listener, err = listenOn(port)
		if err == nil {
			if err := home.SetLastPorts(map[string]int{"owner": listener.Addr().(*net.TCPAddr).Port, "setting": base}); err != nil {
				slog.Warn("the port is not remembered", "err", err)
			}
			return listener, nil
		}
	}
	return nil, fmt.Errorf("%w (choose another with --port)", err)
}

func listenOn(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp4", net.JoinHostPort(control.Address, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return reserveIPv6(listener)
}
