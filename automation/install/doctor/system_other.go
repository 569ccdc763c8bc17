//go:build !linux

package doctor

import (
	"context"

	"localterm/registry"
)

func checkLingering(context.Context, registry.Home) []Finding { return passed("only Linux needs it") }

func checkInotify(context.Context, registry.Home) []Finding { return passed("only Linux has it") }
