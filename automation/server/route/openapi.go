package route

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"localterm/registry/schema"
)

type object = map[string]any

// OpenAPI describes the table's routes.
func (t *Table) OpenAPI(version string) map[string]any {
	paths := map[string]object{}
	for _, route := range t.routes {
		method, path, _ := strings.Cut(route.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = route.operation(path)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "localterm", "version": version},
		"paths":    paths,
		"security": []object{{}, {"token": []string{}}},
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         object{"Error": schema.OfOutput(reflect.TypeFor[Error]())},
		},
	}
}

func (route routeInfo) operation(path string) object {
	parameters := []object{}
	text := schema.Schema{"type": "string"}
	for part := range strings.SplitSeq(path, "/") {
		if name, ok := strings.CutPrefix(part, "{"); ok {
			parameters = append(parameters, object{"name": strings.TrimSuffix(name, "}"), "in": "path", "required": true, "schema": text})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(route.Query)) {
		parameters = append(parameters, object{"name": name, "in": "query", "description": route.Query[name], "schema": text})
	}
	success := object{}
	if route.out != nil {
		success = asJSON(schema.OfOutput(route.out))
	}
	if route.Also != "" {
		success[route.Also] = object{}
	}
	operation := object{"summary": route.Summary, "parameters": parameters, "responses": object{
		strconv.Itoa(cmp.Or(route.Status, http.StatusOK)): object{"description": "Success", "content": success},
		"403":     object{"description": "The guard refuses", "content": object{"text/plain": object{}}},
		"default": object{"description": "Failure", "content": asJSON(schema.Schema{"$ref": "#/components/schemas/Error"})},
	}}
	if route.in != nil {
		operation["requestBody"] = object{"required": !route.EmptyBody, "content": asJSON(schema.OfInput(route.in))}
	}
	return operation
}

func asJSON(body schema.Schema) object { return object{"application/json": object{"schema": body}} }
