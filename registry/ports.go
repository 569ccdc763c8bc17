package registry

import (
	"maps"

	"localterm/registry/atomicfile"
)

const portsVersion = 1

// lastPorts is ports.json: where each of the supervisor's listeners last was.
type lastPorts struct {
	atomicfile.Versioned
	Ports map[string]int `json:"ports"`
}

func (h Home) portsStore() Store[lastPorts] {
	return Store[lastPorts]{Path: h.Path("ports.json"), Version: portsVersion, Lock: configLock}
}

// LastPort is the port that a listener last had, or 0.
func (h Home) LastPort(listener string) int {
	stored, _ := h.portsStore().Read() // with a damaged file, the listener picks a new port
	return stored.Ports[listener]
}

// SetLastPorts remembers listeners' ports.
func (h Home) SetLastPorts(ports map[string]int) error {
	return h.portsStore().Update(func(stored *lastPorts) error {
		merged := map[string]int{}
		maps.Copy(merged, stored.Ports)
		maps.Copy(merged, ports)
		if maps.Equal(merged, stored.Ports) {
			return ErrUnchanged
		}
		stored.Ports = merged
		return nil
	})
}
