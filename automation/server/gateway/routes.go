package gateway

import (
	"context"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"localterm/automation/agent"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/viewer/desktop"
)

func health(context.Context) (object, error) {
	return object{"ok": true, "service": "localterm-api-gateway"}, nil
}

func protocol(context.Context) (object, error) {
	return object{
		"protocol_version": protocolVersion, "protocol_fingerprint": crc32.ChecksumIEEE(desktop.ControlContract()),
		"build_version": registry.Version(), "terminal_transport": terminalMediaType,
		"max_terminal_frame_bytes": serverHeaderBytes + maxPayloadBytes, "max_terminal_write_bytes": maxWriteBytes,
	}, nil
}

func (g *Gateway) info(ctx context.Context) (object, error) {
	agents := []object{}
	repositories := []string{}
	for _, id := range g.Agents.AgentIDs() {
		agents = append(agents, object{"id": id, "label": id, "models": []string{}})
	}
	workspaces, _, _ := g.Agents.Workspaces() // their own route reports a damaged file
	for _, w := range workspaces {
		if w.Repo != "" {
			repositories = append(repositories, w.Repo)
		}
	}
	catalog, _ := g.Tracker.Catalog()
	for _, repo := range catalog.Repos {
		repositories = append(repositories, repo.Name)
	}
	slices.Sort(repositories)
	info, err := protocol(ctx)
	info["agents"] = agents
	info["default_agent"] = agent.DefaultAgent
	info["repositories"] = slices.Compact(repositories)
	info["max_streams"] = maxStreams
	info["max_stream_commands"] = maxStreamCommands
	info["max_body_bytes"] = maxBodyBytes
	return info, err
}

func (g *Gateway) workspaces(ctx context.Context) (object, error) {
	s := readState(ctx, g.Manager)
	return object{"workspaces": s.workspaceRows(), "warnings": s.warnings}, ctx.Err()
}

func (g *Gateway) agents(ctx context.Context) (object, error) {
	s := readState(ctx, g.Manager)
	rows := []object{}
	for _, t := range s.terminals {
		if t.Spawn.Agent != "" {
			rows = append(rows, s.agentRow(t))
		}
	}
	return object{"agents": rows, "warnings": s.warnings}, ctx.Err()
}

// An agentRef names an agent. Without a terminal, it is the workspace's newest.
type agentRef struct {
	Workspace string `json:"workspace"`
	Terminal  int64  `json:"terminal_id"`
}

func (g *Gateway) findAgent(ctx context.Context, ref agentRef) (agent.Terminal, error) {
	if ref.Workspace == "" {
		return agent.Terminal{}, invalid("workspace is missing")
	}
	if ref.Terminal != 0 {
		return g.Agents.AgentByNumber(ctx, ref.Workspace, ref.Terminal)
	}
	return g.Agents.AgentIn(ctx, ref.Workspace)
}

type outputRequest struct {
	agentRef
	Tail *int `json:"tail"`
}

func (g *Gateway) output(r *http.Request, body outputRequest) (object, error) {
	t, err := g.findAgent(r.Context(), body.agentRef)
	if err != nil {
		return nil, err
	}
	count := agent.DefaultTail
	if body.Tail != nil {
		count = max(*body.Tail, 1)
	}
	text, lines, err := agent.Output(r.Context(), t.Session, count)
	return object{"workspace": t.Workspace.Key, "terminal_id": t.Spawn.Terminal, "output": text, "lines": lines}, err
}

type injectRequest struct {
	agentRef
	Text   string `json:"text"`
	Submit *bool  `json:"submit"`
	HoldMS int64  `json:"hold_ms"`
}

func (g *Gateway) inject(r *http.Request, body injectRequest) (object, error) {
	if strings.TrimSpace(body.Text) == "" {
		return nil, invalid("text is blank")
	}
	t, err := g.findAgent(r.Context(), body.agentRef)
	if err != nil {
		return nil, err
	}
	if body.HoldMS <= 0 { // the hold may be bounded here, since an event reports a dropped text
		body.HoldMS = wire.DefaultInjectHold.Milliseconds()
	}
	request := wire.InjectRequest{
		Text:     body.Text,
		Key:      registry.NewUUID(),
		NoSubmit: body.Submit != nil && !*body.Submit,
		HoldMS:   body.HoldMS,
	}
	_, err = t.Session.Inject(r.Context(), request)
	return object{"accepted": true, "workspace": t.Workspace.Key, "terminal_id": t.Spawn.Terminal, "delivery_id": request.Key}, err
}
