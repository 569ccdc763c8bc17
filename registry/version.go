package registry

import "runtime/debug"

const release = "0.2.0"

// commit is set by scripts/build, since GOFLAGS may keep Go from recording it.
var commit string

// Version names this build: the release, and the commit where that is known, as in 0.2.0+1ba46b8.
// It ends in .modified if the checkout had changes.
func Version() string {
	if commit != "" {
		return release + "+" + commit
	}
	var revision, modified string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision" && len(setting.Value) >= 7:
				revision = "+" + setting.Value[:7]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = ".modified"
			}
		}
	}
	if revision == "" {
		return release
	}
	return release + revision + modified
}
