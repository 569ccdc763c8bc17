// Localterm runs terminal sessions that outlive whoever started them.
package main

import (
	"os"

	"localterm/cli"
	"localterm/host"
	"localterm/host/wire"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == wire.HostArg {
		os.Exit(host.Main())
	}
	os.Exit(cli.Main(os.Args))
}
