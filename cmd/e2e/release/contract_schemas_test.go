package release_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"localterm/cmd/e2e"
	"localterm/host/agentstate"
	"localterm/host/wire"
	"localterm/registry/schema"
	"localterm/registry/testkit"
)

// observeFlags reads every verb's help.
func (c contract) observeFlags(u *e2e.User) {
	heading := regexp.MustCompile(`(?m)^(?:GLOBAL )?(COMMANDS|OPTIONS):\n((?:(?: .*)?\n)*)`)
	verb := regexp.MustCompile(`(?m)^ +([a-z][\w, -]*?)  `)
	option := regexp.MustCompile(`(?m)(?:^ +|, )(--?[a-zA-Z][\w-]*)( [^\s\[])?`)
	for level := [][]string{{}}; len(level) > 0; {
		paths := level
		level = nil
		for i, r := range u.AtOnce(len(paths), func(i int) []string { return append(slices.Clone(paths[i]), "--help") }) {
			command := strings.Join(append([]string{"localterm"}, paths[i]...), " ")
			for _, section := range heading.FindAllStringSubmatch(r.Stdout, -1) {
				for line := range strings.Lines(section[2]) {
					if found := verb.FindStringSubmatch(line); found != nil && section[1] == "COMMANDS" {
						names := strings.Split(found[1], ", ")
						level = append(level, append(slices.Clone(paths[i]), names[0]))
						for _, name := range names {
							c.add("%s %s", command, name)
						}
					}
					forms, _, _ := strings.Cut(strings.TrimSpace(line), "  ")
					for _, found := range option.FindAllStringSubmatch(" "+forms, -1) {
						if found[2] != "" {
							c.add("%s %s VALUE", command, found[1])
						} else if found[1] != "--help" && found[1] != "-h" {
							c.add("%s %s", command, found[1])
						}
					}
				}
			}
		}
	}
}

func (c contract) observeOpenAPI(u *e2e.User) {
	type body struct {
		Required bool
		Content  map[string]struct{ Schema any }
	}
	document := e2e.Decode[struct {
		Paths map[string]map[string]struct {
			Parameters  []struct{ Name, In string }
			RequestBody body
			Responses   map[string]body
		}
		Components struct{ Schemas map[string]any }
	}](u, u.API(200, "GET", "/api/openapi.json", ""))
	c.schema("/api errors give $", document.Components.Schemas["Error"], false, "")
	for path, methods := range document.Paths {
		for method, op := range methods {
			route := path + " " + strings.ToUpper(method)
			for _, parameter := range op.Parameters {
				if parameter.In == "query" {
					c.add("%s takes ?%s", route, parameter.Name)
				}
			}
			for _, content := range op.RequestBody.Content {
				c.schema(route+" takes $", content.Schema, true, "")
				if !op.RequestBody.Required {
					c.add("%s needs no body", route)
				}
			}
			for status, reply := range op.Responses {
				if status >= "400" { // these, and "default", are alike for all
					continue
				}
				c.add("%s answers %s", route, status)
				for kind, content := range reply.Content {
					if kind == "application/json" {
						c.schema(route+" gives $", content.Schema, false, "")
					} else {
						c.add("%s gives %s", route, kind)
					}
				}
			}
		}
	}
}

// observeHostSocket takes the shapes from the wire types, and asks a live host whether it has each route.
func (c contract) observeHostSocket(u *e2e.User, id string) {
	describe := func(subject string, value any) {
		if value != nil {
			c.schema("host "+subject+" $", e2e.Decode[any](u, e2e.AsJSON(schema.OfOutput(reflect.TypeOf(value)))), false, "")
		}
	}
	routes := map[string][2]any{
		"/status": {nil, wire.Status{}}, "/send": {wire.SendRequest{}, wire.SendReply{}}, "/wait-idle": {wire.WaitOptions{}, wire.IdleReply{}},
		"/turn": {wire.TurnRequest{}, wire.TurnReply{}}, "/lines": {wire.LinesRequest{}, wire.Page{}}, "/changes": {wire.ChangesRequest{}, wire.Mark{}},
		"/inbox": {wire.InboxChange{}}, "/kill": {}, "/exec": {wire.ExecRequest{}, wire.ExecReply{}}, "/wait": {wire.WaitRequest{}, wire.WaitReply{}},
		"/screen": {wire.ScreenRequest{}, wire.Screen{}}, "/update": {wire.UpdateRequest{}}, "/rows": {wire.RowsRequest{}, wire.RowsReply{}},
		"/attend": {}, "/inject": {wire.InjectRequest{}, wire.InjectReply{}}, "/hook": {agentstate.Hook{}},
		"/events": {wire.EventsRequest{}, wire.Event{}}, "/stream": {wire.StreamRequest{}}, "/continue": {wire.TurnRequest{}, wire.TurnReply{}},
	}
	for route, types := range routes {
		// A route refuses this body, so it does nothing.
		curl := u.Command(testkit.Need(u, "curl"), "-s", "--unix-socket", u.File(id, "host.sock"), "-d", "{", "http://host"+route)
		if e2e.Decode[wire.Error](u, u.Finish(curl).Stdout).Code == wire.CodeInvalid {
			c.add("host %s", route)
		}
		describe(route+" takes", types[0])
		describe(route+" gives", types[1])
	}
	describe("errors give", wire.Error{})
	describe("rows are", wire.Row{})
	describe("launch takes", wire.Launch{}) // a supervisor from before an upgrade starts hosts from after it
	describe("launch gives", wire.Launched{})
	for name, kind := range map[string]rune{
		"snapshot": wire.FrameSnapshot, "output": wire.FrameOutput, "exit": wire.FrameExit, "input": wire.FrameInput,
		"resize": wire.FrameResize, "repaint": wire.FrameRepaint, "whole": wire.FrameWhole, "taken": wire.FrameTaken,
	} {
		c.add("host /stream has %s frames of kind %c", name, kind)
	}
}

// observeTools reads a reply to tools/list.
func (c contract) observeTools(u *e2e.User, server, reply string) {
	type tool struct {
		Name        string
		InputSchema any
	}
	for _, tool := range e2e.Decode[struct{ Result struct{ Tools []tool } }](u, reply).Result.Tools {
		c.schema(server+" "+tool.Name+" takes $", tool.InputSchema, true, "")
	}
}
