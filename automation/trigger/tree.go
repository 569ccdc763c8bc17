package trigger

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Tree is the part of a folder that a watch sees. It never has .git or node_modules in it.
type Tree struct {
	Root      string
	Recursive bool
	// Ignore is globs. One without a slash matches a name at any depth, else a path from Root.
	Ignore []string
}

func (t Tree) ignores(relative string) bool {
	end := 0
	for name := range strings.SplitSeq(relative, "/") {
		if name == ".git" || name == "node_modules" {
			return true
		}
		end += len(name) + 1
		for _, glob := range t.Ignore {
			subject, glob := name, strings.TrimSuffix(glob, "/")
			if strings.Contains(glob, "/") {
				subject = relative[:end-1]
			}
			if doublestar.MatchUnvalidated(fromRoot(glob), subject) {
				return true
			}
		}
	}
	return false
}

func fromRoot(glob string) string { return strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/") }

// below is the path from dir to something inside it.
func below(dir, path string) (relative string, ok bool) {
	if dir != "/" {
		if path, ok = strings.CutPrefix(path, dir); !ok || dir == "" {
			return "", false
		}
	}
	return strings.CutPrefix(path, "/")
}

// Within says whether path is dir or lies below it.
func Within(dir, path string) bool {
	_, inside := below(dir, path)
	return inside || path == dir
}

// ValidGlob says whether a filter, or an entry of Tree.Ignore, can be read.
func ValidGlob(glob string) bool { return doublestar.ValidatePattern(strings.TrimPrefix(glob, "!")) }

// Matches tests a relative path against a filter. One without a slash goes by the base name, a
// leading ! inverts it, and a wildcard does not match a leading dot.
func Matches(filter, relative string) bool {
	glob, inverted := strings.CutPrefix(filter, "!")
	if !strings.Contains(glob, "/") {
		relative = path.Base(relative)
	}
	glob = fromRoot(glob)
	for name := range strings.SplitSeq(relative, "/") {
		if strings.HasPrefix(name, ".") && !namesHidden(glob, name) {
			return inverted
		}
	}
	return doublestar.MatchUnvalidated(glob, relative) != inverted
}

// namesHidden says whether some part of glob matches a hidden name with a dot of its own.
func namesHidden(glob, name string) bool {
	for part := range strings.SplitSeq(glob, "/") {
		if hasDot := strings.HasPrefix(part, ".") || strings.HasPrefix(part, "{") && (strings.Contains(part, "{.") || strings.Contains(part, ",.")); hasDot && doublestar.MatchUnvalidated(part, name) {
			return true
		}
	}
	return false
}
