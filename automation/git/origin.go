package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Origin is the root of the work tree that contains dir, and the "owner/name" of its origin if it has one on a server.
func Origin(ctx context.Context, dir string) (root, name string, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	r := runner{dir: dir}
	if root, err = r.text(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return "", "", err
	}
	origin, err := r.lookUp(ctx, "config", "remote.origin.url")
	if parts := strings.FieldsFunc(origin, func(r rune) bool { return r == '/' || r == ':' }); len(parts) >= 3 && !filepath.IsAbs(origin) {
		name = strings.TrimSuffix(strings.Join(parts[len(parts)-2:], "/"), ".git")
	}
	return root, name, err
}
