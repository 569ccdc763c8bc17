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
	root, err = r.text(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", err
	}
	origin, err := r.lookUp(ctx, "config", "remote.origin.url")
	return root, NameOf(origin), err
}

// NameOf is the "owner/name" in a remote's URL, or "" if that is not on a server.
func NameOf(url string) string {
	path := strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == ':' })
	if len(parts) < 3 || filepath.IsAbs(url) {
		return ""
	}
	return strings.Join(parts[len(parts)-2:], "/")
}
