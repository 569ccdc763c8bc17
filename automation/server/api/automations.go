package api

import (
	"net/http"

	"localterm/automation/job"
	"localterm/automation/server/route"
	"localterm/host/wire"
)

// WebhookPath is where webhooks are, on any listener.
const WebhookPath = "/api/webhooks/"

// AutomationReply holds one automation.
type AutomationReply struct {
	Automation job.View `json:"automation"`
}

// AutomationsReply holds all of them.
type AutomationsReply struct {
	Automations []job.View `json:"automations"`
	Warnings    []string   `json:"warnings,omitempty" doc:"What is wrong with their file."`
}

// RunReply names a run that has begun.
type RunReply struct {
	RunID string `json:"runId"`
}

type resetBody struct {
	ClearHistory bool `json:"clearHistory"`
}

type accepted struct {
	Accepted bool `json:"accepted"`
}

func asAutomation(view job.View, err error) (AutomationReply, error) {
	return AutomationReply{view}, err
}

// RegisterAutomations adds the owner's routes for automations to t.
func RegisterAutomations(t *route.Table, engine *job.Engine) {
	id := func(r *http.Request) string { return r.PathValue("id") }
	addEngineRoute(t, "GET /api/automations", route.Doc{Summary: "List the automations, oldest first", Query: map[string]string{"logs": "false leaves the runs' logs out."}},
		func(r *http.Request, _ route.None) (reply AutomationsReply, _ error) {
			reply.Automations, reply.Warnings = engine.List(r.URL.Query().Get("logs") != "false")
			return reply, nil
		})
	addEngineRoute(t, "POST /api/automations", route.Doc{Summary: "Make an automation", Status: http.StatusCreated},
		func(_ *http.Request, draft job.Draft) (AutomationReply, error) {
			return asAutomation(engine.Create(draft))
		})
	addEngineRoute(t, "GET /api/automations/{id}", route.Doc{Summary: "Show an automation"},
		func(r *http.Request, _ route.None) (AutomationReply, error) { return asAutomation(engine.Get(id(r))) })
	addEngineRoute(t, "PATCH /api/automations/{id}", route.Doc{Summary: "Change an automation"},
		func(r *http.Request, patch job.Patch) (AutomationReply, error) {
			return asAutomation(engine.Patch(id(r), patch))
		})
	addEngineRoute(t, "DELETE /api/automations/{id}", route.Doc{Summary: "Delete an automation; a run under way goes on"},
		func(r *http.Request, _ route.None) (route.OK, error) { return route.Done(engine.Delete(id(r))) })
	addEngineRoute(t, "POST /api/automations/{id}/run", route.Doc{Summary: "Run an automation now, outside its limit"},
		func(r *http.Request, _ route.None) (RunReply, error) {
			runID, err := engine.RunNow(id(r))
			return RunReply{runID}, err
		})
	addEngineRoute(t, "POST /api/automations/{id}/reset", route.Doc{Summary: "Start an automation's count again, and enable it", EmptyBody: true},
		func(r *http.Request, body resetBody) (AutomationReply, error) {
			return asAutomation(engine.Reset(id(r), body.ClearHistory))
		})
	addEngineRoute(t, "POST /api/automations/{id}/clear-history", route.Doc{Summary: "Forget an automation's runs, except those under way or unread"},
		func(r *http.Request, _ route.None) (route.OK, error) {
			return route.Done(engine.ClearHistory(id(r)))
		})
	RegisterWebhooks(t, engine)
}

// RegisterWebhooks adds the one route that needs only its own token.
func RegisterWebhooks(t *route.Table, engine *job.Engine) {
	addEngineRoute(t, "POST "+WebhookPath+"{token}", route.Doc{Summary: "Fire a webhook; the body is ignored", Status: http.StatusAccepted},
		func(r *http.Request, _ route.None) (accepted, error) {
			return accepted{true}, engine.Webhook(r.PathValue("token"))
		})
}

// addEngineRoute adds a route that calls the job engine, and gives the engine's refusals their statuses.
func addEngineRoute[In, Out any](t *route.Table, pattern string, doc route.Doc, serve func(*http.Request, In) (Out, error)) {
	route.Add(t, pattern, doc, func(r *http.Request, body In) (Out, error) {
		out, err := serve(r, body)
		return out, engineError(err)
	})
}

// engineError leaves the other codes to package route, where a refusal is a 400 by default.
func engineError(err error) error {
	code := wire.CodeOf(err)
	switch code {
	case job.CodeNotFound:
		return route.NotFound("%v", err)
	case job.CodeNotActive, job.CodeEditConflict:
		return route.Errorf(http.StatusConflict, code, "%v", err)
	case job.CodeUnreadable:
		return route.Errorf(http.StatusInternalServerError, code, "%v", err)
	}
	return err
}
