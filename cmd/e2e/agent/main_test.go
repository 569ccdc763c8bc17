// End-to-end tests of coding agents, MCP, workspaces and tasks.
package agent_test

import (
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
