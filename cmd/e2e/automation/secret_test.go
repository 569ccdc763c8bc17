package automation_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// awkwardValue has what a shell, a trim or a line reader would spoil.
const awkwardValue = "  it's \"$(one)\" \\ é\n\ttwo \n"

// secretsKeepTheirBytes takes a secret through its life, in whichever store the user has.
func secretsKeepTheirBytes(u *e2e.User) {
	u.Helper()
	u.OK("secret", "set", "key", "-e", "FIRST", "-v", "first")
	u.SetSecret("key", "SECOND", awkwardValue)
	u.OK("secret", "set", "key", "-e", "THIRD")
	e2e.Equal(u, "the value", u.OK("secret", "get", "key"), awkwardValue)
	e2e.Contains(u, "the list", u.OK("secret", "list"), "key   THIRD    set\n")
	u.OK("secret", "delete", "key")
	e2e.Equal(u, "stdout", u.Fails(1, "no value", "secret", "get", "key").Stdout, "")
	u.Fails(1, "no secret named", "secret", "delete", "key")
}

func TestSecretVerbs(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	secretsKeepTheirBytes(u)
	u.SetSecret("weather-key", "WEATHER_KEY", "example-only")
	u.OK("process", "set", "pi", "-s", "weather-key")
	e2e.Equal(t, "secrets.json", u.StateFile("secrets.json"),
		"{\n  \"version\": 2,\n  \"secrets\": [\n    {\n      \"name\": \"weather-key\",\n      \"envVar\": \"WEATHER_KEY\"\n    }\n  ]\n}\n")
	e2e.Equal(t, "processes.json", u.StateFile("processes.json"),
		"{\n  \"version\": 1,\n  \"processes\": [\n    {\n      \"name\": \"pi\",\n      \"requestedSecrets\": [\n        \"weather-key\"\n      ]\n    }\n  ]\n}\n")
	e2e.Equal(t, "the processes", u.OK("process", "list"), "BINARY  SECRETS\npi      weather-key")

	u.Fails(2, "--env-var", "secret", "set", "key", "-v", "x")
	u.Fails(1, "cannot name a secret", "secret", "set", "a/b", "-e", "A", "-v", "x")
	u.Fails(1, "cannot name a variable", "secret", "set", "key", "-e", "lower", "-v", "x")
	for value, cause := range map[string]string{"\n": "empty", "a\x00b": "NUL", "\xff": "UTF-8", strings.Repeat("x", 8193): "8192"} {
		u.Stdin(value).Fails(1, cause, "secret", "set", "weather-key", "-e", "KEY", "-v", "-")
	}
	e2e.Equal(t, "the value", u.OK("secret", "get", "weather-key"), "example-only")
	u.Fails(1, "cannot name a program", "process", "set", "..", "-s", "weather-key")
	u.Fails(1, "no secret named", "process", "set", "pi", "-s", "weather-key,typo")
	u.Fails(1, "no process named", "process", "delete", "gh")
	u.With("LOCALTERM_SECRET_STORE=cloud").Fails(1, "file or keychain", "secret", "list")
}

