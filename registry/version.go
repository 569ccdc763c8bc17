package registry

import "runtime/debug"

const release = "0.1.0"

// Version names this build: the release, and the commit where that is known.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" && len(setting.Value) >= 7 {
				return release + "+" + setting.Value[:7]
			}
		}
	}
	return release
}
