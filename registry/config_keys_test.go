package registry

import (
	"fmt"
	"os"
	"testing"
)

func TestUnknownKeysAreNamedAndNearMissesFailClosed(t *testing.T) {
	home := Home(t.TempDir())
	for _, row := range []struct {
		config, want string
		wantToken    bool
	}{
		{`{"version":1,"MaxSessions":2,"notify":null,"agents":{"requirements":{"command":["x"]}}}`, "", false},
		{`{"notify":{"token":"x"},"agent":{"max_epic_workers":1}}`, "", false},
		{`{"require_token":true}`, "require_token>requireToken ", true},
		{`{"requireToken":false,"reqireTokens":true}`, "reqireTokens>requireToken ", true},
		{`{"tokenRequired":true}`, "tokenRequired>requireToken ", true},
		{`{"security":{"requireToken":true}}`, "security>requireToken ", true},
		{`{"agent":{"requireToken":true}}`, "agent.requireToken>requireToken ", true},
		{`{"allowed_origins":[],"maxSession":2}`, "allowed_origins>allowedOrigins maxSession>maxSessions ", false},
		{`{"notify":{"tokn":"x"}}`, "notify.tokn>notify.token ", false},
		{`{"agent":{"maxEpicWorkers":1}}`, "agent.maxEpicWorkers>agent.max_epic_workers ", false},
		{`{"agents":{"mine":{"resume_args":[]}}}`, "agents.mine.resume_args>agents.mine.resumeArgs ", false},
	} {
		if err := os.WriteFile(home.Path("config.json"), []byte(row.config), 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := home.Config()
		got := ""
		for _, key := range config.Unknown {
			got += fmt.Sprintf("%s>%s ", key.Key, key.Nearest)
		}
		if err != nil || got != row.want || config.RequireToken != row.wantToken {
			t.Errorf("%s gives %q, token %v (%v); want %q, token %v", row.config, got, config.RequireToken, err, row.want, row.wantToken)
		}
	}
}
