package registry

import (
	"errors"
	"io/fs"
	"maps"

	"localterm/registry/atomicfile"
)

const portsVersion = 1

// lastPorts is ports.json: where each of the supervisor's listeners last was.
type lastPorts struct {
	atomicfile.Versioned
	Ports map[string]int `json:"ports"`
}

func (h Home) lastPorts() (lastPorts, error) {
	var stored lastPorts
	if err := atomicfile.ReadJSON(h.Path("ports.json"), &stored, portsVersion); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lastPorts{}, err
	}
	return stored, nil
}

// LastPort is the port that a listener last had, or 0.
func (h Home) LastPort(listener string) int {
	stored, _ := h.lastPorts() // a damaged file costs only the memory
	return stored.Ports[listener]
}

// SetLastPorts remembers listeners' ports.
func (h Home) SetLastPorts(ports map[string]int) error {
	return WithLock(h.Path("config.lock"), func() error {
		stored, err := h.lastPorts()
		merged := map[string]int{}
		maps.Copy(merged, stored.Ports)
		maps.Copy(merged, ports)
		if err != nil || maps.Equal(merged, stored.Ports) {
			return err
		}
		return atomicfile.WriteJSON(h.Path("ports.json"), lastPorts{atomicfile.Versioned{Version: portsVersion}, merged})
	})
}
