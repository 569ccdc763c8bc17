package secret

import "slices"

// Process is a program and the secrets that it gets.
type Process struct {
	Name             string   `json:"name"`
	RequestedSecrets []string `json:"requestedSecrets"`
}

// Processes lists the processes, oldest first.
func (v Vault) Processes() ([]Process, error) {
	p, err := v.policy()
	return p.processes, err
}

// SetProcess replaces the list of secrets that a program gets.
func (v Vault) SetProcess(name string, secrets []string) (Process, error) {
	process := Process{name, []string{}}
	if err := CheckProcessName(name); err != nil {
		return process, err
	}
	if len(secrets) > maxRequested {
		return process, refuse(CodeInvalid, "%d secrets are asked for, and the limit is %d", len(secrets), maxRequested)
	}
	err := v.change(func(p policy) error {
		for _, secret := range secrets {
			if entryIndex(p.entries, secret) < 0 {
				return refuse(CodeInvalidSecret, "%v", notFound(secret))
			}
			if !slices.Contains(process.RequestedSecrets, secret) {
				process.RequestedSecrets = append(process.RequestedSecrets, secret)
			}
		}
		switch i := processIndex(p.processes, name); {
		case i >= 0:
			p.processes[i] = process
		case len(p.processes) >= maxProcesses:
			return refuse(CodeCapacity, "there are %d processes already, which is the limit", maxProcesses)
		default:
			p.processes = append(p.processes, process)
		}
		return v.saveProcesses(p.processes)
	})
	return process, err
}

// DeleteProcess forgets a program and removes its shim.
func (v Vault) DeleteProcess(name string) error {
	return v.change(func(p policy) error {
		i := processIndex(p.processes, name)
		if i < 0 {
			return refuse(CodeNotFound, "there is no process named %.140q (see `localterm process list`)", name)
		}
		return v.saveProcesses(slices.Delete(p.processes, i, i+1))
	})
}
