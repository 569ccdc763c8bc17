package appearance

import (
	_ "embed"
	"iter"
	"strings"
)

// palettes has a line for each built-in theme: its id, its name, and its colours in the order of colorNames.
// docs/appearance.md credits their makers.
//
//go:embed palettes.txt
var palettes string

// BuiltIn is the source of the themes and fonts that come with localterm.
const BuiltIn = "built-in"

// builtIns gives each built-in id with the rest of its line, so that a search parses only what it finds.
func builtIns() iter.Seq2[string, string] {
	return func(yield func(id, rest string) bool) {
		for line := range strings.Lines(palettes) {
			id, rest, _ := strings.Cut(line, "|")
			if !yield(id, rest) {
				return
			}
		}
	}
}

func parseBuiltIn(id, rest string) Theme {
	name, values, _ := strings.Cut(rest, "|")
	colors := Colors{}
	for i, value := range strings.Fields(values) {
		colors[colorNames[i].key] = "#" + value
	}
	colors["cursorAccent"] = colors["background"]
	return Theme{id, name, BuiltIn, colors}
}
