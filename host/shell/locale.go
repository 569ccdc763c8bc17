package shell

import (
	"os"
	"path/filepath"
	"runtime"
)

// UTF8Locale is a locale for UTF-8 that this system has.
func UTF8Locale() string { return utf8Locale(runtime.GOOS, "/usr/share/locale") }

// macOS has C.UTF-8 only from version 15 on, and en_US.UTF-8 in all.
func utf8Locale(system, localeDir string) string {
	if system == "darwin" {
		if _, err := os.Stat(filepath.Join(localeDir, "C.UTF-8")); err != nil {
			return "en_US.UTF-8"
		}
	}
	return "C.UTF-8"
}
