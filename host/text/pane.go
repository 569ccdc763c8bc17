package text

import (
	"strings"

	"localterm/host/vt"
)

// Pane is rows as they stand, one a line, without the empty ones at the end. With ansi it keeps their styles.
func Pane(rows []vt.Row, ansi bool) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.Text()
		if ansi {
			lines[i] = string(row.AppendANSI(nil))
		}
	}
	return strings.Join(TrimBlank(lines), "\n")
}
