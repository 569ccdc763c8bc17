package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
)

type cell struct {
	text   string
	colour colour
}

// printOverview is `list` for a person: it fits the terminal, and ends with whoever waits for them.
func (c *console) printOverview(sessions []listed) error {
	const shortestName, longestName, shortestCommand, gap = 8, 24, 12, 2
	rows := [][]cell{{{"ID", faint}, {"NAME", faint}, {"STATE", faint}, {"AGE", faint}, {"ACTIVE", faint}, {"COMMAND", faint}}}
	var waiting [][]cell
	for _, s := range sessions {
		rest := uncoloured
		name := clip(oneLine(s.name()), longestName)
		if s.Status != registry.Running {
			rest = faint
		}
		rows = append(rows, []cell{
			{s.ID, rest},
			{name, rest},
			s.stateCell(),
			{age(s.StartedAt), rest},
			{age(cmp.Or(s.LastByteAt, s.StartedAt)) + " ago", rest},
			{s.activity(), rest},
		})
		if need := s.need(); need != "" {
			waiting = append(waiting, []cell{{s.ID, urgent}, {need, uncoloured}})
		}
	}
	width := columnsOf(os.Stdout)
	coloured := colourful(os.Stdout)
	widthsOf := func(rows [][]cell) []int {
		widths := make([]int, len(rows[0]))
		for _, row := range rows {
			for i, c := range row {
				widths[i] = max(widths[i], displaywidth.String(oneLine(c.text))+gap)
			}
		}
		return widths
	}
	widths := widthsOf(rows)
	nameRoom := width - widths[0] - widths[2] - widths[3] - widths[4] - gap - shortestCommand
	narrow := nameRoom < 0 // then the two ages make way
	if narrow {
		nameRoom += widths[3] + widths[4]
	}
	for i, row := range rows {
		row[1].text = clip(row[1].text, max(nameRoom, shortestName))
		if narrow {
			rows[i] = slices.Delete(row, 3, 5)
		}
	}
	// layOut aligns the columns, and gives the last one the room that is left.
	layOut := func(rows [][]cell) (lines []string) {
		widths := widthsOf(rows)
		for _, row := range rows {
			line := ""
			room := width
			for i, c := range row {
				text := oneLine(c.text)
				padding := ""
				if i == len(row)-1 {
					text = clip(text, max(room, 1))
				} else {
					padding = strings.Repeat(" ", widths[i]-displaywidth.String(text))
					room = room - widths[i]
				}
				if coloured {
					text = c.colour.paint(text)
				}
				line += text + padding
			}
			lines = append(lines, line)
		}
		return lines
	}
	lines := layOut(rows)
	if len(waiting) > 0 {
		lines = append(append(lines, "", "Waiting for you:"), layOut(waiting)...)
	}
	return c.printVerbatim(lines...)
}

// need is what a session wants from a person, or "". A row may come from another machine, so it has only its JSON fields.
func (s listed) need() string {
	status := wire.Status{
		Meta:            registry.Meta{Status: s.Status, Cmd: s.Cmd},
		Foreground:      schema.OrZero(s.Foreground),
		Password:        s.Password,
		WaitingForInput: s.WaitingForInput,
		Agent:           &wire.Agent{Status: agentstate.Status{State: schema.OrZero(s.AgentState), Question: s.Question}},
	}
	return client.NeedOf(status, s.Asks).String()
}

// stateCell has a mark as well as a colour, for those who see none.
func (s listed) stateCell() cell {
	agent := schema.OrZero(s.AgentState)
	reason := schema.OrZero(s.Reason)
	switch running := s.Status == registry.Running; {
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
func (s listed) activity() string {
	program := filepath.Base(s.Cmd)
	job := schema.OrZero(s.Foreground)
	if name, _, _ := strings.Cut(job, " "); job != "" && len(s.Args) == 0 && strings.TrimPrefix(filepath.Base(name), "-") != program {
		return program + " › " + job
	}
	return commandLine(program, s.Args)
}
