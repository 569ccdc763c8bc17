package trigger

import (
	"path"
	"slices"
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
	return matchesGlob(fromRoot(glob), relative) != inverted
}

// matchesGlob tries each choice of the first {a,b} by itself, since one may spell out a dot that another does not.
func matchesGlob(glob, relative string) bool {
	if !doublestar.MatchUnvalidated(glob, relative) {
		return false
	}
	if !strings.Contains("/"+relative, "/.") {
		return true
	}
	if choices := expand(glob); choices != nil {
		return slices.ContainsFunc(choices, func(choice string) bool { return matchesGlob(choice, relative) })
	}
	// Each hidden name needs a part of the glob that begins with a dot, and such a part matches no other name.
	return strings.Count("/"+relative, "/.") <= strings.Count("/"+glob, "/.")
}

// expand gives a glob for each choice in its first braces, or nil if it has none.
func expand(glob string) (choices []string) {
	open, from, depth := 0, 0, 0
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open, from = i, i+1
			}
		case c == ',' && depth == 1:
			choices, from = append(choices, glob[from:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			choices = append(choices, glob[from:i])
			for n, choice := range choices {
				choices[n] = glob[:open] + choice + glob[i+1:]
			}
			return choices
		}
	}
	return nil
}
