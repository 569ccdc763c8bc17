package agent_test

import (
	"net/http"

	"localterm/cmd/e2e"
)

// modelRepeats ends the turn with the newest message, after a prefix.
func modelRepeats(prefix string) e2e.ModelStep {
	return func(w http.ResponseWriter, r *http.Request, asked e2e.ModelRequest) {
		e2e.ModelSays(prefix+asked.Last())(w, r, asked)
	}
}
