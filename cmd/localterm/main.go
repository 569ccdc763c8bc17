// Localterm runs terminal sessions that outlive whoever started them.
package main

import (
	"os"

	"localterm/automation/agent/definition"
	"localterm/automation/job/runner"
	"localterm/automation/server"
	"localterm/cli"
	"localterm/host"
	"localterm/host/wire"
	"localterm/registry/secret"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == wire.HostArg {
		os.Exit(host.Main(definition.Patterns))
	}
	if len(os.Args) > 1 && os.Args[1] == wire.SupervisorArg {
		os.Exit(server.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == secret.ShimArg {
		os.Exit(secret.ShimMain(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == wire.AgentRunArg {
		os.Exit(runner.AgentMain())
	}
	os.Exit(cli.Main(os.Args))
}
