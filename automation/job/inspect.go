package job

import (
	"errors"
	"fmt"
	"io/fs"

	"localterm/registry"
	"localterm/registry/atomicfile"
)

// Inspect names the stored automations, and what of their file cannot be read. Unlike Open, it upgrades and writes nothing.
func Inspect(home registry.Home) (names []string, problems []error) {
	var file storedFile
	path := home.Path(storeFile)
	switch err := atomicfile.ReadJSON(path, &file, storeVersion); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, []error{err}
	case file.Version < 1 || file.Automations == nil:
		return nil, []error{fmt.Errorf("%s lacks a version or the list of automations", path)}
	}
	for _, earlier := range file.SetAside {
		file.Automations = append(file.Automations, earlier.Record)
	}
	lastAlive := store{home}.lastAlive()
	for _, record := range file.Automations {
		if a, _, err := readRecord(record, lastAlive); err != nil {
			problems = append(problems, fmt.Errorf("%s has an automation that cannot be read: %s%w", path, nameIn(record), err))
		} else {
			names = append(names, a.Name)
		}
	}
	return names, problems
}
