// End-to-end tests of turn, exec and the waits, in real shells and REPLs.
package drive_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) {
	if !e2e.WithRace {
		e2e.AtOnce = 10 // most of these sit out a silence
	}
	e2e.Main(m)
}
