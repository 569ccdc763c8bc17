package mcp

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
)

func TestASummaryHasOnlyTheFieldsThatSaySomething(t *testing.T) {
	running := registry.Meta{Status: registry.Running}
	ended := registry.Meta{Status: registry.Exited, Name: "job"}
	for want, status := range map[string]wire.Status{
		"command cwd ready session status":             {Meta: running, Ready: ready.Prompt},
		"command cwd password session status":          {Meta: running, Password: true, WaitingForInput: true},
		"command cwd session status waiting_for_input": {Meta: running, WaitingForInput: true},
		"command cwd exit_code name session status":    {Meta: ended, Ready: ready.Prompt, Password: true},
	} {
		got := strings.Join(slices.Sorted(maps.Keys(summary(status))), " ")
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongTextKeepsItsStartAndEnd(t *testing.T) {
	got := clipResult("first\n" + strings.Repeat("middle\n", maxResultBytes) + "last")
	const roomForTheNote = 200
	if !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || len(got) > maxResultBytes+roomForTheNote {
		t.Errorf("got %d bytes: %.20q…", len(got), got)
	}
}
