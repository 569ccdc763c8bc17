package registry

import (
	"maps"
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
	DailyLimit  *int     `json:"dailyLimit,omitempty"` // 0 is none; unset, it depends on the server
}

// AgentConfig is how an agent that localterm does not know is started.
type AgentConfig struct {
	Command    []string `json:"command"`
	ResumeArgs []string `json:"resumeArgs"` // added when it is revived
}

// configLock guards config.json, ports.json and the token.
const configLock = "config.lock"

func configStore[T atomicfile.Record](h Home) Store[T] {
	return Store[T]{Path: h.Path("config.json"), Version: configVersion, Lock: configLock}
}

func defaultConfig() Config {
	config := Config{GraceSeconds: new(30), MaxSessions: 1000}
	config.Agent.MaxEpicWorkers = 6
	return config
}

// Config reads the settings. With an error come the defaults.
func (h Home) Config() (Config, error) {
	config := defaultConfig()
	if _, err := configStore[Config](h).ReadInto(&config); err != nil {
		return defaultConfig(), err
	}
	stored, err := configStore[rawConfig](h).Read()
	if err != nil {
		return defaultConfig(), err
	}
	config.Unknown = unknownKeys(map[string]any(stored), reflect.TypeFor[Config](), "")
	config.RequireToken = config.RequireToken || slices.ContainsFunc(config.Unknown, UnknownKey.RequiresToken)
	return config, nil
}

// rawConfig keeps the keys that this version does not know.
type rawConfig map[string]any

// FormatVersion refuses nothing, as the file is also read as a Config.
func (rawConfig) FormatVersion() int { return 0 }

// SetFormatVersion keeps a version that the file has.
func (c rawConfig) SetFormatVersion(version int) {
	if _, present := c["version"]; !present {
		c["version"] = version
	}
}

// SetConfig stores settings by their keys in the file, and leaves the others as they are.
func (h Home) SetConfig(changes map[string]any) error {
	if err := h.Create(); err != nil {
		return err
	}
	return configStore[rawConfig](h).Update(func(stored *rawConfig) error {
		if _, err := h.Config(); err != nil {
			return err
		}
		if *stored == nil {
			*stored = rawConfig{}
		}
		maps.Copy(*stored, changes)
		return nil
	})
}
