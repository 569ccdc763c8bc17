package route

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

// Error is how every route fails.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"error"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(status int, code, format string, args ...any) error {
	return &Error{status, code, fmt.Sprintf(format, args...)}
}

// Invalid is the Error for a bad body.
func Invalid(format string, args ...any) error {
	return Errorf(http.StatusBadRequest, wire.CodeInvalid, format, args...)
}

// NotFound is the Error for an unknown id.
func NotFound(format string, args ...any) error {
	return Errorf(http.StatusNotFound, "not_found", format, args...)
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		status, code := classify(err)
		failure = &Error{status, code, err.Error()}
	}
	if failure.Status >= http.StatusInternalServerError {
		slog.Error("a request failed", "route", r.Pattern, "err", err) // the pattern, since a path may hold a token
	}
	WriteJSON(w, failure.Status, failure)
}

func classify(err error) (status int, code string) {
	code = wire.CodeOf(err)
	switch {
	case errors.Is(err, registry.ErrNoSession), errors.Is(err, inbox.ErrNoMessage), code == wire.CodeExited:
		return http.StatusNotFound, "not_found"
	case errors.Is(err, registry.ErrAmbiguous):
		return http.StatusConflict, "ambiguous"
	case errors.Is(err, inbox.ErrRefused):
		return http.StatusBadRequest, wire.CodeInvalid
	case code == "" || code == wire.CodeInternal:
		return http.StatusInternalServerError, wire.CodeInternal
	case code == wire.CodeCapacity || code == wire.CodeNameTaken || code == wire.CodeBusy || code == wire.CodeQuestionGone || code == wire.CodeUnsupported:
		return http.StatusConflict, code
	case code == wire.CodeTooLarge:
		return http.StatusRequestEntityTooLarge, code
	case code == wire.CodeUnresponsive:
		return http.StatusServiceUnavailable, code
	}
	return http.StatusBadRequest, code
}
