package wire

import (
	"os"
	"path/filepath"
)

// CheckCwd refuses a cwd that is not the absolute path of a directory.
func CheckCwd(cwd string) error {
	info, err := os.Stat(cwd)
	if !filepath.IsAbs(cwd) || err != nil || !info.IsDir() {
		return Errorf(CodeInvalidCwd, "cwd must be the absolute path of a directory, and %.500q is not", cwd)
	}
	return nil
}
