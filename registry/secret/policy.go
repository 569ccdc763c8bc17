package secret

import (
	"cmp"
	"fmt"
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

// checkedStore is one of the vault's files. Its writers hold the lock that change takes.
func checkedStore[T atomicfile.Record](path string, version int, check func(T) error) registry.Store[T] {
	return registry.Store[T]{Path: path, Version: version, Lock: "secrets.lock", Check: func(record T) error {
		if record.FormatVersion() < 1 {
			return fmt.Errorf("%s is not readable: it has no format version", path)
		}
		if err := check(record); err != nil {
			return fmt.Errorf("%s is not readable: %s", path, err.Error()) // without its code, as the caller is not at fault
		}
		return nil
	}}
}

func (v Vault) secretsStore() registry.Store[secretsRecord] {
	return checkedStore(v.home.Path(secretsFile), secretsVersion, func(record secretsRecord) (err error) {
		for _, e := range record.Secrets {
			err = cmp.Or(err, CheckName(e.Name), CheckEnvVar(e.EnvVar))
			for _, program := range e.Programs {
				err = cmp.Or(err, CheckProcessName(program))
			}
		}
		return err
	})
}

func (v Vault) processesStore() registry.Store[processesRecord] {
	return checkedStore(v.home.Path(processesFile), processesVersion, func(record processesRecord) (err error) {
		for _, process := range record.Processes {
			err = cmp.Or(err, CheckProcessName(process.Name))
		}
		return err
	})
}

func (v Vault) entries() ([]entry, error) {
	record, err := v.secretsStore().Read()
	return record.Secrets, err
}

// policy is who gets what: all that is known of the secrets but their values.
type policy struct {
	entries   []entry
	processes []Process
	outdated  bool // the files are of version 1
}

func (v Vault) policy() (policy, error) {
	entries, err := v.entries()
	if err != nil {
		return policy{}, err
	}
	return v.policyWith(entries)
}

// policyWith reads the processes, and adds those that entries of version 1 name.
func (v Vault) policyWith(entries []entry) (policy, error) {
	record, err := v.processesStore().Read()
	p := policy{entries: entries, processes: orEmpty(record.Processes)}
	for i, process := range p.processes {
		p.processes[i].RequestedSecrets = orEmpty(process.RequestedSecrets)
	}
	for i, e := range entries {
		for _, program := range e.Programs {
			p.grant(program, e.Name)
		}
		if e.Programs != nil {
			p.outdated = true
		}
		p.entries[i].Programs = nil
	}
	return p, err
}

func (p *policy) grant(program, secret string) {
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
	return v.secretsStore().Locked(func(record secretsRecord) error {
		p, err := v.policyWith(record.Secrets)
		if err != nil {
			return err
		}
		if p.outdated {
			if err := v.saveProcesses(p.processes); err != nil {
				return err
			}
			if err := v.saveEntries(p.entries); err != nil {
				return err
			}
		}
		return work(p)
	})
}

func (v Vault) saveEntries(entries []entry) error {
	return v.secretsStore().Write(secretsRecord{Secrets: orEmpty(entries)})
}

func (v Vault) saveProcesses(processes []Process) error {
	if err := v.processesStore().Write(processesRecord{Processes: processes}); err != nil {
		return err
	}
	return v.writeShims(processes)
}

// orEmpty keeps null out of JSON.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
