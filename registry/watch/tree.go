package watch

import (
	"iter"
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
		for glob := range globsIn(t.Ignore...) {
			glob = strings.TrimSuffix(glob, "/")
			subject := name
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
		path, ok = strings.CutPrefix(path, dir)
		if !ok || dir == "" {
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
func ValidGlob(list string) bool {
	globs := slices.Collect(globsIn(list))
	isBad := func(glob string) bool { return !doublestar.ValidatePattern(strings.TrimPrefix(glob, "!")) }
	return !slices.ContainsFunc(globs, isBad)
}

// globsIn cuts lists at their commas, but for those in {a,b} or […] or after a backslash.
func globsIn(lists ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, list := range lists {
			if firstComma(list) < len(list) && !yield(list) { // the comma may be part of a name
				return
			}
			for list != "" {
				end := firstComma(list)
				if glob := strings.TrimSpace(list[:end]); glob != "" && !yield(glob) {
					return
				}
				list = strings.TrimPrefix(list[end:], ",")
			}
		}
	}
}

// firstComma is where the first glob of a list ends.
func firstComma(list string) int {
	depth, inClass := 0, false
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth == 0:
			return i
		}
	}
	return len(list)
}

// Matches tests a relative path against a filter, which is globs with commas between them. The path must match
// one of them, if there are any without a leading !, and none of those with it.
func Matches(filter, relative string) bool {
	hasIncludes, included := false, false
	for glob := range globsIn(filter) {
		glob, excludes := strings.CutPrefix(glob, "!")
		matches := matchesFile(glob, relative)
		if excludes && matches {
			return false
		}
		hasIncludes = hasIncludes || !excludes
		included = included || matches
	}
	return included || !hasIncludes
}

// matchesFile goes by the base name if the glob has no slash. A wildcard does not match a leading dot,
// and a glob that ends in a slash takes all in such a folder.
func matchesFile(glob, relative string) bool {
	if folder, ok := strings.CutSuffix(glob, "/"); ok {
		if !strings.Contains(folder, "/") {
			folder = "**/" + folder
		}
		glob = folder + "/**"
	}
	if !strings.Contains(glob, "/") {
		relative = path.Base(relative)
	}
	return matchesGlob(fromRoot(glob), relative)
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
			depth++
			if depth == 1 {
				open, from = i, i+1
			}
		case c == ',' && depth == 1:
			choices = append(choices, glob[from:i])
			from = i + 1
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
