package job

import (
	"fmt"

	"localterm/registry"
)

// Inspect names the stored automations, and what of their file cannot be read. Unlike Open, it upgrades and writes nothing.
func Inspect(home registry.Home) (names []string, problems []error) {
	st := store{home}
	file, err := st.read()
	if err != nil {
		return nil, []error{err}
	} else if file == nil {
		return nil, nil
	}
	path, lastAlive := home.Path(storeFile), st.lastAlive()
	var s state
	for _, record := range file.Automations {
		if a, _, err := s.admit(record, lastAlive); err != nil {
			problems = append(problems, fmt.Errorf("%s has an automation that cannot be read: %s%w", path, nameIn(record), err))
		} else {
			names = append(names, a.Name)
		}
	}
	return names, problems
}
