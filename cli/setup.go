package cli

import "github.com/urfave/cli/v2"

// setupCommands are the verbs that serve an installation.
func setupCommands() []*cli.Command {
	return []*cli.Command{doctorCommand(), completionCommand(), completeCommand(), manualCommand()}
}
