//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// typeAsPerson types numbered lines into an attached terminal, whatever the program and the callers are doing.
func (s *session) typeAsPerson(attached context.Context, terminal io.Writer) {
	for sleep(attached, milliseconds(300+rand.IntN(1200))) && s.working.Err() == nil {
		s.personLines++
		number := fmt.Sprint(s.personLines)
		for _, keys := range []string{"per", "son ", number, "\r"} {
			_, _ = io.WriteString(terminal, keys) // it fails once the terminal has gone
			time.Sleep(milliseconds(rand.IntN(60)))
		}
		s.await(checkInputs, fmt.Sprintf("line %s of a person to reach %s", number, s.id), func() bool {
			// One that was joined to another input is left to checkInputs.
			return attached.Err() != nil || strings.Contains(s.readFile(s.name+".ledger"), "son "+number)
		})
		s.count("lines typed by a person", 1)
	}
}
