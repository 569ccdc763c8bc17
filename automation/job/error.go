package job

import (
	"localterm/host/wire"
)

// The engine refuses with a wire.Error. These are its codes, beside wire's CodeInvalid, CodeInvalidCwd and CodeCapacity.
const (
	CodeNotFound        = "not_found"
	CodeInvalidSchedule = "invalid_schedule"
	CodeInvalidSecret   = "invalid_secret"
	CodeTooMany         = "too_many_automations"
	CodeFinished        = "automation_finished"
	CodeNotActive       = "automation_not_active"
	CodeEditConflict    = "edit_conflict"
	CodeUnreadable      = "unreadable" // the file of automations is damaged
)

func errInvalid(format string, args ...any) error {
	return wire.Errorf(wire.CodeInvalid, format, args...)
}

func errNoSuch(id string) error {
	return wire.Errorf(CodeNotFound, "there is no automation %.100q (see `localterm automation ls`)", id)
}
