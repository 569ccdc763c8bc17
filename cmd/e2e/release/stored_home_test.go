package release_test

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"localterm/cmd/e2e"
)

// storedHomes has a state folder from each release. -update writes the one named currentHome.
const (
	storedHomes = "testdata/homes"
	currentHome = "0.2"
)

// storedKinds has a line for each kind of file: the commands that make it, and those that must then find a text.
// They run in this order, in a git repository, while the supervisor runs.
var storedKinds = []struct{ file, make, read, want string }{
	{"config.json", `echo '{"version":1,"agents":{"fake":{"command":["sh","-c","echo $LOCALTERM_MCP_TOKEN >~/b; mv ~/b ~/bearer-${PWD##*/}; exec cat"]}}}' >$LOCALTERM_HOME/config.json; api config -X PUT -d '{"graceSeconds":77}'`, `api config`, `"graceSeconds":77`},
	{"token", `localterm token`, `localterm token`, "00000000"},
	{"hooks/*/*", `mkdir -p $LOCALTERM_HOME/hooks/shell-env.d; cd $_; printf '#!/bin/sh\necho HOOKED=yes\n' >mine; chmod +x mine`, `localterm exec 'echo hooked=$HOOKED'`, "hooked=yes"},
	{"sessions/*/meta.json", `localterm run --name old -- /bin/sh -c 'printf "\033]2;a title\007\033[1mfirst\033[m 世界\n"; read -r line; exit 3'; localterm wait old --text first`, `localterm status old --json`, `"exit_code":3`},
	{"sessions/*/inbox.json", `localterm reply old $(localterm message old 'why?') because`, `localterm inbox old --all`, "reply: because"},
	{"sessions/*/scrollback.*.idx", `localterm session resize old --cols 90 --rows 20; finish old`, `localterm export old`, `"r","90x20"`},
	{"sessions/*/scrollback.*.log", `localterm revive old; localterm turn old second`, `localterm tail old`, "first 世界"},
	{"sessions/*/scrollback.log", `finish old`, `localterm revive old; localterm turn old third; localterm tail old`, "second"},
	{"sessions/*/history.jsonl", ``, `localterm history old 1 --json`, `"command":"second"`},
	{"sessions/*/events.jsonl", ``, `finish old; cat $LOCALTERM_HOME/sessions/*/events.jsonl`, "a title"},
	{"helpers/sessions/*/meta.json", `localterm run --name shared --tunnel -- /bin/cat`, `localterm revive shared; localterm share shared --tunnel --json`, `"public_url":"https://`},
	{"remotes.json", `localterm remote add box -- env`, `localterm remote ls`, "box"},
	{"secrets.age", `localterm secret set key -e KEY -v 'a made-up value'`, `localterm secret get key`, "a made-up value"},
	{"processes.json", `localterm process set printenv -s key`, `localterm exec 'printenv KEY'`, "a made-up value"},
	{"themes.json", `echo '{"name":"Mine","colors":{"red":"#ff0000"}}' >mine.json; localterm theme set $(localterm theme import mine.json | grep -o "custom-[a-z0-9-]*")`, `localterm theme get`, "Mine"},
	{"fonts.json", `localterm font set fira-code`, `localterm font get`, "fira-code"},
	{"automations.json", `localterm automation add nightly --schedule 'daily at 2:00' --timezone UTC --disabled --secret key --command 'make test'`, `localterm automation show nightly`, "make test"},
	{"runs/*/*", `localterm automation add review --webhook --thread --prompt Look. --harness 'echo {\"type\":\"compaction\",\"summary\":\"so far\"} >>$LOCALTERM_AGENT_SESSION_FILE; echo a finding'; localterm automation run review --wait`, `localterm automation logs review; localterm triage`, "a finding"},
	{"agent-sessions/*", ``, `api automations/$(localterm automation show review | sed -n 's/^id: *//p')/session`, "so far"},
	{"workspaces.json", `localterm workspace add a --dir . && localterm workspace add b --worktree`, `localterm workspace ls --json`, `"branch":"localterm/b"`},
	{"snippets.json", `localterm snippet add hello 'Hello, {{name}}.'`, `localterm snippet ls`, "Hello, {{name}}."},
	{"notes/*.json", `agents; bus post_note '{"text":"a note"}'`, `agents; bus read_notes '{}'`, "a note"},
	{"snippet-usage.json", `bus send_snippet '{"workspace":"b","key":"hello"}'`, `bus send_snippet '{"workspace":"b","key":"hello"}'`, `\"count\":2`},
	{"requests.json", `bus ask_session '{"workspace":"b","text":"why?","mode":"async"}'`, `bus poll_request "{\"request_id\":\"$(grep -om1 'req-[0-9a-f]*' $LOCALTERM_HOME/requests.json)\"}"`, `\"target\":\"b\"`},
	{"tracker/repos.json", `localterm task add 'The whole'; localterm task add 'A part' --parent 1`, `localterm task show local/a#2`, "A part"},
	{"tracker/epics.json", `localterm epic add ship --anchor 1`, `localterm epic status ship`, "A part"},
	{"agents/*", `localterm spawn a --agent claude`, `localterm spawn a --agent claude --json`, `"agent":"claude"`},
	{"agent-patterns.json", `echo '{"mine":{"programs":["tee"],"screen":{"blocked":["Allow.*"]}}}' >$LOCALTERM_HOME/agent-patterns.json`, `localterm run --name mine -- tee; localterm send mine $'\e]2;mine\aAllow?\n'; until localterm status mine --json | grep blocked; do sleep 0.05; done`, "Allow?"},
}

