package wire

import (
	"errors"
	"fmt"
)

// Codes of Error.
const (
	CodeInvalid      = "invalid_body"
	CodeInvalidCwd   = "invalid_cwd"
	CodeInvalidShell = "invalid_shell"
	CodeCapacity     = "capacity"
	CodeCannotStart  = "cannot_start"
	CodeNameTaken    = "name_taken"
	CodeTooLarge     = "too_large"
	CodeExited       = "exited"
	CodeNoCommand    = "no_command"
	CodeBusy         = "busy"
	CodeUnresponsive = "unresponsive"
	CodeUnsupported  = "unsupported"
	CodeNotInMemory  = "not_in_memory"
	CodeInternal     = "internal"
)

// Error is a refusal with a code for programs and a message for people.
type Error struct {
	Code    string `json:"error"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf is the code of the Error in err's chain, or "".
func CodeOf(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
