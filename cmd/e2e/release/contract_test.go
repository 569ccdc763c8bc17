package release_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"localterm/cmd/e2e"
)

var updateFixtures = flag.Bool("update", false, "pin additions in the contract, and write this version's stored home anew")

const contractFile = "testdata/contract.txt"

// A contract is facts about the interfaces, one a line, each of which some caller may rely on.
type contract map[string]bool

func (c contract) add(format string, args ...any) { c[fmt.Sprintf(format, args...)] = true }

// sample adds the type of each part of a JSON value. Numbers are of one type, as a float may happen to be whole.
func (c contract) sample(path string, value any) {
	kind := "null"
	switch value := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "array"
		for _, item := range value {
			c.sample(path+"[]", item)
		}
	case map[string]any:
		kind = "object"
		for name, field := range value {
			c.sample(path+"."+name, field)
		}
	}
	c.add("%s: %s", path, kind)
}

// schema adds what a JSON Schema says. Of an input, the whole set of required fields is one fact, so that it cannot grow.
func (c contract) schema(path string, schema any, input bool, remark string) {
	fields, _ := schema.(map[string]any)
	list := func(name string) []any { items, _ := fields[name].([]any); return items }
	words := func(value any) string { return strings.Trim(fmt.Sprint(value), "[]") }
	kind := "any"
	if fields["type"] != nil {
		kind = strings.ReplaceAll(words(fields["type"]), " ", " or ")
	}
	if input && len(list("required")) > 0 {
		remark += " with " + strings.Join(slices.Sorted(strings.FieldsSeq(words(list("required")))), ", ")
	}
	c.add("%s: %s%s", path, kind, remark)
	for _, choice := range list("enum") {
		c.add("%s may be %q", path, choice)
	}
	for keyword, step := range map[string]string{"items": "[]", "additionalProperties": ".*"} {
		if inner, ok := fields[keyword].(map[string]any); ok {
			c.schema(path+step, inner, input, "")
		}
	}
	properties, _ := fields["properties"].(map[string]any)
	for name, property := range properties {
		if input || slices.Contains(list("required"), any(name)) {
			c.schema(path+"."+name, property, input, "")
		} else {
			c.schema(path+"."+name, property, input, ", optional")
		}
	}
}

func (c contract) mentions(prefix string) bool {
	for fact := range c {
		if strings.HasPrefix(fact, prefix) {
			return true
		}
	}
	return false
}

// lacks lists the pinned facts that no longer hold. A null may have got a value, and an optional field may now always be there.
func (c contract) lacks(pinned []string) []string {
	return slices.DeleteFunc(slices.Clone(pinned), func(fact string) bool {
		path, wasNull := strings.CutSuffix(fact, ": null")
		return c[fact] || c[strings.TrimSuffix(fact, ", optional")] || wasNull && c.mentions(path+": ")
	})
}

// unsampled lists the verbs with --json, and the tools, of whose results nothing is known.
func (c contract) unsampled() (subjects []string) {
	gives := regexp.MustCompile(`^(localterm .* --json)$|^((?:mcp|bus) \w+) takes \$:`)
	for fact := range c {
		if match := gives.FindStringSubmatch(fact); match != nil && !c.mentions(match[1]+match[2]+" gives ") {
			subjects = append(subjects, match[1]+match[2])
		}
	}
	return subjects
}

func TestContractHolds(t *testing.T) {
	u, now := e2e.NewUser(t, e2e.FileStore), contract{}
	peers := u.SpawnPeers("a", "b")
	now.observeFlags(u)
	now.observeOpenAPI(u)
	now.observeHostSocket(u, peers[0].ID)
	now.observeBus(peers[0], peers[1])
	now.observeTerminalTools(u)
	now.observeVerbs(u)
	now.observeGateway(u)
	now.observeLinks(u)
	now.observeTasks(u)

	text, err := os.ReadFile(contractFile)
	u.Must(err)
	pinned := strings.Split(strings.TrimSpace(string(text)), "\n")
	if broken := now.lacks(pinned); len(broken) > 0 {
		t.Fatalf("these lines of %s no longer hold (see docs/upgrades.md):\n%s", contractFile, strings.Join(broken, "\n"))
	}
	if *updateFixtures && !t.Failed() {
		for _, fact := range pinned {
			now[fact] = true
		}
		u.Must(os.WriteFile(contractFile, []byte(strings.Join(slices.Sorted(maps.Keys(now)), "\n")+"\n"), 0o644))
		if subjects := now.unsampled(); len(subjects) > 0 {
			t.Errorf("the rest is pinned, but contract_calls_test.go has no call of %q", subjects)
		}
	}
}

func TestContractTellsBreaksFromAdditions(t *testing.T) {
	u := e2e.NewUser(t)
	for kind, cases := range map[string][]struct {
		old, now string
		breaks   bool
	}{
		"sample": {
			{`{"a":[{"b":1}]}`, `{"a":[{"b":2,"c":3}],"d":4}`, false},
			{`{"a":null}`, `{"a":"now known"}`, false},
			{`{"a":null}`, `{}`, true},
			{`{"a":[{"b":1}]}`, `{"a":[{"b":"1"}]}`, true},
			{`{"a":[]}`, `{"a":null}`, true},
		},
		"input": {
			{`{"properties":{"a":{"enum":["x"]}}}`, `{"properties":{"a":{"enum":["x","y"]},"b":{}}}`, false},
			{`{"enum":["x","y"]}`, `{"enum":["x"]}`, true},
			{`{"properties":{"a":{}}}`, `{"properties":{"a":{},"b":{}},"required":["b"]}`, true},
		},
		"output": {
			{`{"properties":{"a":{}}}`, `{"properties":{"a":{},"b":{}},"required":["b"]}`, false},
			{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{}}}`, true},
			{`{"items":{"type":"string"}}`, `{"items":{"type":["string","null"]}}`, true},
		},
	} {
		observe := func(text string) contract {
			facts := contract{}
			if kind == "sample" {
				facts.sample("$", e2e.Decode[any](u, text))
			} else {
				facts.schema("$", e2e.Decode[any](u, text), kind == "input", "")
			}
			return facts
		}
		for _, c := range cases {
			e2e.Equal(t, c.now+" breaks "+c.old, len(observe(c.now).lacks(slices.Collect(maps.Keys(observe(c.old))))) > 0, c.breaks)
		}
	}
}
