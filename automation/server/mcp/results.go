package mcp

import (
	"strings"

	"localterm/host/client"
	"localterm/host/text"
	"localterm/host/wire"
	"localterm/registry"
)

// clipResult keeps the start and the end of a long text.
func clipResult(output string) string { return clip(output, maxResultBytes) }

func clip(output string, limit int) string {
	clipper := text.NewClip(limit)
	clipper.Add([]byte(output))
	output, _ = clipper.Text()
	return output
}

// summary describes a session, and leaves out the fields that say nothing.
func summary(s wire.Status) object {
	command := strings.Join(append([]string{s.Cmd}, s.Args...), " ")
	result := object{"session": s.ID, "status": s.Status, "command": clip(command, maxCommandText), "cwd": s.Cwd}
	setText := func(name, value string) {
		if value != "" {
			result[name] = value
		}
	}
	setText("name", s.Name)
	setText("note", s.Note)
	setText("warning", s.Warning)
	if s.Status != registry.Running {
		result["exit_code"] = s.ExitCode
		return result
	}
	setText("ready", string(s.Ready))
	if s.Agent != nil {
		setText("agent_state", string(s.Agent.State))
	}
	addAsked(result, client.QuestionOf(s), s.Choices, nil)
	if s.Password {
		result["password"] = true
	} else if s.WaitingForInput {
		result["waiting_for_input"] = true
	}
	return result
}

// turnResult leaves out the fields that say nothing.
func turnResult(turn client.Turn, continued bool) object {
	if turn.Truncated {
		turn.Output = withToolHints(turn.Output)
	}
	if turn.Earlier != nil {
		turn.Earlier = new(withToolHints(*turn.Earlier))
	}
	result := object{
		"earlier": turn.Earlier, "output": turn.Output, "prompt": turn.Prompt, "reason": turn.Reason,
		"command_exit_code": turn.CommandExitCode, "cursor": turn.NextCursor(),
	}
	if turn.ExitCode != nil {
		result["exit_code"] = turn.ExitCode
	}
	addAsked(result, turn.Question, turn.Choices, turn.Highlighted)
	if !turn.Typed && !continued {
		result["typed"] = false
	}
	if turn.PendingMessages > 0 {
		result["pending_messages"] = turn.PendingMessages
	}
	if turn.HumanInput {
		result["human_input"] = true
	}
	if turn.Reason == wire.ReasonTimeout {
		result["hint"] = "The program is still at work: call turn with continue: true."
	}
	return result
}

// execResult leaves out the fields that say nothing.
func execResult(exec client.Exec) object {
	result := object{"exit_code": exec.ExitCode, "output": exec.Output, "timed_out": exec.TimedOut, "truncated": exec.Truncated}
	if exec.Earlier != "" {
		result["earlier"] = withToolHints(exec.Earlier)
	}
	if exec.Binary {
		result["binary"] = true
	}
	if exec.WaitingForInput {
		result["waiting_for_input"], result["session"] = true, exec.SessionID
	}
	return result
}
