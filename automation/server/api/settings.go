package api

import (
	"net/http"

	"localterm/automation/server/route"
	"localterm/host/client"
	"localterm/host/launch"
	"localterm/registry/schema"
)

type health struct {
	OK       bool `json:"ok"`
	Sessions int  `json:"sessions"`
}

type settings struct {
	CDPPort      *int     `json:"cdpPort"`
	GraceSeconds *int     `json:"graceSeconds"`
	DefaultShell string   `json:"defaultShell"`
	Shells       []string `json:"shells"`
}

type settingsBody struct {
	GraceSeconds schema.Optional[int] `json:"graceSeconds" is:"nullable,min=0,max=3600" doc:"Null is for ever."`
	CDPPort      schema.Optional[int] `json:"cdpPort" is:"nullable,min=1,max=65535" doc:"Only stored."`
}

func (a api) addSettings(t *route.Table) {
	route.Add(t, "GET /api/health", route.Doc{Summary: "Count the running sessions"}, func(*http.Request, route.None) (health, error) {
		count, err := a.home.CountRunning()
		return health{true, count}, err
	})
	route.Add(t, "GET /api/config", route.Doc{Summary: "Read the settings"}, a.settings)
	route.Add(t, "PUT /api/config", route.Doc{Summary: "Change the settings"}, a.changeSettings)
}

func (a api) settings(*http.Request, route.None) (settings, error) {
	config, err := a.home.Config()
	shells := launch.Shells()
	return settings{config.CDPPort, config.GraceSeconds, shells[0], shells}, err
}

func (a api) changeSettings(r *http.Request, body settingsBody) (settings, error) {
	changes := map[string]any{}
	for key, field := range map[string]schema.Optional[int]{"graceSeconds": body.GraceSeconds, "cdpPort": body.CDPPort} {
		if field.Set {
			changes[key] = field.Value
		}
	}
	if err := a.home.SetConfig(changes); err != nil {
		return settings{}, err
	}
	if body.GraceSeconds.Set {
		client.RereadGrace(r.Context(), a.home)
	}
	return a.settings(r, route.None{})
}
