package phone

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/client"
	"localterm/host/launch"
	"localterm/host/wire"
	"localterm/registry"
)

const (
	maxRecentFolders  = 20
	maxRecentCommands = 8
)

// Agents is what the list's page needs of coding agents.
type Agents interface {
	// Installed is the ids of those that can be started.
	Installed() []string
	// Folders is the directories of the workspaces.
	Folders() []string
	// Spawn starts one for the owner's request.
	Spawn(r *http.Request, agent, cwd string) (registry.Meta, error)
}

// A program is an agent, the command of the session with the id Like, or else a shell.
type program struct {
	Label string `json:"label"`
	Agent string `json:"agent,omitempty"`
	Like  string `json:"like,omitempty"`
}

// A starter lets the owner start sessions.
type starter struct {
	home   registry.Home
	agents Agents
}

// serveRecent lists what can be started, and where.
func (s starter) serveRecent(w http.ResponseWriter, r *http.Request) {
	metas, _, err := s.home.List()
	if err != nil {
		refuse(w, r, err)
		return
	}
	slices.SortFunc(metas, func(a, b registry.Meta) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
	metas = slices.DeleteFunc(metas, func(meta registry.Meta) bool { return meta.Owner != "" })
	programs := []program{{Label: "Shell"}}
	for _, id := range s.agents.Installed() {
		programs = append(programs, program{Label: id, Agent: id})
	}
	programs = append(programs, recentCommands(metas)...)
	writeJSON(w, http.StatusOK, map[string]any{"folders": s.recentFolders(metas), "programs": programs})
}

func recentCommands(metas []registry.Meta) (commands []program) {
	for _, meta := range metas {
		label := commandOf(meta)
		isListed := slices.ContainsFunc(commands, func(p program) bool { return p.Label == label })
		if !isListed && !meta.Login && meta.Spawn == nil && len(commands) < maxRecentCommands {
			commands = append(commands, program{Label: label, Like: meta.ID})
		}
	}
	return commands
}

func (s starter) recentFolders(metas []registry.Meta) (folders []string) {
	var dirs []string
	for _, meta := range metas {
		dirs = append(dirs, meta.Cwd)
	}
	for _, dir := range append(dirs, s.agents.Folders()...) {
		isWanted := len(folders) < maxRecentFolders && !slices.Contains(folders, withTilde(dir))
		if isWanted && isFolder(dir) {
			folders = append(folders, withTilde(dir))
		}
	}
	if !slices.Contains(folders, "~") {
		folders = append(folders, "~")
	}
	return folders
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func withTilde(dir string) string {
	home, err := os.UserHomeDir()
	rest, inHome := strings.CutPrefix(dir+"/", home+"/")
	if err != nil || !inHome {
		return dir
	}
	return filepath.Join("~", rest)
}

func withoutTilde(dir string) string {
	home, err := os.UserHomeDir()
	rest, inHome := strings.CutPrefix(dir+"/", "~/")
	if err != nil || !inHome {
		return dir
	}
	return filepath.Join(home, rest)
}

func (s starter) serveStart(w http.ResponseWriter, r *http.Request) {
	var body struct {
		program
		Cwd string `json:"cwd"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&body); err != nil {
		refuse(w, r, wire.Errorf(wire.CodeInvalid, "the body is not the JSON of a new session: %v", err))
		return
	}
	meta, err := s.start(r, body.program, withoutTilde(body.Cwd))
	if err != nil { // which the page shows, and does not retry
		writeJSON(w, http.StatusBadRequest, wire.Error{Code: cmp.Or(wire.CodeOf(err), wire.CodeCannotStart), Message: err.Error()})
		return
	}
	writeJSON(w, http.StatusCreated, map[string]string{"id": meta.ID, "path": "/view/" + meta.Token})
}

func (s starter) start(r *http.Request, what program, cwd string) (registry.Meta, error) {
	if !filepath.IsAbs(cwd) || !isFolder(cwd) {
		return registry.Meta{}, wire.Errorf(wire.CodeInvalidCwd, "%.200q is not the path of a folder, from / or ~", cwd)
	}
	if what.Agent != "" {
		return s.agents.Spawn(r, what.Agent, cwd)
	}
	spec := launch.Spec{Cwd: cwd, Size: wire.Size{Cols: wire.DefaultCols, Rows: wire.DefaultRows}}
	if what.Like != "" {
		session, err := client.Open(s.home, what.Like)
		if err != nil {
			return registry.Meta{}, err
		}
		meta, err := session.Record()
		if err != nil {
			return registry.Meta{}, err
		}
		// By its file, since the supervisor's PATH may lack it.
		spec.Argv = append([]string{cmp.Or(meta.Path, meta.Cmd)}, meta.Args...)
	}
	started, err := launch.Start(s.home, spec)
	return started.Meta, err
}
