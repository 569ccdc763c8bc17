// End-to-end tests of what a release promises: interfaces, stored files and live hosts.
package release_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
