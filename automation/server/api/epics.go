package api

import (
	"net/http"

	"localterm/automation/server/route"
	"localterm/automation/task/assign"
)

// RegisterEpics adds the route that the control room's epic view reads.
func RegisterEpics(t *route.Table, tasks assign.Manager) {
	route.Add(t, "GET /api/epics", route.Doc{Summary: "Derive the status of all epics, in the shape of the tool epic_status"},
		func(r *http.Request, _ route.None) (assign.EpicReport, error) {
			return tasks.EpicStatus(r.Context(), "")
		})
}
