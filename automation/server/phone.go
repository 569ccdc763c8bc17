package server

import (
	"net/http"
	"os/exec"
	"slices"

	"localterm/automation/agent"
	"localterm/automation/server/route"
	"localterm/registry"
)

// phoneAgents is the coding agents as a phone.Agents.
type phoneAgents struct{ manager agent.Manager }

func (p phoneAgents) Installed() []string {
	config, _ := p.manager.Home.Config() // a damaged file is reported when one is spawned
	return slices.DeleteFunc(p.manager.AgentIDs(), func(id string) bool {
		_, isCustom := config.Agents[id]
		_, err := exec.LookPath(id)
		return !isCustom && err != nil
	})
}

func (p phoneAgents) Folders() (dirs []string) {
	workspaces, _, _ := p.manager.Workspaces() // the other folders are of use without these
	for _, workspace := range workspaces {
		dirs = append(dirs, workspace.Dir)
	}
	return dirs
}

func (p phoneAgents) Spawn(r *http.Request, id, cwd string) (registry.Meta, error) {
	spawned, err := p.manager.Spawn(r.Context(), agent.SpawnRequest{Agent: id, Cwd: cwd, ForceNew: true, Supervisor: route.OwnOrigin(r)})
	return spawned.Meta, err
}
