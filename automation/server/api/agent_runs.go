package api

import (
	"net/http"

	"localterm/automation/agent/pi"
	"localterm/automation/job"
	"localterm/automation/job/runner"
	"localterm/automation/job/runner/harness"
	"localterm/automation/server/route"
)

type transcriptReply struct {
	Entries []harness.Entry `json:"entries"`
}

type resumeReply struct {
	URL string `json:"url" doc:"Relative to the supervisor."`
}

type modelsReply struct {
	Models []harness.Model `json:"models"`
}

type skillsReply struct {
	Skills []pi.Skill `json:"skills"`
}

// RegisterAgentRuns adds the routes for agent runs: their threads, their triage, and what pi has to offer.
func RegisterAgentRuns(t *route.Table, engine *job.Engine, agent runner.Agent) {
	addThreads(t, engine, agent)
	addTriage(t, engine)
	models := &runner.Models{Agent: agent}
	route.Add(t, "GET /api/agent-models", route.Doc{Summary: "List the models that pi can use"},
		func(r *http.Request, _ route.None) (modelsReply, error) {
			return modelsReply{models.List(r.Context())}, nil
		})
	route.Add(t, "GET /api/agent-skills", route.Doc{Summary: "List pi's skills", Query: map[string]string{"cwd": "A project, whose skills are added."}},
		func(r *http.Request, _ route.None) (skillsReply, error) {
			return skillsReply{pi.Skills(r.URL.Query().Get("cwd"))}, nil
		})
}

func addThreads(t *route.Table, engine *job.Engine, agent runner.Agent) {
	// onThread refuses with notThread what has no thread, and reports work's failure as status and code.
	onThread := func(r *http.Request, notThread string, status int, code string, work func(job.View) error) error {
		a, err := engine.Get(r.PathValue("id"))
		if err != nil {
			return err
		}
		if a.Runner.SessionMode != "thread" {
			return route.Errorf(http.StatusConflict, notThread, "the automation has no thread: that takes an agent runner whose sessionMode is thread")
		}
		if err := work(a); err != nil {
			return route.Errorf(status, code, "%v", err)
		}
		return nil
	}
	addEngineRoute(t, "GET /api/automations/{id}/session", route.Doc{Summary: "Read an agent's thread", Query: map[string]string{"runId": "Stop at the end of this run."}},
		func(r *http.Request, _ route.None) (reply transcriptReply, _ error) {
			a, err := engine.Get(r.PathValue("id"))
			if err == nil {
				reply.Entries, err = agent.Transcript(a, r.URL.Query().Get("runId"))
			}
			return reply, err
		})
	addEngineRoute(t, "GET /api/automations/{id}/agent-session-url", route.Doc{Summary: "Make the link that resumes an agent's thread in a terminal"},
		func(r *http.Request, _ route.None) (reply resumeReply, err error) {
			err = onThread(r, "not_thread", http.StatusConflict, "busy", func(a job.View) (err error) {
				reply.URL, err = agent.ResumeURL(a)
				return err
			})
			return reply, err
		})
	addEngineRoute(t, "POST /api/automations/{id}/compact", route.Doc{Summary: "Have the harness shorten an agent's thread"},
		func(r *http.Request, _ route.None) (route.OK, error) {
			return route.Done(onThread(r, "not_compactable", http.StatusBadRequest, "compact_failed", func(a job.View) error { return agent.Compact(r.Context(), a) }))
		})
	addEngineRoute(t, "POST /api/automations/{id}/clear-thread", route.Doc{Summary: "Make an agent forget its thread"},
		func(r *http.Request, _ route.None) (route.OK, error) {
			return route.Done(onThread(r, "not_thread", http.StatusBadRequest, "clear_thread_failed", agent.ClearThread))
		})
}

func addTriage(t *route.Table, engine *job.Engine) {
	addEngineRoute(t, "POST /api/automations/{id}/runs/{runId}/read", route.Doc{Summary: "Mark a run's findings as read"},
		func(r *http.Request, _ route.None) (route.OK, error) {
			return route.Done(engine.MarkRead(r.PathValue("id"), r.PathValue("runId")))
		})
	addEngineRoute(t, "POST /api/triage/mark-all-read", route.Doc{Summary: "Mark all findings as read"},
		func(*http.Request, route.None) (route.OK, error) { return route.Done(engine.MarkAllRead()) })
	addEngineRoute(t, "POST /api/triage/clear-history", route.Doc{Summary: "Forget the runs of every automation, except those under way or unread"},
		func(*http.Request, route.None) (route.OK, error) { return route.Done(engine.ClearHistory("")) })
}
