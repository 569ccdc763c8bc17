package host

import (
	"os"
	"slices"
	"strings"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/atomicfile"
)

// programEnv is env with the terminal's own variables over it. Of two values, the later one counts.
func programEnv(env []string, dir registry.Dir) []string {
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "LOCALTERM=1", "LOCALTERM_SESSION_ID="+dir.ID())
	seen := make(map[string]bool, len(env))
	var out []string
	for _, entry := range slices.Backward(env) {
		name, value, _ := strings.Cut(entry, "=")
		if seen[name] {
			continue
		}
		seen[name] = true
		// The program gets a link, which `attach` points at the agent of a later login.
		link := dir.Path(registry.AgentLinkFile)
		isAgentSocket := name == "SSH_AUTH_SOCK" && strings.HasPrefix(value, "/") && value != link
		if isAgentSocket && len(link) <= registry.MaxSocketPath {
			os.Remove(link)
			if os.Symlink(value, link) == nil {
				entry = name + "=" + link
			}
		}
		out = append(out, entry)
	}
	slices.Reverse(out)
	return out
}

// storeEnv keeps what a revival needs to set the same variables.
func (h *Host) storeEnv(launch wire.Launch) error {
	h.meta.EnvNames = launch.EnvNames
	path := h.dir.Path(registry.EnvFile)
	if launch.SealedEnv == nil {
		os.Remove(path) // an earlier run's values would be stale
		return nil
	}
	return atomicfile.Replace(path, launch.SealedEnv)
}