// storedHelpers is what those commands can use. The bus is called as the agent in workspace a.
const storedHelpers = `cd ~/a
api() { curl -fsS "http://127.0.0.1:$(cat $LOCALTERM_HOME/server.port)/api/$1" "${@:2}"; }
bus() { api ../mcp -H "Authorization: Bearer $(cat ~/bearer-a)" -H 'Content-Type: application/json' -d "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\",\"arguments\":$2}}"; }
agents() { for key in a b; do localterm spawn $key --agent fake; until [ -e ~/bearer-$key ]; do sleep 0.05; done; done; }
finish() { if localterm status $1 --json | grep '"status":"running"' >/dev/null; then localterm send $1 '' --enter; fi; localterm wait-idle $1 --quiet-ms 600000; }
`

func storedUser(t *testing.T) *e2e.User {
	u := e2e.ExampleUser(t).With(e2e.FileStore)
	u.Write("a/README", "A project.\n")
	for _, args := range []string{"init -q", "add .", "commit -qm First"} {
		u.GitAt(filepath.Join(u.Home, "a"), strings.Fields(args)...)
	}
	return u
}

func storedStep(u *e2e.User, script string) e2e.Result {
	u.Helper()
	r := u.Finish(u.Command("bash", "-ec", storedHelpers+script))
	if r.Code != 0 || strings.Contains(r.Stderr, "warning") {
		u.Fatalf("%s\n%v", script, r)
	}
	return r
}

// storedPaths pairs the paths of this run with those that a stored home has in their place.
func storedPaths(u *e2e.User) [2][2]string {
	return [2][2]string{{u.Home, "/home/user"}, {e2e.Binary, "/usr/bin/localterm"}}
}

func writeStoredHome(u *e2e.User) {
	for _, kind := range storedKinds {
		storedStep(u, kind.make)
	}
	u.OK("stop")
	for _, owner := range []*e2e.User{u, u.With("LOCALTERM_HOME=" + filepath.Join(u.State, "helpers"))} {
		for _, s := range e2e.Ask[[]e2e.Session](owner, "list") {
			owner.OK("kill", s.ID)
		}
	}
	dir, tokens := filepath.Join(storedHomes, currentHome), 0
	u.Must(os.RemoveAll(dir))
	files := u.Files(u.State)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := files[name]
		if path.Base(name) == ".git" { // no repository can hold that name
			continue
		}
		for _, pair := range storedPaths(u) {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		text = regexp.MustCompile(`\b[0-9a-f]{32,64}\b`).ReplaceAllStringFunc(text, func(token string) string {
			tokens++
			return fmt.Sprintf("%0*d", len(token), tokens)
		})
		text = regexp.MustCompile(`("kind": "webhook",\s+"id": ")[^"]+`).ReplaceAllString(text, "${1}"+strings.Repeat("0", 22))
		if strings.Contains(name, "scrollback") && text != files[name] {
			u.Errorf("%s shows a path or a token, and its offsets would not survive their replacement", name)
		}
		putStored(u, filepath.Join(dir, name), text)
	}
}

