package mcp

import (
	"context"
	"encoding/json"
	"slices"

	"localterm/host/client"
	"localterm/host/text"
)

type historyArguments struct {
	Session string `json:"session" is:"required"`
	N       *int64 `json:"n"`
}

func (a historyArguments) ref() string { return a.Session }

func history(ctx context.Context, s client.Session, a historyArguments) (any, error) {
	if a.N != nil {
		found, err := s.CommandOutput(ctx, *a.N, maxResultBytes)
		return found, err
	}
	commands, err := s.History(ctx)
	latest := commands[max(len(commands)-maxListed, 0):]
	for i := range latest {
		latest[i].Command = text.Shorten(latest[i].Command, maxCommandText)
	}
	return object{"commands": latest, "total": len(commands)}, err
}

type grepArguments struct {
	Pattern    string   `json:"pattern" is:"required"`
	Sessions   []string `json:"sessions"`
	IgnoreCase bool     `json:"ignore_case"`
	Context    int      `json:"context"`
}

func (t terminals) grep(ctx context.Context, a grepArguments) (any, error) {
	query := client.GrepQuery{Pattern: a.Pattern, IgnoreCase: a.IgnoreCase, Context: a.Context, Max: maxListed, Sessions: a.Sessions}
	found, err := client.Grep(ctx, t.home, query)
	// Long lines with their context must still fit a result, so the oldest matches go.
	room := maxResultBytes
	for i, match := range slices.Backward(found.Matches) {
		encoded, _ := json.Marshal(match) // a Match always encodes
		room -= len(encoded)
		if room < 0 && i < len(found.Matches)-1 {
			found.Matches = found.Matches[i+1:]
			break
		}
	}
	return found, err
}
