package cli

import (
	"fmt"
	"strings"
)

// helpTemplate is the top-level --help. The parser's own would sort the headings by the alphabet.
const helpTemplate = `NAME:
   {{.HelpName}} - {{.Usage}}

USAGE:
   {{.HelpName}} VERB [FLAGS] [ARGUMENTS]

VERSION:
   {{.Version}}

DESCRIPTION:
   {{wrap .Description 3}}

COMMANDS:
{{call .Metadata.groupedVerbs}}
GLOBAL OPTIONS:{{range .VisibleFlags}}
   {{.}}{{end}}
`

// groupedVerbs lists the verbs under their headings.
func groupedVerbs() string {
	const nameWidth = 11
	var groups []string
	for _, group := range verbTable() {
		var text strings.Builder
		fmt.Fprintf(&text, "   %s:\n", group.heading)
		for _, v := range visible(group.build()) {
			fmt.Fprintf(&text, "     %-*s  %s\n", nameWidth, strings.Join(v.names(), ", "), v.Usage)
		}
		groups = append(groups, text.String())
	}
	return strings.Join(groups, "\n")
}
