package share

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// The surfaces: the networks on which a link can work.
const (
	Tunnel   = "tunnel"
	LAN      = "lan"
	Tailnet  = "tailnet"
	Local    = "local"
	Loopback = "loopback"
)

// localName keeps the owner's cookie and storage apart from those of other servers on localhost.
const localName = "localterm.localhost"

// addressFile holds the Addresses, so that verbs learn them without a request.
const addressFile = "server.addresses"

// Addresses is where one supervisor can be reached. An origin is "" while its surface is off.
type Addresses struct {
	PID     int `json:"pid"`
	Port    int `json:"port"` // the owner's; 0 without a supervisor
	LANPort int `json:"lan_port,omitempty"`

	Tunnel  string `json:"tunnel,omitempty"`
	LAN     string `json:"lan,omitempty"`
	Tailnet string `json:"tailnet,omitempty"`
	Local   string `json:"local,omitempty"`

	TunnelWarning string `json:"tunnel_warning,omitempty"`
	LANWarning    string `json:"lan_warning,omitempty"`
}

// ReadAddresses is those of the supervisor with this pid and port.
func ReadAddresses(home registry.Home, pid, port int) Addresses {
	var stored Addresses
	data, _ := os.ReadFile(home.Path(addressFile)) // there is none while only loopback is on
	if json.Unmarshal(data, &stored) != nil || stored.PID != pid {
		return Addresses{PID: pid, Port: port}
	}
	return stored
}

// Addresses is where the supervisor can be reached at this moment.
func (m *Manager) Addresses() Addresses {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.addresses
}

func (m *Manager) publish(change func(*Addresses)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.addresses
	change(&m.addresses)
	if m.addresses == before {
		return
	}
	data, _ := json.Marshal(m.addresses) // it always encodes
	if err := atomicfile.Replace(m.home.Path(addressFile), data); err != nil {
		slog.Warn("the addresses are not stored", "err", err)
	}
}

// Owner is the best origin of the owner's listener for a browser, and its surface.
func (a Addresses) Owner() (origin, surface string) {
	switch {
	case a.Tailnet != "":
		return a.Tailnet, Tailnet
	case a.Local != "":
		return a.Local, Local
	}
	return fmt.Sprintf("http://%s:%d", OwnerHost(runtime.GOOS), a.Port), Loopback
}

// OwnerHost is this machine's name in links to the owner's pages. Safari may not resolve a name under localhost.
func OwnerHost(system string) string {
	if system == "darwin" {
		return loopback
	}
	return localName
}

// Surface is a session's links on one surface.
type Surface struct {
	Name     string `json:"name" is:"oneof=tunnel|lan|tailnet|local|loopback"`
	ViewURL  string `json:"view_url"`
	WatchURL string `json:"watch_url"`
	KillURL  string `json:"kill_url"`
}

// Remote says whether the links work on another device.
func (s Surface) Remote() bool { return s.Name != Local && s.Name != Loopback }

// Links is the ways to one session. Port and the three links are the LAN's if that is on, else those on loopback.
type Links struct {
	ID        string    `json:"id"`
	Port      *int      `json:"port"`
	Token     string    `json:"token"`
	ViewURL   *string   `json:"view_url"`
	WatchURL  *string   `json:"watch_url"`
	KillURL   *string   `json:"kill_url"`
	PublicURL *string   `json:"public_url" doc:"The tunnel's origin."`
	Surfaces  []Surface `json:"surfaces" doc:"Those that are on, the farthest-reaching first."`
	Until     int64     `json:"shared_until,omitempty" doc:"Epoch milliseconds."`
	Warnings  []string  `json:"warnings,omitempty"`
}

// Links is a session's links at these addresses.
func (a Addresses) Links(meta registry.Meta) Links {
	links := Links{ID: meta.ID, Token: meta.Token, Surfaces: []Surface{}}
	if a.Port == 0 {
		return links
	}
	add := func(name, origin string, port int) {
		if origin == "" {
			return
		}
		s := Surface{name, origin + "/view/" + meta.Token, origin + "/view/" + meta.WatchToken, origin + "/kill/" + meta.Token}
		links.Surfaces = append(links.Surfaces, s)
		if name == Tunnel {
			links.PublicURL = &origin
		} else if links.Port == nil && port != 0 {
			links.Port = &port
			links.ViewURL = &s.ViewURL
			links.WatchURL = &s.WatchURL
			links.KillURL = &s.KillURL
		}
	}
	addShared := func(name, origin string, port int, warning string) {
		if !covers(meta.Share, name) {
			return
		}
		add(name, origin, port)
		links.Until = meta.Share.Until
		if warning != "" {
			links.Warnings = append(links.Warnings, warning)
		}
	}
	addShared(Tunnel, a.Tunnel, 0, a.TunnelWarning)
	addShared(LAN, a.LAN, a.LANPort, a.LANWarning)
	add(Tailnet, a.Tailnet, 0)
	add(Local, a.Local, 0)
	add(Loopback, fmt.Sprintf("http://%s:%d", loopback, a.Port), a.Port)
	return links
}
