package cli

import (
	"fmt"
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

// A completer lists what a word may be. It only reads files: a Tab starts nothing, and reports no error.
type completer func(registry.Home) completion

// completions has a verb's completers, by the name of an argument ("ID") or of a flag ("--on").
type completions map[string]completer

// argumentValues is what the verb's argument of that name may be.
func argumentValues(v *verb, name string) completion {
	found := valuesOf(v.Completions[name], name)
	if name == "ID" && v.Remote != nil {
		for _, machine := range valuesOf(remoteNames, "").candidates {
			found.add(machine.text+":", machine.about)
		}
	}
	return found
}

// flagValues is what may follow a flag, which may be nil.
func flagValues(v *verb, flag cli.DocGenerationFlag) completion {
	if flag == nil {
		return wordList()
	}
	_, rest, _ := strings.Cut(flag.GetUsage(), "`")
	placeholder, _, _ := strings.Cut(rest, "`")
	return valuesOf(v.Completions["--"+flag.Names()[0]], placeholder)
}

// valuesOf asks the verb's own completer, or without one goes by the placeholder in its usage.
func valuesOf(own completer, placeholder string) completion {
	home, err := registry.Locate()
	if err != nil {
		return wordList()
	}
	if own != nil {
		return own(home)
	}
	switch placeholder {
	case "FILE", "ARGS":
		return completion{kind: kindFiles}
	case "DIR", "CLONE":
		return completion{kind: kindDirectories}
	case "CMD", "PROGRAM", "SHELL":
		return completion{kind: kindPrograms}
	case "ID":
		return runningSessions(home)
	case "WORKSPACE":
		return workspaceKeys(home)
	case "AUTOMATION":
		names, _ := job.Inspect(home)
		return wordList(names...)
	case "AGENT":
		return wordList(agent.Manager{Home: home}.AgentIDs()...)
	case "ROLE":
		return roleNames()
	case "THEME":
		return themeIDs(home)
	case "FONT":
		return fontIDs()
	}
	if strings.Contains(placeholder, "|") {
		return wordList(strings.Split(placeholder, "|")...)
	}
	return wordList()
}

// wordList is a completion with these candidates, and no descriptions.
func wordList(texts ...string) completion {
	found := completion{kind: kindWords}
	for _, text := range texts {
		found.add(text, "")
	}
	return found
}

func noValues(registry.Home) completion { return wordList() }

func allSessions(home registry.Home) completion {
	return sessionsWhere(home, func(registry.Meta) bool { return true })
}

func runningSessions(home registry.Home) completion {
	return sessionsWhere(home, func(meta registry.Meta) bool { return meta.Status == registry.Running })
}

func endedSessions(home registry.Home) completion {
	return sessionsWhere(home, func(meta registry.Meta) bool { return meta.Status != registry.Running })
}

func sessionsWhere(home registry.Home, fits func(registry.Meta) bool) completion {
	found := wordList()
	metas, _, _ := home.List()
	for _, meta := range metas {
		if !fits(meta) {
			continue
		}
		about := fmt.Sprintf("%.60s", commandLine(meta.Cmd, meta.Args))
		nameIsListed := slices.ContainsFunc(found.candidates, func(other candidate) bool { return other.text == meta.Name })
		if !nameIsListed { // ended sessions may share a name
			found.add(meta.Name, about)
		}
		found.add(meta.ID, about)
	}
	return found
}

func remoteNames(home registry.Home) completion {
	found := wordList()
	remotes, _ := remote.Store{Home: home}.List()
	for _, r := range remotes {
		found.add(r.Name, strings.Join(r.Command, " "))
	}
	return found
}

func secretNames(home registry.Home) completion {
	names, _ := secret.Open(home).Names()
	return wordList(names...)
}

func workspaceKeys(home registry.Home) completion {
	found := wordList()
	workspaces, _, _ := agent.Manager{Home: home}.Workspaces()
	for _, w := range workspaces {
		found.add(w.Key, w.Dir)
	}
	return found
}

func roleNames() completion {
	found := wordList()
	for _, role := range agent.Roles() {
		found.add(strings.ToLower(role), "")
	}
	return found
}

func themeIDs(home registry.Home) completion {
	found := wordList()
	themes, _, _ := themeChoices(home)
	for _, theme := range themes {
		found.add(theme.ID, theme.Name)
	}
	return found
}

func fontIDs() completion {
	found := wordList()
	for _, font := range appearance.AllFonts() {
		found.add(font.ID, font.Name)
	}
	return found
}
