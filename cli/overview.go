package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

// The columns of the overview.
const (
	idColumn = iota
	nameColumn
	stateColumn
	ageColumn
	activeColumn
)

// printOverview is `list` for a person: it fits the terminal, and ends with the sessions that wait for them.
func (c *console) printOverview(sessions []listRow) error {
	rows := grid{{{"ID", faint}, {"NAME", faint}, {"STATE", faint}, {"AGE", faint}, {"ACTIVE", faint}, {"COMMAND", faint}}}
	var waiting grid
	for _, s := range sessions {
		rows = append(rows, s.overviewRow())
		if need := s.need(); need != "" {
			waiting = append(waiting, []cell{{s.ID, urgent}, {need, uncoloured}})
		}
	}
	width := columnsOf(os.Stdout)
	coloured := allowsColour(os.Stdout)
	shrinkOverview(rows, width)
	lines := rows.layOut(width, coloured)
	if len(waiting) > 0 {
		lines = append(lines, "", "Waiting for you:")
		lines = append(lines, waiting.layOut(width, coloured)...)
	}
	return c.printVerbatim(lines...)
}

func (s listRow) overviewRow() []cell {
	const longestName = 24
	shade := uncoloured
	if s.Status != registry.Running {
		shade = faint
	}
	lastActive := cmp.Or(s.LastByteAt, s.StartedAt)
	return []cell{
		{s.ID, shade},
		{clip(oneLine(s.name()), longestName), shade},
		s.stateCell(),
		{age(s.StartedAt), shade},
		{age(lastActive) + " ago", shade},
		{s.withNote(s.activity()), shade},
	}
}

// shrinkOverview leaves room for the command: it clips the names, and in a narrow terminal drops the two ages.
func shrinkOverview(rows grid, width int) {
	const shortestName, shortestCommand = 8, 12
	widths := rows.columnWidths()
	agesWidth := widths[ageColumn] + widths[activeColumn]
	nameRoom := width - widths[idColumn] - widths[stateColumn] - agesWidth - columnGap - shortestCommand
	dropAges := nameRoom < 0
	if dropAges {
		nameRoom += agesWidth
	}
	for i, row := range rows {
		row[nameColumn].text = clip(row[nameColumn].text, max(nameRoom, shortestName))
		if dropAges {
			rows[i] = slices.Delete(row, ageColumn, activeColumn+1)
		}
	}
}

// need is what a session wants from a person, or "". A row may come from another machine, so it has only its JSON fields.
func (s listRow) need() string {
	status := wire.Status{
		Meta:            registry.Meta{Status: s.Status, Cmd: s.Cmd},
		Foreground:      schema.OrZero(s.Foreground),
		Asked:           wire.Asked{Question: s.Question},
		Password:        s.Password,
		WaitingForInput: s.WaitingForInput,
		Agent:           &wire.Agent{Status: agentstate.Status{State: schema.OrZero(s.AgentState), Question: s.Question}},
	}
	return client.NeedOf(status, s.Asks).String()
}

// stateCell has a mark as well as a colour, for those who see none.
func (s listRow) stateCell() cell {
	agent := schema.OrZero(s.AgentState)
	reason := schema.OrZero(s.Reason)
	running := s.Status == registry.Running
	switch {
	case s.need() != "":
		return cell{"! needs you", urgent}
	case running && agent == agentstate.Failed:
		return cell{"× error", red}
	case running && agent == agentstate.Working:
		return cell{"● working", blue}
	case running && agent != "":
		return cell{"○ " + string(agent), green}
	case running && s.Ready == ready.Busy:
		return cell{"● busy", blue}
	case running && s.Ready == ready.Unknown:
		return cell{"● running", uncoloured}
	case running:
		return cell{"○ " + string(s.Ready), green}
	case s.ExitCode == nil || reason == registry.ReasonLost:
		return cell{"× lost", red}
	case s.Cause != "":
		return cell{"· closed (" + s.Cause + ")", faint}
	case reason == registry.ReasonKilled:
		return cell{"· killed", faint}
	case *s.ExitCode == 0:
		return cell{"· exit 0", faint}
	}
	return cell{fmt.Sprint("× exit ", *s.ExitCode), red}
}

// activity is the session's command, and in a shell the job that has the terminal.
func (s listRow) activity() string {
	program := filepath.Base(s.Cmd)
	job := schema.OrZero(s.Foreground)
	jobProgram, _, _ := strings.Cut(job, " ")
	jobProgram = strings.TrimPrefix(filepath.Base(jobProgram), "-") // a login shell has a dash
	runsAnotherProgram := job != "" && jobProgram != program
	if runsAnotherProgram && len(s.Args) == 0 {
		return program + " › " + job
	}
	return commandLine(program, s.Args)
}
