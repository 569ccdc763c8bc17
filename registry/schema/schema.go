package schema

import (
	"math"
	"reflect"
	"strings"
)

// Schema is a JSON Schema.
type Schema map[string]any

// OfInput describes what Decode takes for t.
func OfInput(t reflect.Type) Schema { return describe(t, parseRules(""), true) }

// OfOutput describes what encoding/json makes of t. Later versions may add fields to it.
func OfOutput(t reflect.Type) Schema { return describe(t, parseRules(""), false) }

func describe(t reflect.Type, r rules, input bool) Schema {
	nullable := r.nullable || !input && t.Kind() == reflect.Pointer
	t = unwrap(t)
	if isOpaque(t) {
		return Schema{}
	}
	kind := jsonType(t)
	s := Schema{"type": kind}
	if nullable {
		s["type"] = []string{kind, "null"}
	}
	// JSON Schema names a bound by the type: minLength, minItems, minProperties, minimum.
	suffix := map[string]string{"string": "Length", "array": "Items", "object": "Properties", "integer": "imum", "number": "imum"}[kind]
	if r.min != math.MinInt64 {
		s["min"+suffix] = r.min
	}
	if r.max != math.MaxInt64 {
		s["max"+suffix] = r.max
	}
	if r.oneOf != nil && !nullable {
		s["enum"] = r.oneOf
	}
	switch {
	case kind == "array":
		s["items"] = describe(t.Elem(), parseRules(r.each), input)
	case t.Kind() == reflect.Map:
		s["additionalProperties"] = describe(t.Elem(), parseRules(r.each), input)
	case kind == "object":
		describeFields(s, fieldsOf(t), input)
	}
	return s
}

func describeFields(s Schema, fields []field, input bool) {
	properties, required := Schema{}, []string{}
	for _, f := range fields {
		property := describe(f.kind, f.rules, input)
		if f.onlyFor != nil {
			f.doc = strings.TrimSpace(f.doc + " Only where " + fields[0].name + " is " + strings.Join(f.onlyFor, " or ") + ".")
		} else if f.required || !input && !f.omittable {
			required = append(required, f.name)
		}
		properties[f.name] = property
		if f.doc != "" {
			property["description"] = f.doc
		}
	}
	s["properties"] = properties
	s["required"] = required
	if input {
		s["additionalProperties"] = false
	}
}
