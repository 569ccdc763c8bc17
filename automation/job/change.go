package job

import (
	"cmp"
	"slices"
	"strings"

	"localterm/host/wire"
	"localterm/registry/schema"
)

// Draft is the body that makes an automation.
type Draft struct {
	Name    string  `json:"name" is:"required,min=1,max=120"`
	Trigger Trigger `json:"trigger" is:"required"`
	Cwd     string  `json:"cwd" is:"required" doc:"An absolute path."`
	Runner  Runner  `json:"runner" is:"required"`
	Options
}

// Change is the fields to change in one. Each replaces the whole old value.
type Change struct {
	Name    *string  `json:"name" is:"min=1,max=120"`
	Trigger *Trigger `json:"trigger"`
	Cwd     *string  `json:"cwd"`
	Runner  *Runner  `json:"runner"`
	Options
}

// Options is the fields that have defaults.
type Options struct {
	Enabled          *bool                  `json:"enabled"`
	Limit            *Limit                 `json:"limit"`
	CloseOnFinish    *bool                  `json:"closeOnFinish"`
	RequestedSecrets *[]string              `json:"requestedSecrets" is:"max=32" each:"min=1,max=64"`
	RedactOutput     *bool                  `json:"redactOutput" doc:"Only stored: runs are always redacted."`
	Overlap          *string                `json:"overlap" is:"oneof=auto|skip|queue" doc:"What a trigger does while a run is under way. With auto, a schedule skips and all else queues."`
	Notify           *string                `json:"notify" is:"oneof=never|failure|always"`
	TimeoutMS        schema.Optional[int64] `json:"timeoutMs" is:"nullable,min=1,max=2592000000" doc:"Null is none for a shell, and 10 minutes otherwise."`
}

func (d Draft) asChange() Change { return Change{&d.Name, &d.Trigger, &d.Cwd, &d.Runner, d.Options} }

// replace sets field to with, unless that is nil.
func replace[T any](field, with *T) {
	if with != nil {
		*field = *with
	}
}

func (c Change) applyTo(s *Spec) {
	token := s.Trigger.ID
	replace(&s.Name, c.Name)
	replace(&s.Trigger, c.Trigger)
	replace(&s.Cwd, c.Cwd)
	replace(&s.Runner, c.Runner)
	replace(&s.Enabled, c.Enabled)
	replace(&s.Limit, c.Limit)
	replace(&s.CloseOnFinish, c.CloseOnFinish)
	replace(&s.RequestedSecrets, c.RequestedSecrets)
	replace(&s.RedactOutput, c.RedactOutput)
	replace(&s.Overlap, c.Overlap)
	replace(&s.Notify, c.Notify)
	if c.TimeoutMS.Set {
		s.TimeoutMS = c.TimeoutMS.Value
	}
	if s.Trigger.Kind == ByWebhook {
		s.Trigger.ID = token
	}
	s.fillDefaults()
}

func (c Change) checkFields() error {
	if c.Trigger != nil && c.Trigger.ID != "" {
		return errInvalid("trigger.id cannot be sent: a webhook's token is made for it")
	}
	var s Spec
	c.applyTo(&s)
	return cmp.Or(s.checkNotBlank(), s.checkValues())
}

// checkNotBlank refuses text that is only spaces. The tags have refused empty text where it is required.
func (s Spec) checkNotBlank() error {
	type field struct{ name, text string }
	fields := []field{
		{"name", s.Name},
		{"runner.command", s.Runner.Command},
		{"runner.prompt", s.Runner.Prompt},
		{"runner.session", s.Runner.Session},
	}
	if s.Runner.Harness != nil {
		fields = append(fields, field{"runner.harness.command", s.Runner.Harness.Command})
	}
	for _, f := range fields {
		if f.text != "" && strings.TrimSpace(f.text) == "" {
			return errInvalid("%s is blank", f.name)
		}
	}
	return nil
}

// checkReferences checks that a changed schedule will fire, and that a changed cwd and secrets exist.
func (c Change) checkReferences(secrets func() ([]string, error)) error {
	s := Spec{Cwd: "/"}
	c.applyTo(&s)
	err := cmp.Or(s.checkSchedule(), wire.CheckCwd(s.Cwd))
	if err != nil || len(s.RequestedSecrets) == 0 {
		return err
	}
	known, err := secrets()
	if err != nil {
		return err
	}
	for _, name := range s.RequestedSecrets {
		if !slices.Contains(known, name) {
			return wire.Errorf(CodeInvalidSecret, "requestedSecrets has %q, and there is no such secret (see `localterm secret list`)", name)
		}
	}
	return nil
}
