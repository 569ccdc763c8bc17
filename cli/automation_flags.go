package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"localterm/automation/job"
	"localterm/automation/job/trigger"
	"localterm/registry/schema"
)

func automationFlags() []cli.Flag {
	text := func(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }
	list := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Usage: usage + "; may be repeated"}
	}
	return []cli.Flag{
		text("name", "its `NAME`"),
		cwdFlag(),
		&cli.StringFlag{
			Name:    "schedule",
			Aliases: []string{"cron"},
			Usage:   "trigger: `WHEN`, such as 'every 15 minutes' or 'weekdays at 9:30', or a cron expression",
		},
		text("timezone", "  in this IANA `ZONE` instead of yours"),
		switchFlag("catch-up", "  run once for times missed in sleep or downtime"),
		switchFlag("watch", "trigger: a change in the directory"),
		text("filter", "  only to files that match `GLOB`, or one of several with commas between them"),
		list("ignore", "  not to those that match `GLOB`"),
		switchFlag("no-recursive", "  not in its subfolders"),
		list("event", "trigger: an `EVENT`, such as git-commit, notification or exit"),
		switchFlag("webhook", "trigger: a POST to a secret URL"),
		text("share", "  that is also reachable over `WAY`: lan or tunnel"),
		text("command", "run `COMMAND` in a new shell"),
		switchFlag("close-on-finish", "  and end that shell afterwards"),
		text("session", "hand a text to the running `SESSION`"),
		text("text", "  this `TEXT`"),
		text("deliver", "  by `WAY`: turn (the default) or inbox"),
		text("prompt", "have an agent work on `PROMPT`"),
		switchFlag("thread", "  remembering its earlier runs"),
		text("model", "  with this `MODEL`, as provider/id"),
		text("thinking", "  at this `LEVEL`"),
		text("harness", "  by this `COMMAND` instead of pi"),
		list("secret", "give the run the secret of this `NAME`"),
		&cli.Int64Flag{Name: "limit", Usage: "finish after `N` runs; 0 is never", DefaultText: "never"},
		&cli.Int64Flag{Name: "timeout-ms", Usage: "stop a run after `N` ms; 0 is the default", DefaultText: "none for a shell, else 10 minutes"},
		text("overlap", "during a run, a trigger is skipped or waits: `RULE` is skip, queue, or auto (the default: only a schedule skips)"),
		text("notify", "send a notification `WHEN`: never (the default), failure or always"),
		switchFlag("disabled", "do not let its trigger fire yet"),
	}
}

// automationBody is the fields that the flags set, over the automation as it old.
func automationBody(c *invocation, old job.Spec) (map[string]any, error) {
	cwd, err := filepath.Abs(c.String("cwd"))
	if err != nil {
		return nil, err
	}
	limit := job.Limit{Kind: "forever"}
	if c.Int64("limit") != 0 {
		limit = job.Limit{Kind: "count", Max: int(c.Int64("limit"))}
	}
	body := map[string]any{}
	setIfGiven := func(flag, field string, value any) {
		if c.IsSet(flag) {
			body[field] = value
		}
	}
	setIfGiven("name", "name", c.String("name"))
	setIfGiven("close-on-finish", "closeOnFinish", c.Bool("close-on-finish"))
	setIfGiven("secret", "requestedSecrets", commaList(c, "secret"))
	setIfGiven("limit", "limit", limit)
	setIfGiven("timeout-ms", "timeoutMs", schema.OrNull(c.Int64("timeout-ms")))
	setIfGiven("overlap", "overlap", c.String("overlap"))
	setIfGiven("notify", "notify", c.String("notify"))
	setIfGiven("disabled", "enabled", !c.Bool("disabled"))
	if c.IsSet("cwd") || old.Cwd == "" {
		body["cwd"] = cwd
	}
	if err := addTrigger(c, old.Trigger, body); err != nil {
		return nil, err
	}
	if err := addRunner(c, old.Runner, body); err != nil {
		return nil, err
	}
	return body, nil
}

