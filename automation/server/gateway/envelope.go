package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"localterm/automation/server/route"
	"localterm/automation/task/assign"
	"localterm/registry/schema"
)

// An envelope is a command as it is sent.
type envelope struct {
	Type    string                     `json:"type"`
	Payload map[string]json.RawMessage `json:"payload"`
}

// A command is what one name in an envelope asks for.
type command interface {
	check() error
	// run returns the event that it has caused, if there is one by then. supervisor is the origin of the supervisor's URL.
	run(ctx context.Context, manager assign.Manager, supervisor string) (event, error)
}

// A parsedCommand is a command that has been read and checked.
type parsedCommand struct {
	command
	requestID string
}

// parse gives the request's id even where it fails, if that can be read.
func (e envelope) parse() (parsed parsedCommand, err error) {
	if e.Type != "Command" || len(e.Payload) != 1 {
		return parsed, invalid(`a command is {"type":"Command","payload":{"<Name>":{...}}}, with one name`)
	}
	for name, fields := range e.Payload {
		var common struct {
			ID string `json:"client_request_id"`
		}
		if err := decode(fields, &common); err != nil {
			return parsed, err
		}
		if len(common.ID) > maxRequestIDBytes {
			return parsed, invalid("client_request_id is over the limit of %d bytes", maxRequestIDBytes)
		}
		parsed.requestID = common.ID
		switch name {
		case "Spawn":
			parsed.command = &spawn{}
		case "CreateWorkspace":
			parsed.command = &createWorkspace{}
		case "RemoveWorkspace":
			parsed.command = &removeWorkspace{}
		case "Close":
			parsed.command = &closeTerminal{}
		case "Write", "Resize":
			return parsed, invalid("terminal input and resizes go to POST %s", terminalPath)
		default:
			return parsed, invalid("there is no command %.100q: there are Spawn, CreateWorkspace, RemoveWorkspace and Close", name)
		}
		err = decode(fields, parsed.command)
	}
	return parsed, cmp.Or(err, parsed.check())
}

func (c parsedCommand) failed(err error) event {
	return event{"CommandFailed": {"client_request_id": schema.OrNull(c.requestID), "message": err.Error()}}
}

// execute runs a command, and publishes its outcome for all streams. That is the last of its events.
func (g *Gateway) execute(ctx context.Context, parsed parsedCommand, supervisor string) (events []event, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout) // a caller that leaves must not leave half a worktree
	defer cancel()
	caused, err := parsed.run(ctx, g.Manager, supervisor)
	outcome := event{"CommandCompleted": {"client_request_id": schema.OrNull(parsed.requestID)}}
	if err != nil {
		outcome = parsed.failed(err)
	} else if caused != nil {
		events = append(events, caused)
	}
	g.feed.syncWorkspaces(ctx)
	g.feed.publish(outcome)
	return append(events, outcome), err
}

func (g *Gateway) command(r *http.Request, body envelope) (object, error) {
	parsed, err := body.parse()
	if err != nil {
		return nil, err
	}
	events, err := g.execute(r.Context(), parsed, route.OwnOrigin(r))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	reply := object{"ok": err == nil, "completed": true, "error": nil, "client_request_id": schema.OrNull(parsed.requestID), "events": events}
	if err != nil {
		reply["error"] = err.Error()
	}
	return reply, nil
}

func parseCommand(line []byte) (parsedCommand, error) {
	var sent envelope
	if err := decode(line, &sent); err != nil {
		return parsedCommand{}, err
	}
	return sent.parse()
}
