package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/automation/agent"
	"localterm/automation/job"
	"localterm/host/remote"
	"localterm/registry"
	"localterm/registry/appearance"
	"localterm/registry/secret"
)

// argumentValues is what an argument of the verb at path may be.
func argumentValues(path, name string) completion {
	switch {
	case name == "ID":
		return sessionValues(path)
	case name == "NAME" && path == "remote rm":
		return valuesOf("REMOTE")
	case name == "NAME" && strings.HasPrefix(path, "secret "):
		return valuesOf("SECRET")
	}
	return valuesOf(name)
}

// sessionValues is the sessions here that fit a verb, and the start of an ID on each remote.
func sessionValues(path string) completion {
	fitting := "RUNNING"
	switch path {
	case "rm", "revive":
		fitting = "ENDED"
	case "status", "tail", "wait", "export", "inbox", "reply":
		fitting = "ID"
	}
	found := valuesOf(fitting)
	if _, travels := recoveryOf(path); travels {
		for _, machine := range valuesOf("REMOTE").candidates {
			found.add(machine.text+":", machine.about)
		}
	}
	return found
}

// flagValues is what may follow a flag, which may be nil.
func flagValues(flag cli.DocGenerationFlag) completion {
	if flag == nil {
		return valuesOf("")
	}
	switch flag.Names()[0] {
	case "secret", "secrets":
		return valuesOf("SECRET")
	case "on":
		return valuesOf("REMOTE")
	case "session":
		return valuesOf("RUNNING")
	case "run": // its ID is not a session's
		return valuesOf("")
	}
	_, rest, _ := strings.Cut(flag.GetUsage(), "`")
	name, _, _ := strings.Cut(rest, "`")
	return valuesOf(name)
}

// valuesOf is what a name in a usage line may stand for. It only reads files: a Tab starts nothing, and reports nothing.
func valuesOf(name string) completion {
	found := completion{kind: kindWords}
	home, err := registry.Locate()
	if err != nil {
		return found
	}
	addAll := func(texts []string) {
		for _, text := range texts {
			found.add(text, "")
		}
	}
	switch name {
	case "FILE", "ARGS":
		found.kind = kindFiles
	case "DIR", "CLONE":
		found.kind = kindDirectories
	case "CMD", "PROGRAM", "SHELL":
		found.kind = kindPrograms
	case "ID", "RUNNING", "ENDED":
		metas, _, _ := home.List()
		for _, meta := range metas {
			if name == "ID" || (name == "RUNNING") == (meta.Status == registry.Running) {
				found.addSession(meta)
			}
		}
	case "REMOTE":
		remotes, _ := remote.Store{Home: home}.List()
		for _, r := range remotes {
			found.add(r.Name, strings.Join(r.Command, " "))
		}
	case "WORKSPACE":
		workspaces, _, _ := agent.Manager{Home: home}.Workspaces()
		for _, w := range workspaces {
			found.add(w.Key, w.Dir)
		}
	case "AUTOMATION":
		names, _ := job.Inspect(home)
		addAll(names)
	case "SECRET":
		names, _ := secret.Open(home).Names()
		addAll(names)
	case "AGENT":
		addAll(agent.Manager{Home: home}.AgentIDs())
	case "ROLE":
		for _, role := range agent.Roles() {
			found.add(strings.ToLower(role), "")
		}
	case "THEME":
		themes, _, _ := themeChoices(home)
		for _, theme := range themes {
			found.add(theme.ID, theme.Name)
		}
	case "FONT":
		for _, font := range appearance.AllFonts() {
			found.add(font.ID, font.Name)
		}
	default:
		if strings.Contains(name, "|") {
			addAll(strings.Split(name, "|"))
		}
	}
	return found
}

func (c *completion) addSession(meta registry.Meta) {
	about := []rune(commandLine(meta.Cmd, meta.Args))
	about = about[:min(len(about), 60)]
	if !slices.ContainsFunc(c.candidates, func(other candidate) bool { return other.text == meta.Name }) { // ended sessions may share one
		c.add(meta.Name, string(about))
	}
	c.add(meta.ID, string(about))
}
