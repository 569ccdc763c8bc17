package registry

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

const (
	requireTokenKey = "requireToken"
	maxKeyTypos     = 3
)

// UnknownKey is a key in config.json that no setting has. Nested keys are joined by dots.
type UnknownKey struct {
	Key     string
	Nearest string
}

// RequiresToken says whether the key looks like a misspelt requireToken. To be safe, such a key requires the token.
func (k UnknownKey) RequiresToken() bool { return k.Nearest == requireTokenKey }

func (k UnknownKey) String() string {
	text := fmt.Sprintf("config.json has the unknown key %.100q: the nearest known one is %.100q", k.Key, k.Nearest)
	if k.RequiresToken() {
		return text + ", so every request needs the token until that is mended"
	}
	return text
}

// unknownKeys compares a JSON value with the type that it is read into. prefix is the keys that lead to it.
func unknownKeys(value any, into reflect.Type, prefix string) (unknown []UnknownKey) {
	object, _ := value.(map[string]any)
	if into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	if into.Kind() != reflect.Struct && into.Kind() != reflect.Map {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if member, known := memberType(into, key); known {
			unknown = append(unknown, unknownKeys(object[key], member, prefix+key+".")...)
			continue
		}
		nearest := prefix + nearestKey(into, key)
		namesToken := prefix == "" && strings.Contains(normalizeKey(key), "token")
		if namesToken || resemblesRequireToken(key, object[key]) {
			nearest = requireTokenKey
		} else if nearest == requireTokenKey { // the nearest, but too far off to turn the token on
			nearest = prefix + nearestKey(into, key, requireTokenKey)
		}
		unknown = append(unknown, UnknownKey{prefix + key, nearest})
	}
	return unknown
}

// memberType ignores case, as encoding/json does.
func memberType(object reflect.Type, key string) (member reflect.Type, known bool) {
	if object.Kind() == reflect.Map {
		return object.Elem(), true
	}
	for name, member := range jsonFields(object) {
		if strings.EqualFold(name, key) {
			return member, true
		}
	}
	return nil, false
}

func jsonFields(object reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(object) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func nearestKey(object reflect.Type, key string, except ...string) string {
	names := slices.Sorted(maps.Keys(jsonFields(object)))
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(except, name) })
	return slices.MinFunc(names, func(a, b string) int { return editDistance(key, a) - editDistance(key, b) })
}

// resemblesRequireToken looks below the key too, for a setting that stands in a section of its own.
func resemblesRequireToken(key string, value any) bool {
	section, _ := value.(map[string]any)
	for inner, value := range section {
		if resemblesRequireToken(inner, value) {
			return true
		}
	}
	return strings.HasPrefix(normalizeKey(key), "requir") || editDistance(key, requireTokenKey) <= maxKeyTypos
}

func editDistance(key, name string) int {
	return smetrics.WagnerFischer(normalizeKey(key), normalizeKey(name), 1, 1, 1)
}

// normalizeKey is the start of a key, without its case and separators.
func normalizeKey(key string) string {
	start := key[:min(len(key), 64)]
	separators := strings.NewReplacer("_", "", "-", "", " ", "")
	return strings.ToLower(separators.Replace(start))
}
