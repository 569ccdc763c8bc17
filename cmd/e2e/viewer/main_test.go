// End-to-end tests of the pages, sharing and notifications.
package viewer_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
