package tracker

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// Local is the owner of every local project.
const Local = "local"

const maxNamePart = 100

// Ref names an issue or a pull request: owner/repo#N, or local/project#N.
type Ref struct {
	Repo   string
	Number int
}

func (r Ref) String() string { return r.Repo + "#" + strconv.Itoa(r.Number) }

// IsLocal says whether it is a task of the local tracker.
func (r Ref) IsLocal() bool { return IsLocal(r.Repo) }

// IsLocal says whether repo names a local project.
func IsLocal(repo string) bool { return strings.HasPrefix(strings.ToLower(repo), Local+"/") }

// MarshalText makes a Ref a string in JSON.
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (r *Ref) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRef(string(text), "")
	return err
}

// ParseRef reads owner/repo#N or the URL of an issue or pull request. With a repo, #N and N do too.
func ParseRef(text, repo string) (Ref, error) {
	name, number, found := strings.Cut(strings.TrimSpace(text), "#")
	if strings.Contains(name, "://") {
		name, number = fromURL(name)
	} else if !found {
		number = name
		name = ""
	}
	n, err := strconv.ParseUint(number, 10, 31)
	switch {
	case err != nil || n == 0:
		return Ref{}, fmt.Errorf("%.200q names no task: write owner/repo#N, local/project#N, or the URL of an issue or pull request", text)
	case name == "" && repo == "":
		return Ref{}, fmt.Errorf("%.200q needs its repository: write owner/repo#%d or local/project#%d", text, n, n)
	case name == "":
		name = repo
	}
	return Ref{name, int(n)}, CheckRepoName(name)
}

// ParseOptional is ParseRef, with the zero Ref for "".
func ParseOptional(text, repo string) (Ref, error) {
	if text == "" {
		return Ref{}, nil
	}
	return ParseRef(text, repo)
}

// ParseRefs is ParseRef for each.
func ParseRefs(texts []string, repo string) (refs []Ref, err error) {
	refs = make([]Ref, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		refs[i], err = ParseRef(texts[i], repo)
	}
	return refs, err
}

func fromURL(text string) (repo, number string) {
	address, err := url.Parse(text)
	if err != nil {
		return "", ""
	}
	parts := strings.Split(strings.Trim(address.Path, "/"), "/")
	if len(parts) < 4 || parts[2] != "issues" && parts[2] != "pull" {
		return "", ""
	}
	return parts[0] + "/" + parts[1], parts[3]
}

func isForbiddenInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}

// CheckRepoName accepts owner/name, in the characters that are safe in a path or a URL.
func CheckRepoName(repo string) error {
	owner, name, _ := strings.Cut(repo, "/")
	for _, part := range []string{owner, name} {
		if strings.Trim(part, ".") == "" || len(part) > maxNamePart || strings.ContainsFunc(part, isForbiddenInName) {
			return fmt.Errorf("%.200q names no repository: write owner/name or local/project, in up to %d letters, digits, '-', '_' and '.' each", repo, maxNamePart)
		}
	}
	return nil
}
