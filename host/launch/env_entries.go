package launch

import (
	"maps"
	"slices"
	"strings"

	"localterm/host/wire"
)

// maxVariableBytes is what Linux takes, less the '=' and the final NUL.
const maxVariableBytes = 128<<10 - 2

// EnvEntries checks variables, and gives them as KEY=VALUE.
func EnvEntries(env map[string]string) (entries []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(env[name], "\x00") {
			return nil, wire.Errorf(wire.CodeInvalid, "env.%.100s is no variable: a name has no '=', and neither part a NUL", name)
		}
		if len(name)+len(env[name]) > maxVariableBytes {
			return nil, wire.Errorf(wire.CodeInvalid, "env.%.100s is over the limit of a variable, which is 128 KiB", name)
		}
		entries = append(entries, name+"="+env[name])
	}
	return entries, nil
}
