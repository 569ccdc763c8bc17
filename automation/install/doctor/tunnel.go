package doctor

import (
	"context"
	"os"
	"strings"

	"localterm/registry"
	"localterm/viewer/share"
)

func checkTunnel(context.Context, registry.Home) []Finding {
	names, found := share.TunnelPrograms(os.Getenv("PATH"))
	if len(found) == 0 {
		either := strings.Join(names, " or ")
		return warning("PATH has no "+either+", so `share --tunnel` fails", "install "+either+"; `share --lan` needs neither")
	}
	return passed("a tunnel would use %s", strings.Join(found, ", or else "))
}
