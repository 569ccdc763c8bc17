// End-to-end tests of usage, limits, remotes and installation.
package cli_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
