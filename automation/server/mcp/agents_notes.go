package mcp

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"localterm/automation/agent/messages"
)

type postArguments struct {
	Text  string   `json:"text" is:"required"`
	Scope string   `json:"scope" is:"max=200" doc:"Your own key by default; global reaches everybody."`
	Tags  []string `json:"tags" is:"max=16" each:"min=1,max=64"`
}

type notesArguments struct {
	Scope string   `json:"scope" is:"max=200" doc:"By default, global and your own."`
	Tags  []string `json:"tags" is:"max=16" doc:"Any one matches."`
	Since int64    `json:"since" doc:"Epoch milliseconds."`
}

func (c caller) addNoteTools(server *sdk.Server) {
	addTool(server, "post_note", "Leave a note on the shared board. It interrupts nobody.", c.postNote)
	addTool(server, "read_notes", "Read the shared board, newest first.", c.readNotes)
}

func (c caller) postNote(_ context.Context, a postArguments) (any, error) {
	key := c.self.Workspace.Key
	notes := messages.Notes{Home: c.Agents.Home}
	note, pruned, err := notes.Post(messages.Note{Author: key, Scope: cmp.Or(a.Scope, key), Tags: a.Tags, Text: a.Text})
	return object{"scope": note.Scope, "seq": note.Seq, "ts": note.TS, "pruned": pruned}, err
}

func (c caller) readNotes(_ context.Context, a notesArguments) (any, error) {
	scopes := []string{messages.GlobalScope, c.self.Workspace.Key}
	if a.Scope != "" {
		scopes = []string{a.Scope}
	}
	found, err := messages.Notes{Home: c.Agents.Home}.Read(scopes, a.Tags, a.Since)
	return object{"notes": found}, err
}