func TestSecretRoutes(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.Serve()
	const item = `{"name":"key","envVar":"KEY","hasValue":true}`
	for _, c := range []struct {
		status                   int
		method, path, body, want string
	}{
		{200, "GET", "secrets", "", `{"supported":true,"shimsDir":"` + u.State + `/shims","store":"file","secrets":[]}`},
		{400, "PUT", "secrets/key", `{"envVar":"KEY"}`, `"value_required"`},
		{400, "PUT", "secrets/_key", `{"envVar":"KEY","value":"v"}`, `"invalid_name"`},
		{400, "PUT", "secrets/_key", `{}`, `"invalid_name"`},
		{400, "PUT", "processes/a%2Fb", `{}`, `"invalid_name"`},
		{400, "PUT", "secrets/key", `{"envVar":"1KEY","value":"v"}`, `"invalid_body"`},
		{400, "PUT", "secrets/key", `{"envVar":"KEY","value":"v","programs":[]}`, `"invalid_body"`},
		{409, "PUT", "secrets/key", `{"envVar":"KEY","value":"` + strings.Repeat("é", 5000) + `"}`, `"backend"`},
		{200, "PUT", "secrets/key", `{"envVar":"OLD","value":"v"}`, `"OLD"`},
		{200, "PUT", "secrets/key", `{"envVar":" KEY "}`, item},
		{200, "GET", "secrets/key", "", item},
		{404, "GET", "secrets/other", "", `"not_found"`},
		{400, "PUT", "processes/pi", `{"requestedSecrets":["other"]}`, `"invalid_secret"`},
		{400, "PUT", "processes/a%2Fb", `{"requestedSecrets":[]}`, `"invalid_name"`},
		{200, "PUT", "processes/pi", `{"requestedSecrets":["key"]}`, `{"process":{"name":"pi","requestedSecrets":["key"]}}`},
		{200, "DELETE", "secrets/key", "", `{"ok":true}`},
		{404, "DELETE", "secrets/key", "", `"not_found"`},
		{200, "GET", "processes", "", `{"processes":[{"name":"pi","requestedSecrets":[]}]}`},
		{200, "DELETE", "processes/pi", "", `{"ok":true}`},
		{404, "DELETE", "processes/pi", "", `"not_found"`},
		{400, "POST", "secrets/import", `{"passphrase":"wrong","data":` + quickSecretExport(u) + `}`, `"decrypt"`},
		{200, "POST", "secrets/import", `{"passphrase":"pass","data":` + quickSecretExport(u) + `}`, `{"imported":1,"created":1,"updated":0,"errors":[]}`},
		{200, "GET", "secrets", "", `"secrets":[` + item + `]`},
	} {
		e2e.Contains(t, c.method+" "+c.path, u.API(c.status, c.method, "/api/"+c.path, c.body), c.want)
	}
	u.API(404, "POST", "/api/secrets/export", `{"passphrase":"pass"}`)
}

// quickSecretExport is a JSON string with an export of one secret, whose passphrase, "pass", takes no time to try.
func quickSecretExport(u *e2e.User) string {
	recipient, err := age.NewScryptRecipient("pass")
	u.Must(err)
	recipient.SetWorkFactor(2)
	var text strings.Builder
	armored := armor.NewWriter(&text)
	plain, err := age.Encrypt(armored, recipient)
	u.Must(err)
	_, err = plain.Write([]byte(`{"version":1,"secrets":[{"name":"key","envVar":"KEY","value":"v"}]}`))
	u.Must(err)
	u.Must(plain.Close())
	u.Must(armored.Close())
	quoted, err := json.Marshal(text.String())
	u.Must(err)
	return string(quoted)
}

func TestDeletedSecretLeavesAutomations(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.Serve()
	for _, name := range []string{"first", "second", "kept"} {
		u.SetSecret(name, "KEY", "value")
	}
	u.API(201, "POST", "/api/automations", `{"name":"a","trigger":{"kind":"webhook"},"cwd":"/","runner":{"kind":"shell","command":"true"},`+
		`"requestedSecrets":["first","second","kept"]}`)
	u.OK("secret", "delete", "first")
	e2e.Contains(t, "the automations", u.API(200, "GET", "/api/automations", ""), `"requestedSecrets":["second","kept"]`)
	u.OK("stop")
	u.OK("secret", "delete", "second")
	u.OK("start")
	e2e.Contains(t, "the automations", u.API(200, "GET", "/api/automations", ""), `"requestedSecrets":["kept"]`)
}

func TestSecretExport(t *testing.T) {
	if e2e.WithRace {
		t.Skip("scrypt at full strength can take over a minute under the race detector")
	}
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("key", "KEY", awkwardValue)
	e2e.Contains(t, "the counts", u.Stdin("pass phrase\r\n").OK("secret", "export", "-p", "-"), "exported 1 ")
	info, err := os.Stat(filepath.Join(u.Home, "localterm-secrets.age"))
	u.Must(err)
	e2e.Equal(t, "the mode", info.Mode(), 0o600)
	header, err := io.ReadAll(armor.NewReader(strings.NewReader(u.HomeFile("localterm-secrets.age"))))
	u.Must(err)
	e2e.Contains(t, "the work factor", string(header), " 18\n")
}

