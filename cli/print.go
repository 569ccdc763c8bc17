package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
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
	return c.printVerbatim(plain(strings.Join(lines, "\n")))
}

// printVerbatim is for data that must arrive byte for byte, and for our own colours.
func (c *console) printVerbatim(lines ...string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := io.WriteString(c.stdout, strings.Join(lines, "\n")+"\n")
	return err
}

func (c *console) printTable(rows [][]string) error {
	out := bufio.NewWriter(c.stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, plain(strings.Join(row, "\t")))
	}
	return errors.Join(table.Flush(), out.Flush())
}

// printFields prints labels and values, but for the empty ones.
func (c *console) printFields(fields [][]string) error {
	return c.printTable(slices.DeleteFunc(fields, func(field []string) bool { return field[1] == "" }))
}

// note writes chatter, which belongs on standard error.
func (c *console) note(format string, args ...any) {
	fmt.Fprintln(c.stderr, plain(fmt.Sprintf(format, args...)))
}

func (c *console) warn(warnings []string) {
	for _, warning := range warnings {
		c.note("warning: %s", c.qualifyID(warning))
	}
}

// plain keeps a title, a message or a command from acting on the reader's terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine is plain for a text that must keep to its row.
func oneLine(text string) string { return plain(strings.Join(strings.Fields(text), " ")) }

// commandLine shows a command so that its arguments can be told apart.
func commandLine(cmd string, args []string) string {
	words := append([]string{cmd}, args...)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r == '"' }) {
			words[i] = strconv.Quote(word)
		}
	}
	return plain(strings.Join(words, " "))
}

func age(epochMS int64) string {
	switch since := max(time.Since(time.UnixMilli(epochMS)), 0); {
	case since < time.Minute:
		return fmt.Sprintf("%ds", since/time.Second)
	case since < time.Hour:
		return fmt.Sprintf("%dm", since/time.Minute)
	case since < 48*time.Hour:
		return fmt.Sprintf("%dh", since/time.Hour)
	default:
		return fmt.Sprintf("%dd", since/(24*time.Hour))
	}
}
