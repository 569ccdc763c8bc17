package cli

import "localterm/host/remote"

// A verbGroup is a heading of --help, with its verbs.
type verbGroup struct {
	heading string
	rows    []verbRow
}

// A verbRow lets a call find its verb without building the others.
type verbRow struct {
	name  string
	alias string
	build func() *verb
}

// verbTable has every top-level verb, in the order of --help.
func verbTable() []verbGroup {
	return []verbGroup{
		{
			"Everyday",
			[]verbRow{
				{name: "run", build: runVerb},
				{name: "turn", build: turnVerb},
				{name: "list", alias: "ls", build: listVerb},
				{name: "status", build: statusVerb},
				{name: "tail", build: tailVerb},
				{name: "attach", build: attachVerb},
				{name: "kill", build: killVerb},
			},
		},
		{
			"More on sessions",
			[]verbRow{
				{name: "send", build: sendVerb},
				{name: "wait-idle", build: waitIdleVerb},
				{name: "wait", build: waitVerb},
				{name: "exec", build: execVerb},
				{name: "history", build: historyVerb},
				{name: "grep", build: grepVerb},
				{name: "session", build: sessionVerb},
				{name: "export", build: exportVerb},
				{name: "revive", build: reviveVerb},
				{name: "rm", build: removeVerb},
			},
		},
		{
			"Browser and phone",
			[]verbRow{
				{name: "open", build: openVerb},
				{name: "urls", build: urlsVerb},
				{name: "share", build: shareVerb},
				{name: "login", build: loginVerb},
				{name: "notify", build: notifyVerb},
				{name: "theme", build: themeVerb},
				{name: "font", build: fontVerb},
			},
		},
		{
			"Messages between people and agents",
			[]verbRow{
				{name: "message", build: messageVerb},
				{name: "inbox", build: inboxVerb},
				{name: "reply", build: replyVerb},
				{name: "ask", build: askVerb},
			},
		},
		{
			"Coding agents",
			[]verbRow{
				{name: "integrate", build: integrateVerb},
				{name: "spawn", build: spawnVerb},
				{name: "tell", build: tellVerb},
				{name: "workspace", build: workspaceVerb},
				{name: "snippet", build: snippetVerb},
				{name: "skill", build: skillVerb},
				{name: "mcp", build: mcpVerb},
				{name: "hook", build: hookVerb},
			},
		},
		{
			"Tasks",
			[]verbRow{
				{name: "task", build: taskVerb},
				{name: "epic", build: epicVerb},
				{name: "repo", build: repoVerb},
			},
		},
		{
			"Automations and secrets",
			[]verbRow{
				{name: "automation", build: automationVerb},
				{name: "triage", build: triageVerb},
				{name: "secret", build: secretVerb},
				{name: "process", build: processVerb},
			},
		},
		{
			"Other machines",
			[]verbRow{
				{name: "remote", build: remoteVerb},
				{name: remote.Verb, build: stdioVerb},
			},
		},
		{
			"Supervisor and HTTP API",
			[]verbRow{
				{name: "start", build: startVerb},
				{name: "stop", build: stopVerb},
				{name: "restart", build: restartVerb},
				{name: "token", build: tokenVerb},
				{name: "server", build: serverVerb},
			},
		},
		{
			"Installation",
			[]verbRow{
				{name: "install", build: installVerb},
				{name: "uninstall", build: uninstallVerb},
				{name: "doctor", build: doctorVerb},
				{name: "completion", build: completionVerb},
				{name: "__complete", build: completeVerb},
				{name: "manual", build: manualVerb},
			},
		},
	}
}

// buildVerb is nil if no top-level verb has that name.
func buildVerb(name string) *verb {
	if name == "" {
		return nil
	}
	for _, group := range verbTable() {
		for _, row := range group.rows {
			if name == row.name || name == row.alias {
				return row.build()
			}
		}
	}
	return nil
}

func (g verbGroup) build() []*verb {
	var verbs []*verb
	for _, row := range g.rows {
		verbs = append(verbs, row.build())
	}
	return verbs
}

// allVerbs is for help, completion, the manual and suggestions. Building them all would slow any other call.
func allVerbs() []*verb {
	var verbs []*verb
	for _, group := range verbTable() {
		verbs = append(verbs, group.build()...)
	}
	return verbs
}
