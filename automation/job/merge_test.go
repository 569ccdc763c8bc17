package job

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"localterm/registry/schema"
)

func TestEditsFromOneBaseMergeOrAreRefused(t *testing.T) {
	const nine = `"kind":"schedule","schedule":"0 9 * * *"`
	for name, c := range map[string]struct{ first, second, want, conflict string }{
		"two fields":             {first: `"name":"b"`, second: `"name":"a","notify":"always"`, want: `"name":"b" "notify":"always"`},
		"within the trigger":     {first: `"trigger":{` + nine + `,"timezone":"UTC","catchUp":true}`, second: `"trigger":{` + every("0 7 * * *") + `}`, want: `"hour":7 "catchUp":true`},
		"a removed field":        {first: `"trigger":{` + every("0 7 * * *") + `}`, second: `"trigger":{` + nine + `}`, want: `"hour":7,"minute":0}},`},
		"a null":                 {first: `"name":"b"`, second: `"timeoutMs":null`, want: `"name":"b" "timeoutMs":null`},
		"two new triggers":       {first: `"trigger":{"kind":"webhook"}`, second: `"trigger":{"kind":"webhook","share":"lan"}`, conflict: "trigger to"},
		"twice the same":         {first: `"trigger":{"kind":"webhook"}`, second: `"trigger":{"kind":"webhook"}`, want: `"kind":"webhook","id"`},
		"one field":              {first: `"runner":{"kind":"shell","command":"a && b"}`, second: `"name":"b","runner":{"kind":"shell","command":"c"}`, conflict: `runner.command to "a && b"`},
		"an hour and a minute":   {first: `"trigger":{` + every("0 7 * * *") + `}`, second: `"trigger":{` + every("5 9 * * *") + `}`, conflict: "trigger.schedule to"},
		"a field of an old kind": {first: `"trigger":{"kind":"webhook"}`, second: `"trigger":{` + nine + `}`, conflict: "trigger to"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				a := r.add(every("0 9 * * *"), "0s", `,"timeoutMs":5`)
				base, _ := json.Marshal(a.Spec)
				edit := func(fields string) (string, error) {
					var patch Patch
					r.must(schema.Decode(fmt.Appendf(nil, `{%s,"base":%s}`, fields, base), &patch))
					_, err := r.Patch(a.ID, patch)
					view, _ := r.Get(a.ID)
					spec, _ := json.Marshal(view.Spec)
					return string(spec), err
				}
				before, err := edit(c.first)
				r.must(err)
				after, err := edit(c.second)
				if c.conflict != "" {
					if err == nil || !strings.Contains(err.Error(), c.conflict) || after != before {
						r.Errorf("got %v and %s, want a conflict over %s", err, after, c.conflict)
					}
					return
				}
				r.must(err)
				for part := range strings.FieldsSeq(c.want) {
					if !strings.Contains(after, part) {
						r.Errorf("%s lacks %s", after, part)
					}
				}
			})
		})
	}
}
