package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"localterm/host/agentstate"
	"localterm/host/client"
	"localterm/host/ready"
	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/schema"
	"localterm/viewer/share"
)

// sessionJSON is a session as `list` and `status` show it.
type sessionJSON struct {
	ID              string            `json:"id"`
	Name            *string           `json:"name"`
	Note            *string           `json:"note"`
	Cmd             string            `json:"cmd"`
	Args            []string          `json:"args"`
	Cwd             string            `json:"cwd"`
	PID             int               `json:"pid"`
	ChildPID        int               `json:"child_pid"`
	StartedAt       int64             `json:"started_at"`
	LastByteAt      int64             `json:"last_byte_at"`
	EndedAt         *int64            `json:"ended_at"`
	Port            *int              `json:"port"`
	PublicURL       *string           `json:"public_url"`
	Status          string            `json:"status"`
	ExitCode        *int              `json:"exit_code"`
	Reason          *string           `json:"reason"`
	Cause           string            `json:"cause,omitempty"`
	Ready           ready.State       `json:"ready"`
	Foreground      *string           `json:"foreground"`
	AgentState      *agentstate.State `json:"agent_state"`
	Question        string            `json:"question,omitempty"`
	Choices         []wire.Choice     `json:"choices,omitempty"`
	Password        bool              `json:"password"`
	WaitingForInput bool              `json:"waiting_for_input"`
	Title           string            `json:"title"`
	Cols            int               `json:"cols"`
	Rows            int               `json:"rows"`
	Warning         string            `json:"warning,omitempty"`
}

func (c *console) toSessionJSON(s wire.Status, at share.Addresses) sessionJSON {
	links := at.Links(s.Meta)
	agent := cmp.Or(s.Agent, &wire.Agent{})
	return sessionJSON{
		AgentState:      schema.OrNull(agent.State),
		Question:        client.QuestionOf(s),
		Choices:         s.Choices,
		Port:            links.Port,
		PublicURL:       links.PublicURL,
		ID:              c.shownID(s.ID),
		Name:            schema.OrNull(s.Name),
		Note:            schema.OrNull(s.Note),
		Cmd:             s.Cmd,
		Args:            schema.OrEmpty(s.Args),
		Cwd:             s.Cwd,
		PID:             s.PID,
		ChildPID:        s.ChildPID,
		StartedAt:       s.StartedAt,
		LastByteAt:      s.LastByteAt,
		EndedAt:         schema.OrNull(s.EndedAt),
		Status:          s.Status,
		ExitCode:        s.ExitCode,
		Reason:          schema.OrNull(s.Reason),
		Ready:           s.Ready,
		Foreground:      schema.OrNull(s.Foreground),
		Password:        s.Password,
		WaitingForInput: s.WaitingForInput,
		Title:           s.Title,
		Cols:            s.Cols,
		Rows:            s.Rows,
		Warning:         s.Warning,
		Cause:           s.Cause,
	}
}

// statusJSON adds what takes too long to find out for a whole list.
type statusJSON struct {
	sessionJSON
	ListeningPorts []int `json:"listening_ports"`
}

func statusVerb() *verb {
	return &verb{
		Name:        "status",
		Usage:       "show one session, or with no ID the supervisor",
		ArgsUsage:   "[ID]",
		Description: "localterm status py --json | jq .ready",
		Flags:       []cli.Flag{jsonFlag()},
		Remote:      &remoteRule{AfterDrop: repeat},
		Completions: completions{"ID": allSessions},
		Action: func(c *invocation) error {
			if c.NArg() == 0 {
				return withHome(supervisorStatus)(c)
			}
			return withSession(status)(c)
		},
	}
}

func status(c *invocation, session client.Session) error {
	s, err := session.Status(c.Context)
	if err != nil {
		return err
	}
	shown := c.toSessionJSON(s, addresses(session.Dir.Home()))
	ports, err := client.ListeningPorts(s.Meta)
	if err != nil {
		c.note("warning: %v", err)
	}
	if c.Bool("json") {
		return c.printJSON(statusJSON{shown, ports})
	}
	c.noteOlderHost(s)
	return c.printFields([][]string{
		{"id:", shown.ID},
		{"name:", s.Name},
		{"note:", oneLine(s.Note)},
		{"status:", shown.state()},
		{"command:", commandLine(s.Cmd, s.Args)},
		{"question:", shown.Question},
		{"choices:", choiceList(s.Choices)},
		{"foreground:", s.Foreground},
		{"listening ports:", portList(ports)},
		{"cwd:", s.Cwd},
		{"title:", s.Title},
		{"size:", fmt.Sprintf("%dx%d", s.Cols, s.Rows)},
		{"pid:", fmt.Sprintf("%d (host %d)", s.ChildPID, s.PID)},
		{"started:", age(s.StartedAt) + " ago"},
		{"last output:", age(s.LastByteAt) + " ago"},
		{"warning:", s.Warning},
	})
}

func portList(ports []int) string { return strings.Trim(fmt.Sprint(ports), "[]") }

// withNote puts the session's note after its command, as a shell's comment.
func (s sessionJSON) withNote(command string) string {
	if s.Note == nil {
		return command
	}
	return command + "  # " + oneLine(*s.Note)
}

func (s sessionJSON) name() string { return cmp.Or(schema.OrZero(s.Name), "-") }

func (s sessionJSON) state() string {
	if s.AgentState != nil {
		return fmt.Sprintf("running (agent %s)", *s.AgentState)
	}
	if s.Password {
		return "running (asks for a password)"
	}
	if s.Question != "" {
		return "running (asks: " + clip(oneLine(s.Question), 60) + ")"
	}
	if s.WaitingForInput {
		return "running (waits for input)"
	}
	if s.Status == registry.Running {
		return fmt.Sprintf("running (%s)", s.Ready)
	}
	return fmt.Sprintf("exited (%s)", client.Outcome(registry.Meta{
		Reason:   schema.OrZero(s.Reason),
		Cause:    s.Cause,
		ExitCode: s.ExitCode,
	}))
}
