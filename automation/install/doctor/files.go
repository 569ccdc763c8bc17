package doctor

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/automation/agent/messages"
	"localterm/automation/job"
	"localterm/automation/task/assign"
	"localterm/automation/task/tracker"
	"localterm/host/remote"
	"localterm/registry"
	"localterm/registry/appearance"
	"localterm/registry/atomicfile"
	"localterm/registry/inbox"
	"localterm/registry/secret"
)

func checkFiles(_ context.Context, home registry.Home) (findings []Finding) {
	problems := readStateFiles(home)
	// The rest must at least be JSON.
	for _, path := range append(entriesOf(string(home)), entriesOf(home.Path("notes"))...) {
		named := slices.ContainsFunc(problems, func(err error) bool { return strings.Contains(err.Error(), path) })
		if filepath.Ext(path) != ".json" || named {
			continue
		}
		if err := atomicfile.ReadJSON(path, &atomicfile.Versioned{}, math.MaxInt); err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	for _, problem := range problems {
		remedy := "repair the file, or move it away to start without it; localterm never overwrites it"
		if errors.Is(problem, fs.ErrPermission) {
			remedy = "make it yours to read, with chown and chmod"
		} else if strings.Contains(problem.Error(), "format version") {
			remedy = "install the newer localterm that wrote it, or move it away"
		}
		findings = append(findings, failure(problem.Error(), remedy)...)
	}
	config, _ := home.Config() // a damaged file is among the problems
	for _, key := range config.Unknown {
		report := warning
		if key.RequiresToken() {
			report = failure
		}
		findings = append(findings, report(key.String(), "rename or remove the key in "+home.Path("config.json"))...)
	}
	if len(findings) == 0 {
		return passed("every state file can be read")
	}
	return findings
}

// readStateFiles has each file read by the code that uses it, which knows its format and version.
func readStateFiles(home registry.Home) (problems []error) {
	read := func(_ any, err error) {
		if err != nil && !slices.ContainsFunc(problems, func(known error) bool { return known.Error() == err.Error() }) {
			problems = append(problems, err)
		}
	}
	metas, problems, err := home.List()
	if err != nil {
		return []error{err} // and so would every other reader fail
	}
	for _, meta := range metas {
		read(inbox.Box(home.Dir(meta.ID)).All())
	}
	read(home.Config())
	read(home.StoredToken())
	read(secret.Open(home).Names())
	read(secret.Open(home).Processes())
	read(appearance.Store{Home: home}.Themes())
	read(appearance.Store{Home: home}.Fonts())
	read(messages.Snippets{Home: home}.List("/"))
	read(remote.Store{Home: home}.List())
	read(assign.New(home).Epics(""))
	index, err := tracker.New(home).Index()
	read(index, err)
	if err == nil {
		for _, repo := range index.Repos {
			read(nil, index.Readable(repo.Name))
		}
	}
	workspaces, warnings, err := agent.Manager{Home: home}.Workspaces()
	read(workspaces, err)
	for _, warning := range warnings {
		problems = append(problems, errors.New(warning))
	}
	_, ofAutomations := job.Inspect(home)
	return append(problems, ofAutomations...)
}
