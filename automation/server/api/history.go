package api

import (
	"net/http"
	"strconv"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/wire"
)

type historyCommand struct {
	N          int64  `json:"n"`
	Command    string `json:"command"`
	ExitCode   *int   `json:"exitCode" doc:"Null unless a shell has reported one."`
	StartedAt  int64  `json:"startedAt"`
	DurationMS *int64 `json:"durationMs" doc:"So far, while it runs. Null if its host was lost meanwhile."`
	Cwd        string `json:"cwd"`
	Source     string `json:"source" is:"oneof=person|turn|send|exec"`
	Running    bool   `json:"running"`
	Dropped    bool   `json:"dropped" doc:"The log lacks some or all of its output."`
}

type historyReply struct {
	Commands []historyCommand `json:"commands"`
}

type commandOutputReply struct {
	historyCommand
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
	Binary    bool   `json:"binary,omitempty"`
}

func (a api) addHistory(t *route.Table) {
	route.Add(t, "GET /api/sessions/{id}/history", route.Doc{
		Summary: "List a session's commands and turns, oldest first, also after the end",
		Query:   map[string]string{"lines": "Only the last ones."},
	}, on(a.open, listCommands))
	route.Add(t, "GET /api/sessions/{id}/history/{n}", route.Doc{
		Summary: "Read the output of one command; -1 is the last",
		Query:   map[string]string{"outputLimitBytes": "Past this (1 MiB), the middle is left out."},
	}, on(a.open, commandOutput))
	route.Add(t, "GET /api/grep", route.Doc{Summary: "Search the output of all sessions, ended ones too", Query: map[string]string{
		"pattern":    "RE2. Required.",
		"id":         "Only this session. It may be repeated.",
		"ignoreCase": "true to match upper and lower case alike.",
		"context":    "Lines before and after each match, up to 100.",
		"maxCount":   "At most this many matches (100), up to 10000.",
	}}, a.grep)
}

func listCommands(r *http.Request, s client.Session, _ route.None) (historyReply, error) {
	reply := historyReply{Commands: []historyCommand{}}
	last, err := linesOf(r)
	if err != nil {
		return reply, err
	}
	commands, err := s.History(r.Context())
	if last > 0 {
		commands = commands[max(len(commands)-last, 0):]
	}
	for _, command := range commands {
		reply.Commands = append(reply.Commands, historyCommand(command))
	}
	return reply, err
}

func commandOutput(r *http.Request, s client.Session, _ route.None) (commandOutputReply, error) {
	n, err := strconv.ParseInt(r.PathValue("n"), 10, 64)
	if err != nil {
		return commandOutputReply{}, route.Invalid("%.40q is not the number of a command", r.PathValue("n"))
	}
	limit, err := queryNumber(r, "outputLimitBytes")
	if err != nil {
		return commandOutputReply{}, err
	}
	found, err := s.CommandOutput(r.Context(), n, limit)
	if wire.CodeOf(err) == wire.CodeNoCommand {
		err = route.NotFound("%v", err)
	}
	return commandOutputReply{historyCommand(found.Command), found.Output, found.Truncated, found.Binary}, err
}

func (a api) grep(r *http.Request, _ route.None) (found client.Found, err error) {
	given := r.URL.Query()
	query := client.GrepQuery{Pattern: given.Get("pattern"), Sessions: given["id"]}
	if given.Has("ignoreCase") {
		query.IgnoreCase, err = strconv.ParseBool(given.Get("ignoreCase"))
		if err != nil {
			return found, route.Invalid("ignoreCase must be true or false")
		}
	}
	query.Context, err = queryNumber(r, "context")
	if err != nil {
		return found, err
	}
	query.Max, err = queryNumber(r, "maxCount")
	if err != nil {
		return found, err
	}
	return client.Grep(r.Context(), a.home, query)
}

// queryNumber is 0 for a parameter that is not given.
func queryNumber(r *http.Request, name string) (int, error) {
	if !r.URL.Query().Has(name) {
		return 0, nil
	}
	number, err := strconv.Atoi(r.URL.Query().Get(name))
	if err != nil {
		return 0, route.Invalid("%s must be a whole number", name)
	}
	return number, nil
}
