// End-to-end tests of turn, exec and the waits, in real shells and REPLs.
package drive_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
