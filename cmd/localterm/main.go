// Localterm runs terminal sessions that outlive whoever started them.
package main

import (
	"os"

	"localterm/automation/runner"
	"localterm/automation/supervisor"
	"localterm/cli"
	"localterm/host"
	"localterm/host/wire"
	"localterm/registry/secret"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == wire.HostArg {
		os.Exit(host.Main())
	}
	if len(os.Args) > 1 && os.Args[1] == wire.SupervisorArg {
		os.Exit(supervisor.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == secret.ShimArg {
		os.Exit(secret.ShimMain(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == wire.AgentRunArg {
		os.Exit(runner.AgentMain())
	}
	os.Exit(cli.Main(os.Args))
}
