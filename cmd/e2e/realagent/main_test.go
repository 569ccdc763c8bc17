// End-to-end tests of the real Codex, Gemini CLI, OpenCode and Qwen Code. They are large and slow to start, so
// only `scripts/test --agents` installs and runs them.
package realagent_test

import (
	"fmt"
	"os"
	"testing"

	"localterm/cmd/e2e"
)

func TestMain(m *testing.M) {
	if os.Getenv("LOCALTERM_TEST_AGENTS") != "1" {
		fmt.Println("left out: run scripts/test --agents")
		return
	}
	e2e.Main(m)
}
