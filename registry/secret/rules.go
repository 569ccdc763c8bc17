package secret

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits.
const (
	MaxValueBytes      = 8192
	MaxPassphraseBytes = 4 * maxPassphrase
	maxPassphrase      = 4096
	maxSecrets         = 64
	maxProcesses       = 64
	maxRequested       = 32
	maxName            = 64
	maxProcessName     = 128
)

// Codes of Error.
const (
	CodeInvalidName   = "invalid_name"
	CodeInvalid       = "invalid_body"
	CodeInvalidSecret = "invalid_secret"
	CodeValueRequired = "value_required"
	CodeNotFound      = "not_found"
	CodeCapacity      = "capacity"
	CodeBackend       = "backend"
)

// Error is a refusal with a code for programs. Its message never holds a value.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func refuse(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf is the code of the Error in err's chain, or "".
func CodeOf(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

const (
	digits       = "0123456789"
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = digits + capitals + "abcdefghijklmnopqrstuvwxyz"
)

func isMadeOf(text, first, rest string, longest int) bool {
	return text != "" && len(text) <= longest && strings.Contains(first, text[:1]) && strings.Trim(text[1:], rest) == ""
}

// CheckName says why a secret cannot have this name.
func CheckName(name string) error {
	if !isMadeOf(name, alphanumeric, alphanumeric+"_-", maxName) {
		return refuse(CodeInvalidName, "%.80q cannot name a secret: use 1 to %d letters, digits, _ and -, and start with a letter or digit", name, maxName)
	}
	return nil
}

// CheckProcessName says why no program of this name can have a shim.
func CheckProcessName(name string) error {
	const allowed = alphanumeric + "_.+-"
	if !isMadeOf(name, allowed, allowed, maxProcessName) || name == "." || name == ".." {
		return refuse(CodeInvalidName, "%.140q cannot name a program: give its file name alone, in 1 to %d letters, digits, _, ., + and -", name, maxProcessName)
	}
	if name == "localterm" {
		return refuse(CodeInvalidName, "localterm cannot be given secrets: every session that it starts would inherit them")
	}
	return nil
}

// CheckEnvVar says why a secret cannot be given in this variable.
func CheckEnvVar(name string) error {
	if !isMadeOf(name, capitals+"_", capitals+digits+"_", maxName) {
		return refuse(CodeInvalid, "%.80q cannot name a variable: use 1 to %d of A-Z, digits and _, and do not start with a digit", name, maxName)
	}
	return nil
}

func checkValue(value string) error {
	switch {
	case value == "":
		return refuse(CodeInvalid, "the value is empty")
	case len(value) > MaxValueBytes:
		return refuse(CodeBackend, "the value is over the limit of %d bytes", MaxValueBytes)
	case !utf8.ValidString(value) || strings.Contains(value, "\x00"):
		return refuse(CodeInvalid, "the value is not text (UTF-8 with no NUL byte): encode it, with base64 for instance")
	}
	return nil
}

func checkPassphrase(passphrase string) error {
	if passphrase == "" || utf8.RuneCountInString(passphrase) > maxPassphrase {
		return refuse(CodeInvalid, "a passphrase has 1 to %d characters", maxPassphrase)
	}
	return nil
}
