package secret

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// Other programs read secrets.json and processes.json, so their shape is fixed.
const (
	secretsFile      = "secrets.json"
	secretsVersion   = 2
	processesFile    = "processes.json"
	processesVersion = 1
)

type entry struct {
	Name     string   `json:"name"`
	EnvVar   string   `json:"envVar"`
	Programs []string `json:"programs,omitempty"` // version 1 had these in place of processes
}

type secretsRecord struct {
	atomicfile.Versioned
	Secrets []entry `json:"secrets"`
}

type processesRecord struct {
	atomicfile.Versioned
	Processes []Process `json:"processes"`
}

func entryIndex(entries []entry, name string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.Name == name })
}

func processIndex(processes []Process, name string) int {
	return slices.IndexFunc(processes, func(p Process) bool { return p.Name == name })
}

// read leaves record empty if the file is missing, and otherwise holds it to check.
func (v Vault) read(file string, record interface{ FormatVersion() int }, newest int, check func() error) error {
	path := v.home.Path(file)
	if err := atomicfile.ReadJSON(path, record, newest); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if record.FormatVersion() < 1 {
		return fmt.Errorf("%s is not readable: it has no format version", path)
	}
	if err := check(); err != nil {
		return fmt.Errorf("%s is not readable: %s", path, err.Error()) // without its code, as the caller is not at fault
	}
	return nil
}

func (v Vault) entries() ([]entry, error) {
	var record secretsRecord
	err := v.read(secretsFile, &record, secretsVersion, func() (err error) {
		for _, e := range record.Secrets {
			err = cmp.Or(err, CheckName(e.Name), CheckEnvVar(e.EnvVar))
			for _, program := range e.Programs {
				err = cmp.Or(err, CheckProcessName(program))
			}
		}
		return err
	})
	return record.Secrets, err
}

// policy is who gets what: all that is known of the secrets but their values.
type policy struct {
	entries   []entry
	processes []Process
	outdated  bool // the files are of version 1
}

func (v Vault) policy() (p policy, err error) {
	p.entries, err = v.entries()
	if err != nil {
		return p, err
	}
	var record processesRecord
	err = v.read(processesFile, &record, processesVersion, func() (err error) {
		for i, process := range record.Processes {
			err = cmp.Or(err, CheckProcessName(process.Name))
			record.Processes[i].RequestedSecrets = orEmpty(process.RequestedSecrets)
		}
		return err
	})
	p.processes = orEmpty(record.Processes)
	for i, e := range p.entries {
		for _, program := range e.Programs {
			p.wire(program, e.Name)
		}
		p.entries[i].Programs, p.outdated = nil, p.outdated || e.Programs != nil
	}
	return p, err
}

func (p *policy) wire(program, secret string) {
	if i := processIndex(p.processes, program); i < 0 {
		p.processes = append(p.processes, Process{program, []string{secret}})
	} else if !slices.Contains(p.processes[i].RequestedSecrets, secret) {
		p.processes[i].RequestedSecrets = append(p.processes[i].RequestedSecrets, secret)
	}
}

// change runs work under the lock that every writer of the files, the store and the shims holds.
func (v Vault) change(work func(policy) error) error {
	if err := v.home.Create(); err != nil {
		return err
	}
	return registry.WithLock(v.home.Path("secrets.lock"), func() error {
		p, err := v.policy()
		if err == nil && p.outdated {
			if err = v.saveProcesses(p.processes); err == nil {
				err = v.saveEntries(p.entries)
			}
		}
		if err != nil {
			return err
		}
		return work(p)
	})
}

func (v Vault) saveEntries(entries []entry) error {
	return atomicfile.WriteJSON(v.home.Path(secretsFile), secretsRecord{atomicfile.Versioned{Version: secretsVersion}, orEmpty(entries)})
}

func (v Vault) saveProcesses(processes []Process) error {
	if err := atomicfile.WriteJSON(v.home.Path(processesFile), processesRecord{atomicfile.Versioned{Version: processesVersion}, processes}); err != nil {
		return err
	}
	return v.writeShims(processes)
}

// orEmpty keeps null out of JSON.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