func putStored(u *e2e.User, path, text string) {
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	u.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.Must(os.WriteFile(path, []byte(text), mode))
}

func hasStored(files map[string]string, pattern string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

func TestStoredHomesOpenWhole(t *testing.T) {
	if *updateFixtures { // the outer run waits for the inner, parallel one
		t.Run("update", func(t *testing.T) { t.Run(currentHome, func(t *testing.T) { writeStoredHome(storedUser(t)) }) })
	}
	homes, err := os.ReadDir(storedHomes)
	if err != nil {
		t.Fatal(err)
	}
	t.Parallel()
	for _, home := range homes {
		t.Run(home.Name(), func(t *testing.T) { openStoredHome(storedUser(t), home.Name()) })
	}
}

func openStoredHome(u *e2e.User, version string) {
	u.OK("stop")
	u.Must(os.RemoveAll(u.State))
	files := u.Files(filepath.Join(storedHomes, version))
	for name, text := range files {
		for _, pair := range storedPaths(u) {
			text = strings.ReplaceAll(text, pair[1], pair[0])
		}
		if path.Base(name) == "meta.json" { // or the session would be collected
			text = regexp.MustCompile(`"ended_at": \d+`).ReplaceAllString(text, fmt.Sprint(`"ended_at": `, time.Now().UnixMilli()))
		}
		putStored(u, filepath.Join(u.State, name), text)
	}
	storedStep(u, "localterm start; localterm list; localterm automation ls")
	for name := range files {
		if _, err := os.Stat(filepath.Join(u.State, name)); err != nil && !strings.HasPrefix(name, "helpers/") { // a tunnel that has ended is forgotten
			u.Errorf("a file is lost: %v", err)
		}
	}
	for _, kind := range storedKinds {
		if version == currentHome || hasStored(files, kind.file) {
			e2e.Contains(u, kind.read, storedStep(u, kind.read).Stdout, kind.want)
		}
	}
	if log := u.StateFile("server.log"); regexp.MustCompile(`"level":"(WARN|ERROR)"`).MatchString(log) {
		u.Errorf("the supervisor complains:\n%s", log)
	}
}

func TestStoredHomeHasEveryKindOfFile(t *testing.T) {
	u := e2e.NewUser(t)
	page, err := os.ReadFile(e2e.Project + "/docs/files.md")
	u.Must(err)
	_, section, _ := strings.Cut(string(page), "\n## The state folder\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var patterns []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?) \\|").FindAllStringSubmatch(section, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(row[1], -1) {
			pattern := regexp.MustCompile(`[A-Z]{2,}`).ReplaceAllString(name[1], "*")
			if strings.HasSuffix(pattern, "/") {
				pattern += "**"
			}
			patterns = append(patterns, "{,sessions/*/}"+pattern)
		}
	}
	e2e.Equal(t, "the page's tables were found", len(patterns) > 10, true)
	for _, kind := range storedKinds {
		patterns = append(patterns, kind.file)
	}
	files := u.Files(filepath.Join(storedHomes, currentHome))
	for _, pattern := range patterns {
		isTransient := slices.Contains([]string{".sock", ".held", ".done"}, path.Ext(pattern))
		if !isTransient && !hasStored(files, pattern) {
			t.Errorf("the stored home has no %s: add a line to storedKinds, and update it as docs/upgrades.md says", pattern)
		}
	}
}
