// End-to-end tests of the supervisor and its HTTP APIs.
package server_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
