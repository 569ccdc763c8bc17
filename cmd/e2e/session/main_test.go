// End-to-end tests of the life of a session, and reading it.
package session_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
