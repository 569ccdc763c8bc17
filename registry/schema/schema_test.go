package schema_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"localterm/registry/schema"
)

type common struct {
	Name string `json:"name" is:"min=1,max=2"`
}

type trigger struct {
	Kind string `json:"kind" is:"required,oneof=cron|watch"`
	Cron string `json:"cron" is:"for=cron,required"`
}

type sample struct {
	common
	Count   int                  `json:"count" is:"min=1,max=5000"`
	Big     int64                `json:"big"`
	Limit   schema.Optional[int] `json:"limit" is:"nullable"`
	Tags    []string             `json:"tags" is:"max=2" each:"oneof=a|b"`
	Env     map[string]bool      `json:"env"`
	Trigger *trigger             `json:"trigger"`
	Any     json.RawMessage      `json:"any"`
}

func TestDecodeAndItsSchemaAgree(t *testing.T) {
	text, _ := json.Marshal(schema.OfInput(reflect.TypeFor[sample]()))
	document, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:sample", document); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("urn:sample")
	for _, c := range []struct {
		body, want   string
		beyondSchema bool
	}{
		{body: `{}`},
		{body: `{"name":"é€","count":1e3,"limit":null,"tags":["a"],"env":{"x":true},"trigger":{"kind":"cron","cron":""},"any":[{}]}`},
		{body: `[]`, want: "the body must be an object"},
		{body: `{"Name":"x"}`, want: "Name is not a known field"},
		{body: `{"name":""}`, want: "name must have at least 1 characters"},
		{body: `{"name":null}`, want: "name must be a string"},
		{body: `{"count":1.5}`, want: "count must be a whole number"},
		{body: `{"count":5001}`, want: "count must be at most 5000"},
		{body: `{"limit":"1"}`, want: "limit must be a whole number"},
		{body: `{"tags":["a","c"]}`, want: "tags[1] must be one of a, b"},
		{body: `{"tags":["a","a","a"]}`, want: "tags must have at most 2 items"},
		{body: `{"env":{"x":0}}`, want: "env.x must be true or false"},
		{body: `{"trigger":{}}`, want: "trigger.kind is missing"},
		{`{"name":"😀x"}`, "name must have at most 2 characters", true},
		{`{"big":1e30}`, "big must be at most", true},
		{`{"trigger":{"kind":"cron"}}`, "trigger.cron is missing", true},
		{`{"trigger":{"kind":"watch","cron":""}}`, "trigger.cron is not a known field", true},
	} {
		err := schema.Decode([]byte(c.body), &sample{})
		if (err == nil) != (c.want == "") || !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.body, err, c.want)
		}
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(c.body))
		if problem := compiled.Validate(value); (problem == nil) != (c.want == "" || c.beyondSchema) {
			t.Errorf("%s: the schema says %v", c.body, problem)
		}
	}
}

func TestOptionalTellsNullFromAbsent(t *testing.T) {
	for body, want := range map[string][2]bool{`{}`: {false, false}, `{"limit":null}`: {true, false}, "\ufeff" + `{"limit":0}`: {true, true}} {
		var s sample
		if err := schema.Decode([]byte(body), &s); err != nil || [2]bool{s.Limit.Set, s.Limit.Value != nil} != want {
			t.Errorf("%s: %+v, %v", body, s.Limit, err)
		}
	}
}
