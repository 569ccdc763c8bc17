package registry

import (
	"cmp"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"localterm/registry/atomicfile"
)

const configVersion = 1

// Config is the owner's settings, config.json.
type Config struct {
	atomicfile.Versioned
	// GraceSeconds is how long an unpinned session may sit unwatched at its prompt. Null is for ever.
	GraceSeconds *int `json:"graceSeconds"`
	// CDPPort is only kept, for clients that set it.
	CDPPort     *int `json:"cdpPort"`
	MaxSessions int  `json:"maxSessions"`
	// RequireToken makes even the owner's local programs show the token.
	RequireToken bool `json:"requireToken"`
	// Agents is the owner's own coding agents, by the id that spawns them.
	Agents map[string]AgentConfig `json:"agents"`
	Agent  struct {
		// MaxEpicWorkers limits the live workers of one epic. With 0, coordinators can start none.
		MaxEpicWorkers int `json:"max_epic_workers"`
	} `json:"agent"`
	// AllowedOrigins is the web pages that may call in, with the token.
	AllowedOrigins []string `json:"allowedOrigins"`
	// OpenRunTabs opens a browser tab for each shell run of an automation.
	OpenRunTabs bool `json:"openRunTabs"`
	// Notify is nil while notifications are off.
	Notify *Notify `json:"notify"`
	// Unknown is the keys in the file that none of these has.
	Unknown []UnknownKey `json:"-"`
}

// Notify says where notifications go, and what they hold.
type Notify struct {
	Format      string   `json:"format"`
	URL         string   `json:"url"`
	Token       string   `json:"token,omitempty"`  // sent as a bearer
	Events      []string `json:"events,omitempty"` // none stands for all
	Link        string   `json:"link,omitempty"`
	Screen      bool     `json:"screen,omitempty"`
	WorkSeconds int      `json:"workSeconds,omitempty"`
}

// AgentConfig is how an agent that localterm does not know is started.
type AgentConfig struct {
	Command    []string `json:"command"`
	ResumeArgs []string `json:"resumeArgs"` // added when it is revived
}

func (h Home) configPath() string { return h.Path("config.json") }

func defaultConfig() Config {
	config := Config{GraceSeconds: new(30), MaxSessions: 1000}
	config.Agent.MaxEpicWorkers = 6
	return config
}

// Config reads the settings. With an error come the defaults.
func (h Home) Config() (Config, error) {
	config := defaultConfig()
	var stored rawConfig
	err := cmp.Or(atomicfile.ReadJSON(h.configPath(), &config, configVersion), atomicfile.ReadJSON(h.configPath(), &stored, configVersion))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return defaultConfig(), err
	}
	config.Unknown = unknownKeys(map[string]any(stored), reflect.TypeFor[Config](), "")
	config.RequireToken = config.RequireToken || slices.ContainsFunc(config.Unknown, UnknownKey.RequiresToken)
	return config, nil
}

// rawConfig keeps the keys that this version does not know.
type rawConfig map[string]any

func (rawConfig) FormatVersion() int { return 0 }

// SetConfig stores settings by their keys in the file, and leaves the others as they are.
func (h Home) SetConfig(changes map[string]any) error {
	if err := h.Create(); err != nil {
		return err
	}
	return WithLock(h.Path("config.lock"), func() error {
		if _, err := h.Config(); err != nil {
			return err
		}
		stored := rawConfig{"version": configVersion}
		if err := atomicfile.ReadJSON(h.configPath(), &stored, configVersion); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for key, value := range changes {
			stored[key] = value
		}
		return atomicfile.WriteJSON(h.configPath(), stored)
	})
}
