// Package job is automations: what they are, how they are stored, and the engine that fires them.
package job

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"localterm/automation/git"
	"localterm/automation/job/trigger"
	"localterm/host/wire"
	"localterm/registry/schema"
	"localterm/registry/watch"
)

// Kinds of trigger, which are also what a run says has started it.
const (
	BySchedule = "schedule"
	ByWatch    = "watch"
	ByEvent    = "event"
	ByWebhook  = "webhook"
	ByHand     = "manual"
)

// Kinds of runner.
const (
	ShellRunner   = "shell"
	AgentRunner   = "agent"
	SessionRunner = "session"
)

// Spec is the part of an automation that its owner sets. Draft has the rules for it.
type Spec struct {
	Name             string   `json:"name"`
	Trigger          Trigger  `json:"trigger"`
	Cwd              string   `json:"cwd"`
	Runner           Runner   `json:"runner"`
	Enabled          bool     `json:"enabled"`
	Limit            Limit    `json:"limit"`
	CloseOnFinish    bool     `json:"closeOnFinish"`
	RequestedSecrets []string `json:"requestedSecrets"`
	RedactOutput     bool     `json:"redactOutput"`
	Overlap          string   `json:"overlap"`
	Notify           string   `json:"notify"`
	TimeoutMS        *int64   `json:"timeoutMs"`
}

// Trigger is what makes an automation run.
type Trigger struct {
	Kind      string            `json:"kind" is:"required,oneof=schedule|watch|event|webhook"`
	Schedule  *trigger.Schedule `json:"schedule,omitempty" is:"for=schedule,required" doc:"One of nine shapes, or a cron string."`
	Timezone  string            `json:"timezone,omitempty" is:"for=schedule,min=1,max=64" doc:"An IANA name."`
	CatchUp   bool              `json:"catchUp,omitempty" is:"for=schedule" doc:"Run once for the times that sleep or downtime has passed over."`
	Recursive *bool             `json:"recursive,omitempty" is:"for=watch"`
	Filter    string            `json:"filter,omitempty" is:"for=watch,min=1,max=255"`
	Ignore    []string          `json:"ignore,omitempty" is:"for=watch,max=100" each:"min=1,max=255"`
	Events    []string          `json:"events,omitempty" is:"for=event,required,min=1,max=100"`
	Share     string            `json:"share,omitempty" is:"for=webhook,oneof=lan|tunnel" doc:"Keep that share listener open for the webhook."`
	ID        string            `json:"id,omitempty" is:"for=webhook" doc:"The webhook's token. It is made for you."`
}

// Runner is what an automation runs.
type Runner struct {
	Kind        string   `json:"kind" is:"required,oneof=shell|agent|session"`
	Command     string   `json:"command,omitempty" is:"for=shell,required,min=1,max=4096"`
	Prompt      string   `json:"prompt,omitempty" is:"for=agent,required,min=1,max=4096"`
	SessionMode string   `json:"sessionMode,omitempty" is:"for=agent,required,oneof=fresh|thread"`
	Model       string   `json:"model,omitempty" is:"for=agent,min=1,max=128"`
	Thinking    string   `json:"thinking,omitempty" is:"for=agent,oneof=off|minimal|low|medium|high|xhigh|max"`
	Harness     *Harness `json:"harness,omitempty" is:"for=agent"`
	Session     string   `json:"session,omitempty" is:"for=session,required,min=1,max=4096" doc:"An id or a name, looked up at each run."`
	Text        string   `json:"text,omitempty" is:"for=session,required,min=1,max=65536"`
	Deliver     string   `json:"deliver,omitempty" is:"for=session,oneof=turn|inbox" doc:"The default is turn."`
}

// Harness is the program behind an agent runner.
type Harness struct {
	Kind           string `json:"kind" is:"required,oneof=pi|custom"`
	Extensions     *bool  `json:"extensions,omitempty" is:"for=pi"`
	Skills         *bool  `json:"skills,omitempty" is:"for=pi"`
	ContextFiles   *bool  `json:"contextFiles,omitempty" is:"for=pi"`
	Command        string `json:"command,omitempty" is:"for=custom,required,min=1,max=4096"`
	CompactCommand string `json:"compactCommand,omitempty" is:"for=custom,min=1,max=4096"`
}

// Limit says after how many runs an automation is finished.
type Limit struct {
	Kind string `json:"kind" is:"required,oneof=forever|count"`
	Max  int    `json:"max,omitempty" is:"for=count,required,min=1,max=100000"`
}

// Events that sessions give.
const (
	eventNotification = "notification"
	eventCwd          = "cwd"
	eventForeground   = "foreground"
	eventExit         = "exit"
)

// Events is the names that an event trigger can have.
func Events() []string {
	return append([]string{eventNotification, eventCwd, eventForeground, eventExit}, git.Events()...)
}

// fillDefaults gives a value to all that may be left out, but for Enabled.
func (s *Spec) fillDefaults() {
	orTrue := func(flag **bool) {
		if *flag == nil {
			*flag = new(true)
		}
	}
	s.Limit.Kind = cmp.Or(s.Limit.Kind, "forever")
	s.Overlap = cmp.Or(s.Overlap, overlapAuto)
	s.Notify = cmp.Or(s.Notify, "never")
	s.RequestedSecrets = schema.OrEmpty(s.RequestedSecrets)
	switch t := &s.Trigger; {
	case t.Kind == ByWatch:
		orTrue(&t.Recursive)
	case t.Kind == ByWebhook && t.ID == "":
		t.ID = base64.RawURLEncoding.EncodeToString(randomBytes(16))
	}
	switch r := &s.Runner; {
	case r.Kind == SessionRunner && r.Deliver == "":
		r.Deliver = "turn"
	case r.Kind == AgentRunner && r.Harness == nil:
		r.Harness = &Harness{Kind: "pi"}
	}
	if h := s.Runner.Harness; h != nil && h.Kind == "pi" {
		orTrue(&h.Extensions)
		orTrue(&h.Skills)
		orTrue(&h.ContextFiles)
	}
}

func randomBytes(n int) []byte {
	bytes := make([]byte, n)
	_, _ = rand.Read(bytes) // documented never to fail
	return bytes
}

// checkValues checks what the fields' `is` tags cannot express.
func (s Spec) checkValues() error {
	for _, event := range s.Trigger.Events {
		if !slices.Contains(Events(), event) {
			return errInvalid("trigger.events has %.100q, which is none of %s", event, strings.Join(Events(), ", "))
		}
	}
	for _, glob := range append([]string{s.Trigger.Filter}, s.Trigger.Ignore...) {
		if !watch.ValidGlob(glob) {
			return errInvalid("trigger.filter or trigger.ignore has %q, which is no glob", glob)
		}
	}
	if r := s.Runner; strings.Contains(r.Command+r.Prompt+r.Model, "\x00") {
		return errInvalid("runner has a NUL character, which no program can be given")
	}
	return nil
}

func (s Spec) checkSchedule() error {
	if s.Trigger.Kind != BySchedule {
		return nil
	}
	table, err := s.Trigger.Schedule.Compile(s.Trigger.Timezone)
	if err == nil && table.Next(time.Now()).IsZero() {
		err = errors.New("the schedule would never fire: no date in the next four years matches it")
	}
	if err != nil {
		return wire.Errorf(CodeInvalidSchedule, "%v", err)
	}
	return nil
}
