package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"localterm/host/shell"
)

// printable replaces control characters, so that a title, a message or a command cannot act on the reader's terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine is printable for a text that must fit one row.
func oneLine(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

// commandLine shows a command so that its arguments can be told apart.
func commandLine(cmd string, args []string) string {
	words := append([]string{cmd}, args...)
	for i, word := range words {
		needsQuotes := word == "" || strings.ContainsFunc(word, func(r rune) bool { return r <= ' ' || r == '"' })
		if needsQuotes {
			words[i] = strconv.Quote(word)
		}
	}
	return printable(strings.Join(words, " "))
}

func age(epochMS int64) string {
	since := max(time.Since(time.UnixMilli(epochMS)), 0)
	switch {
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

func shortID(id string) string { return id[:min(len(id), 8)] }

func commaSeparated[T any](items ...T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = shell.Summary(fmt.Sprint(item))
	}
	return strings.Join(words, ", ")
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
