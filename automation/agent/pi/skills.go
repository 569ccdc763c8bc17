package pi

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"localterm/registry/plaintext"
)

const (
	maxFrontMatter = 64 << 10
	// maxVisited ends a search that a link has led into a huge tree.
	maxVisited = 20000
)

// Skill is one that pi could load.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Disabled    bool   `json:"disabled" doc:"The model is not told of it; a prompt can still name it."`
	Source      string `json:"source" is:"oneof=global-pi|global-agents|project-pi|project-agents"`
}

// Skills lists the user's skills, and then those of the project at cwd, unless that is "".
func Skills(cwd string) []Skill {
	s := search{seen: map[string]bool{}, found: []Skill{}}
	if dir, err := ConfigDir(); err == nil {
		s.folder(filepath.Join(dir, "skills"), "global-pi", true)
	}
	if home, err := os.UserHomeDir(); err == nil {
		s.folder(filepath.Join(home, ".agents", "skills"), "global-agents", false)
	}
	if cwd != "" {
		s.folder(filepath.Join(cwd, ".pi", "skills"), "project-pi", true)
		s.folder(filepath.Join(cwd, ".agents", "skills"), "project-agents", false)
	}
	return s.found
}

type search struct {
	seen  map[string]bool // by real path
	found []Skill
}

// visit marks path as seen. It is false if path is not of this kind, or has been seen before.
func (s *search) visit(path string, kind os.FileMode) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || s.seen[target] || len(s.seen) >= maxVisited {
		return false
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Type() != kind {
		return false
	}
	s.seen[target] = true
	return true
}

func (s *search) folder(dir, source string, looseFiles bool) {
	if !s.visit(dir, os.ModeDir) {
		return
	}
	if _, err := os.Stat(filepath.Join(dir, "SKILL.md")); err == nil {
		s.file(filepath.Join(dir, "SKILL.md"), source)
		return
	}
	entries, _ := os.ReadDir(dir) // what cannot be read has no skills
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "node_modules" {
			continue
		}
		s.folder(filepath.Join(dir, name), source, false)
		if looseFiles && strings.HasSuffix(name, ".md") {
			s.file(filepath.Join(dir, name), source)
		}
	}
}

func (s *search) file(path, source string) {
	if !s.visit(path, 0) {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, maxFrontMatter))
	fields := frontMatter(string(start))
	if fields["description"] == "" {
		return
	}
	s.found = append(s.found, Skill{
		Name:        cmp.Or(fields["name"], filepath.Base(filepath.Dir(path))),
		Description: fields["description"],
		Disabled:    fields["disable-model-invocation"] == "true",
		Source:      source,
	})
}

// frontMatter reads the top-level scalars of the YAML between two --- lines. A YAML library would slow every start of the binary.
func frontMatter(text string) map[string]string {
	text = strings.ReplaceAll(plaintext.Decode(text), "\r\n", "\n")
	text, opened := strings.CutPrefix(text, "---\n")
	text, _, closed := strings.Cut(text, "\n---")
	if !opened || !closed {
		return nil
	}
	lines := map[string][]string{}
	key := ""
	for line := range strings.Lines(text) {
		name, value, hasColon := strings.Cut(line, ":")
		startsField := hasColon && !strings.ContainsAny(line[:1], " \t#")
		if startsField {
			key = name
			line = value
		}
		if !strings.HasPrefix(line, "#") {
			lines[key] = append(lines[key], strings.TrimSpace(line))
		}
	}
	fields := map[string]string{}
	for key, value := range lines {
		fields[key] = strings.TrimSpace(scalar(value))
	}
	return fields
}

func scalar(lines []string) string {
	text := strings.TrimSpace(strings.Join(lines, " "))
	switch {
	case strings.HasPrefix(lines[0], "|"):
		return strings.Join(lines[1:], "\n")
	case strings.HasPrefix(lines[0], ">"):
		return strings.Join(lines[1:], " ")
	case strings.HasPrefix(text, "'") && strings.Count(text, "'") > 1:
		return strings.ReplaceAll(text[1:strings.LastIndex(text, "'")], "''", "'")
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		text, _ = strconv.Unquote(quoted)
		return text
	}
	text, _, _ = strings.Cut(text, " #")
	return text
}