func TestSecretImport(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("key", "KEY", awkwardValue)
	u.Fails(2, "cannot both", "secret", "import", "-i", "-", "-p", "-")
	u.Write("localterm-secrets.age", e2e.Decode[string](u, quickSecretExport(u)))
	u.Fails(1, "passphrase is wrong", "secret", "import", "-p", "wrong")
	e2e.Equal(t, "the value", u.OK("secret", "get", "key"), awkwardValue)
	e2e.Equal(t, "the counts", u.Stdin("pass\r\n").OK("secret", "import", "-p", "-"), "imported 1 (0 created, 1 updated)")
	e2e.Equal(t, "the value", u.OK("secret", "get", "key"), "v")

	windows := strings.ReplaceAll(u.HomeFile("localterm-secrets.age"), "\n", "\r\n")
	for _, saved := range []string{"\ufeff" + windows, "\xff\xfe" + strings.Join(strings.Split(windows, ""), "\x00") + "\x00"} {
		e2e.Contains(t, "as Windows saves it", u.Stdin(saved).OK("secret", "import", "-i", "-", "-p", "pass"), "imported 1")
	}
}

func TestSecretsAreAskedForUnseen(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	answer := func(keys string, args ...string) (tail string, code int) {
		id := u.Start(append([]string{"--", e2e.Binary, "secret"}, args...)...)
		u.AwaitText(id, ":")
		u.OK("send", id, keys)
		if args[0] == "export" {
			u.AwaitText(id, "again:")
			u.OK("send", id, "another\r")
		}
		code = e2e.ExitCode(u.AwaitExit(id).ExitCode)
		return u.OK("tail", id), code
	}
	long := strings.Repeat("hidden", 1000)
	tail, _ := answer(long+"é\x7f!\r", "set", "key", "-e", "KEY")
	e2e.Equal(t, "the screen", tail, "Value of key:\nset key (KEY)")
	e2e.Equal(t, "the value", u.OK("secret", "get", "key"), long+"!")
	_, code := answer("half\x03", "set", "other", "-e", "KEY")
	e2e.Equal(t, "the status after Ctrl-C", code, 130)
	tail, _ = answer("one\rtwo\r", "set", "other", "-e", "KEY")
	e2e.Contains(t, "the screen", tail, "more than one line")
	u.Fails(1, "no value", "secret", "get", "other")
	tail, _ = answer("one\r", "export")
	e2e.Contains(t, "the screen", tail, "differ")

	detached := u.Command(e2e.Binary, "secret", "export")
	detached.SysProcAttr.Setsid = true
	e2e.Contains(t, "the error", u.Finish(detached).Stderr, "no terminal")
}

func TestSendSecret(t *testing.T) {
	u := e2e.NewUser(t, e2e.FileStore)
	u.SetSecret("sudo", "PASSWORD", "hunter 2")
	u.SetSecret("lines", "LINES", "hunter\n2")
	echoing := u.Script(`printf 'Name: '; read x`)
	editor := u.Start("--", testkit.Need(t, "bash"), "--norc")
	busy := u.Script(`stty -echo; echo working; sleep 600`)
	asking := u.Start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got ${#x}"`)
	u.AwaitText(editor, "bash")
	u.AwaitText(busy, "working")
	refusing := []string{echoing, editor}
	if runtime.GOOS == "linux" { // only there does the host know who reads
		refusing = append(refusing, busy)
	}
	for _, r := range u.AtOnce(len(refusing), func(i int) []string { return []string{"send", refusing[i], "--secret", "sudo"} }) {
		e2e.Contains(t, "the refusal", r.Stderr, "not asking for a password")
	}
	u.AwaitText(asking, "Password:")
	u.Fails(1, "one line", "send", asking, "--secret", "lines")
	u.Fails(1, "no value", "send", asking, "--secret", "unknown")
	u.Fails(2, "unexpected argument", "send", asking, "text", "--secret", "sudo")
	u.OK("send", asking, "--secret", "sudo")
	u.AwaitText(asking, "got 8")
	for _, id := range []string{echoing, editor, asking} {
		if tail := u.OK("tail", id); strings.Contains(tail, "hunter") {
			t.Errorf("the value shows:\n%s", tail)
		}
	}
}
