package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"localterm/automation/agent"
	"localterm/automation/server/route"
	"localterm/host/wire"
	"localterm/registry"
)

type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(http.StatusBadRequest, format, args...) }

func writeError(w http.ResponseWriter, err error) {
	status := statusOf(err)
	if status == http.StatusInternalServerError {
		slog.Error("a gateway request failed", "err", err)
	}
	route.WriteJSON(w, status, object{"error": err.Error()})
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	switch code := wire.CodeOf(err); {
	case errors.Is(err, agent.ErrNoWorkspace), errors.Is(err, agent.ErrNoAgent), errors.Is(err, registry.ErrNoSession), code == wire.CodeExited:
		return http.StatusNotFound
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	case code == wire.CodeInvalid:
		return http.StatusBadRequest
	case code == wire.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case code == wire.CodeBusy, code == wire.CodeUnresponsive, errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