// A variant is one kind of trigger or runner, with its flags. The first of them chooses it.
type variant struct {
	kind  string
	flags []string
}

// chosenKind is the kind that the flags choose or change, or "" if none of them is given.
func chosenKind(c *invocation, oldKind string, variants ...variant) (kind string, err error) {
	var chosenBy string
	for _, v := range variants {
		i := slices.IndexFunc(v.flags, c.IsSet)
		if i < 0 {
			continue
		}
		given := v.flags[i]
		mainFlag := v.flags[0]
		if given != mainFlag && v.kind != oldKind {
			return "", usagef(c, "--%s goes with --%s", given, mainFlag)
		}
		if kind != "" {
			return "", usagef(c, "give --%s or --%s, not both", chosenBy, given)
		}
		kind = v.kind
		chosenBy = given
	}
	return kind, nil
}

func addTrigger(c *invocation, t job.Trigger, body map[string]any) error {
	kind, err := chosenKind(c, t.Kind,
		variant{job.BySchedule, []string{"schedule", "timezone", "catch-up"}},
		variant{job.ByWatch, []string{"watch", "filter", "ignore", "no-recursive"}},
		variant{job.ByEvent, []string{"event"}},
		variant{job.ByWebhook, []string{"webhook", "share"}})
	if kind == "" {
		return err
	}
	t.ID = ""
	if kind != t.Kind {
		t = job.Trigger{Kind: kind}
	}
	copyStringFlags(c, map[string]*string{"timezone": &t.Timezone, "filter": &t.Filter, "share": &t.Share})
	if c.IsSet("schedule") {
		t.Schedule = new(trigger.Schedule)
		*t.Schedule, err = trigger.FromWords(c.String("schedule"))
		if err != nil {
			return usagef(c, "%v", err)
		}
	}
	if c.IsSet("schedule") && !c.IsSet("timezone") && t.Timezone == "" {
		t.Timezone, err = trigger.LocalZone()
		if err != nil {
			return usagef(c, "%v: give --timezone, such as Europe/Berlin", err)
		}
	}
	if c.IsSet("catch-up") {
		t.CatchUp = c.Bool("catch-up")
	}
	if c.IsSet("no-recursive") {
		t.Recursive = new(!c.Bool("no-recursive"))
	}
	if c.IsSet("ignore") {
		t.Ignore = slices.DeleteFunc(c.StringSlice("ignore"), func(glob string) bool { return glob == "" })
	}
	t.Events = commaList(c, "event")
	body["trigger"] = &t
	return nil
}

func addRunner(c *invocation, r job.Runner, body map[string]any) error {
	kind, err := chosenKind(c, r.Kind,
		variant{job.ShellRunner, []string{"command"}},
		variant{job.SessionRunner, []string{"session", "text", "deliver"}},
		variant{job.AgentRunner, []string{"prompt", "thread", "model", "thinking", "harness"}})
	if kind == "" {
		return err
	}
	if kind != r.Kind {
		r = job.Runner{Kind: kind}
	}
	copyStringFlags(c, map[string]*string{
		"command":  &r.Command,
		"session":  &r.Session,
		"text":     &r.Text,
		"deliver":  &r.Deliver,
		"prompt":   &r.Prompt,
		"model":    &r.Model,
		"thinking": &r.Thinking,
	})
	if kind == job.AgentRunner && (c.IsSet("thread") || r.SessionMode == "") {
		r.SessionMode = "fresh"
		if c.Bool("thread") {
			r.SessionMode = "thread"
		}
	}
	if c.IsSet("harness") {
		r.Harness = harnessFor(c.String("harness"), *cmp.Or(r.Harness, &job.Harness{}))
	}
	body["runner"] = r
	return nil
}

// harnessFor keeps the settings of the harness before it, if that is of the same kind.
func harnessFor(command string, old job.Harness) *job.Harness {
	switch {
	case command != "pi":
		return &job.Harness{Kind: "custom", Command: command, CompactCommand: old.CompactCommand}
	case old.Kind == "pi":
		return &old
	}
	return nil
}
