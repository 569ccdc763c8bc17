package harness

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	maxLogEntries = 500
	maxToolText   = 1000
)

// PreviousSuffix is added to the name of a thread that was set aside. Later ones get a number after it.
const PreviousSuffix = ".previous"

// piArgs are the arguments of a run, or with no model and level those of a compaction.
func (c Call) piArgs(model, thinking string) []string {
	args := []string{"--no-session"}
	if c.Thread != "" {
		args = []string{"--session", c.Thread}
	}
	if model != "" {
		args = append(args, "--model", model)
	}
	if thinking != "" {
		args = append(args, "--thinking", thinking)
	}
	unless := func(wanted *bool, flag string) {
		if wanted != nil && !*wanted {
			args = append(args, flag)
		}
	}
	unless(c.Runner.Harness.Extensions, "--no-extensions")
	unless(c.Runner.Harness.Skills, "--no-skills")
	unless(c.Runner.Harness.ContextFiles, "--no-context-files")
	return args
}

// setAsideForeignThread sets aside a thread that began in another directory, since pi would go back there.
func (c Call) setAsideForeignThread() error {
	file, err := os.Open(c.Thread)
	if err != nil {
		return nil //nolint:nilerr // there is no thread yet, or pi reports the fault
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	if !lines.Scan() || len(lines.Bytes()) == 0 {
		return nil
	}
	header, _ := parseRecord(lines.Bytes())
	if header.Cwd == "" || sameFile(header.Cwd, c.Cwd) {
		return nil
	}
	return os.Rename(c.Thread, unusedPath(c.Thread+PreviousSuffix))
}

func unusedPath(wanted string) string {
	path := wanted
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = fmt.Sprintf("%s.%d", wanted, n)
	}
}

// piRun follows the events of one prompt.
type piRun struct {
	*entryLog
	findings string
	failure  error // of the latest attempt
}

func (c Call) runPi(ctx context.Context) Result {
	var p *rpc
	err := c.setAsideForeignThread()
	if err == nil {
		p, err = c.startPi(ctx, c.piArgs(c.Runner.Model, c.Runner.Thinking)...)
	}
	if err != nil {
		return Result{Failure: err, ExitCode: new(1), Findings: err.Error()}
	}
	clipTool := func(text string) string { return clip(text, maxToolText, "…[truncated]") }
	run := piRun{entryLog: &entryLog{redactor: p.redactor, maxEntries: maxLogEntries, maxText: maxLog, clipTool: clipTool}}
	run.addText("user", c.Runner.Prompt)
	err = c.selectModel(p)
	if err == nil {
		err = run.prompt(p, c.Runner.Prompt)
	}
	err = p.redactor.error(p.close(err))
	if stderr := lastOf(p.stderr.text(p.redactor), maxToolText); stderr != "" {
		run.add(Entry{Type: "tool", Name: "stderr", Text: &stderr})
	}
	if err == nil {
		return Result{ExitCode: new(0), Findings: run.findings, Log: run.entries}
	}
	if last := run.entries[len(run.entries)-1]; *last.Text != err.Error() {
		run.addText("assistant", err.Error())
	}
	return Result{Failure: err, ExitCode: new(1), Findings: cmp.Or(run.findings, err.Error()), Log: run.entries}
}

// selectModel sets the model and the level again: for a flag that it cannot follow, pi only warns.
func (c Call) selectModel(p *rpc) error {
	failed := func(what, choice string, err error) error {
		return fmt.Errorf("Failed to select %s %s: %w", what, choice, err) //nolint:staticcheck // these are findings, with a fixed start
	}
	if provider, id, _ := strings.Cut(c.Runner.Model, "/"); provider != "" && id != "" {
		if _, err := p.call("set_model", map[string]any{"provider": provider, "modelId": id}); err != nil {
			return failed("model", c.Runner.Model, err)
		}
	}
	if level := c.Runner.Thinking; level != "" {
		if _, err := p.call("set_thinking_level", map[string]any{"level": level}); err != nil {
			return failed("thinking level", level, err)
		}
	}
	return nil
}

func (run *piRun) prompt(p *rpc, prompt string) error {
	p.send(map[string]any{"type": "prompt", "id": "prompt", "message": prompt})
	err := p.until(p.ctx, run.handleEvent)
	if err != nil && p.ctx.Err() != nil { // an abort leaves the thread in order
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		p.send(map[string]any{"type": "abort"})
		_ = p.until(ctx, run.handleEvent) // it is ended either way
	}
	return cmp.Or(err, run.failure)
}

// handleEvent records an event, and says whether the run is over. An agent_end is not the end: a retry or a compaction may follow it.
func (run *piRun) handleEvent(r record) (over bool) {
	switch {
	case r.Type == "response" && r.ID == "prompt":
		if !r.Success {
			run.failure = rpcError(r)
			return true
		}
		var data struct{ Disposition string }
		return json.Unmarshal(r.Data, &data) == nil && data.Disposition == "handled"
	case r.Type == "message_end" && r.Message.Role == "assistant":
		run.takeMessage(r.Message)
	case r.Type == "tool_execution_end":
		run.addTool(r.ToolCallID, r.ToolName, r.Result.Content)
	case r.Type == "agent_settled" && r.Aborted && run.failure == nil:
		run.failure = errors.New("pi's run was aborted")
	}
	return r.Type == "agent_settled"
}

func (run *piRun) takeMessage(m message) {
	if entry := run.assistant(m.Content); *entry.Text != "" {
		run.findings = *entry.Text
		run.add(entry)
	}
	run.failure = nil
	if m.ErrorMessage != "" || m.StopReason == "error" || m.StopReason == "aborted" {
		run.failure = errors.New(cmp.Or(m.ErrorMessage, "the model's answer has ended with: "+m.StopReason))
		run.addText("assistant", run.failure.Error())
	}
}

func (c Call) compactPi(ctx context.Context) error {
	p, err := c.startPi(ctx, c.piArgs("", "")...)
	if err != nil {
		return err
	}
	_, err = p.call("compact", map[string]any{})
	return p.close(err)
}
