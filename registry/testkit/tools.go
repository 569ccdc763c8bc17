package testkit

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// CachedTool returns the path of what scripts/test has installed under this name, or ends the test as Missing does.
func CachedTool(t testing.TB, name string) string {
	t.Helper()
	cache := "/var/cache"
	if os.Getuid() != 0 {
		cache = cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	}
	path := filepath.Join(cache, "localterm", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, name)
	}
	return path
}
