package host

import (
	"os"
	"slices"
	"strings"

	"localterm/registry"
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
		if link := dir.Path(registry.AgentLinkFile); name == "SSH_AUTH_SOCK" && strings.HasPrefix(value, "/") &&
			len(link) <= registry.MaxSocketPath && value != link {
			if os.Remove(link); os.Symlink(value, link) == nil {
				entry = name + "=" + link
			}
		}
		out = append(out, entry)
	}
	slices.Reverse(out)
	return out
}
