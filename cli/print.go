package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"localterm/host/client"
)

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printLines prints a message. No path or name in it can act on the reader's terminal.
func (c *console) printLines(lines ...string) error {
	if len(lines) == 0 {
		return nil
	}
	return c.printVerbatim(printable(strings.Join(lines, "\n")))
}

// printVerbatim is for data that must arrive byte for byte, and for our own colours.
func (c *console) printVerbatim(lines ...string) error {
	out := bufio.NewWriterSize(c.stdout, 64<<10)
	for _, line := range lines {
		_, _ = out.WriteString(line) // Flush has the error
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

func (c *console) printTable(rows [][]string) error {
	out := bufio.NewWriter(c.stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, printable(strings.Join(row, "\t")))
	}
	return errors.Join(table.Flush(), out.Flush())
}

// printFields prints labels and values, and leaves out those with an empty value.
func (c *console) printFields(fields [][]string) error {
	return c.printTable(slices.DeleteFunc(fields, func(field []string) bool { return field[1] == "" }))
}

// note writes a remark or a warning, on standard error.
func (c *console) note(format string, args ...any) {
	fmt.Fprintln(c.stderr, printable(c.withGivenNames(fmt.Sprintf(format, args...))))
}

func (c *console) noteError(err error) { c.note("error: %s", c.qualifyID(err.Error())) }

func (c *console) warn(warnings []string) {
	for _, warning := range warnings {
		c.note("warning: %s", c.qualifyID(warning))
	}
}

func (c *console) noteDropped(dropped bool) {
	if dropped {
		c.note("warning: " + client.DroppedNote)
	}
}

// printEarlier shows on stderr what a session has printed since its last turn or exec.
func (c *console) printEarlier(earlier string) {
	if earlier != "" {
		fmt.Fprintf(c.stderr, "--- earlier output, since the last turn or exec ---\n%s\n--- end of earlier output ---\n", c.qualifyHints(earlier))
	}
}
