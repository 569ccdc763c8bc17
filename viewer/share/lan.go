package share

import (
	"net"
	"slices"
	"strconv"
	"strings"
)

// lanOrigin is where other machines find the listener.
func lanOrigin(l *listener) (origin, warning string) {
	if l.err != nil {
		return "", l.err.Error()
	} else if l.port == 0 {
		return "", ""
	}
	host := loopback
	best := 0
	interfaces, _ := net.Interfaces() // none gives the warning
	for _, device := range interfaces {
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && rank(device, network.IP) > best {
				host = network.IP.String()
				best = rank(device, network.IP)
			}
		}
	}
	if best == 0 {
		warning = "this machine has no address on a network, so no other can open the link: join one, then run `localterm urls` again"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(l.port)), warning
}

// rank says how likely a phone nearby is to reach an address: not at all for 0.
func rank(device net.Interface, ip net.IP) int {
	virtual := slices.ContainsFunc([]string{"docker", "br-", "bridge", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "cni", "podman"},
		func(prefix string) bool { return strings.HasPrefix(device.Name, prefix) })
	switch {
	case device.Flags&net.FlagUp == 0 || ip.To4() == nil || !ip.IsGlobalUnicast():
		return 0
	case virtual || device.Flags&net.FlagPointToPoint != 0:
		return 1
	case !ip.IsPrivate():
		return 2
	}
	return 3
}
