package main_test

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

	"localterm/registry/testkit"
)

// awkwardValue has what a shell, a trim or a line reader would spoil.
const awkwardValue = "  it's \"$(one)\" \\ é\n\ttwo \n"

const fileStore = "LOCALTERM_SECRET_STORE=file"

func (u *user) setSecret(name, envVar, value string) {
	u.Helper()
	u.stdin(value+"\n").ok("secret", "set", name, "-e", envVar, "-v", "-")
}

// secretsKeepTheirBytes takes a secret through its life, in whichever store the user has.
func (u *user) secretsKeepTheirBytes() {
	u.Helper()
	u.ok("secret", "set", "key", "-e", "FIRST", "-v", "first")
	u.setSecret("key", "SECOND", awkwardValue)
	u.ok("secret", "set", "key", "-e", "THIRD")
	equal(u, "the value", u.ok("secret", "get", "key"), awkwardValue)
	contains(u, "the list", u.ok("secret", "list"), "key   THIRD    set\n")
	u.ok("secret", "delete", "key")
	equal(u, "stdout", u.fails(1, "no value", "secret", "get", "key").stdout, "")
	u.fails(1, "no secret named", "secret", "delete", "key")
}

func TestSecretVerbs(t *testing.T) {
	u := newUser(t, fileStore)
	u.secretsKeepTheirBytes()
	u.setSecret("weather-key", "WEATHER_KEY", "example-only")
	u.ok("process", "set", "pi", "-s", "weather-key")
	equal(t, "secrets.json", u.stateFile("secrets.json"),
		"{\n  \"version\": 2,\n  \"secrets\": [\n    {\n      \"name\": \"weather-key\",\n      \"envVar\": \"WEATHER_KEY\"\n    }\n  ]\n}\n")
	equal(t, "processes.json", u.stateFile("processes.json"),
		"{\n  \"version\": 1,\n  \"processes\": [\n    {\n      \"name\": \"pi\",\n      \"requestedSecrets\": [\n        \"weather-key\"\n      ]\n    }\n  ]\n}\n")
	equal(t, "the processes", u.ok("process", "list"), "BINARY  SECRETS\npi      weather-key")

	u.fails(2, "--env-var", "secret", "set", "key", "-v", "x")
	u.fails(1, "cannot name a secret", "secret", "set", "a/b", "-e", "A", "-v", "x")
	u.fails(1, "cannot name a variable", "secret", "set", "key", "-e", "lower", "-v", "x")
	for value, cause := range map[string]string{"\n": "empty", "a\x00b": "NUL", "\xff": "UTF-8", strings.Repeat("x", 8193): "8192"} {
		u.stdin(value).fails(1, cause, "secret", "set", "weather-key", "-e", "KEY", "-v", "-")
	}
	equal(t, "the value", u.ok("secret", "get", "weather-key"), "example-only")
	u.fails(1, "cannot name a program", "process", "set", "..", "-s", "weather-key")
	u.fails(1, "no secret named", "process", "set", "pi", "-s", "weather-key,typo")
	u.fails(1, "no process named", "process", "delete", "gh")
	u.with("LOCALTERM_SECRET_STORE=cloud").fails(1, "file or keychain", "secret", "list")
}

func TestSecretRoutes(t *testing.T) {
	u := newUser(t, fileStore)
	u.serve()
	const item = `{"name":"key","envVar":"KEY","hasValue":true}`
	for _, c := range []struct {
		status                   int
		method, path, body, want string
	}{
		{200, "GET", "secrets", "", `{"supported":true,"shimsDir":"` + u.state + `/shims","store":"file","secrets":[]}`},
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
		contains(t, c.method+" "+c.path, u.api(c.status, c.method, "/api/"+c.path, c.body), c.want)
	}
	u.api(404, "POST", "/api/secrets/export", `{"passphrase":"pass"}`)
}

// quickSecretExport is a JSON string with an export of one secret, whose passphrase, "pass", takes no time to try.
func quickSecretExport(u *user) string {
	recipient, err := age.NewScryptRecipient("pass")
	u.must(err)
	recipient.SetWorkFactor(2)
	var text strings.Builder
	armored := armor.NewWriter(&text)
	plain, err := age.Encrypt(armored, recipient)
	u.must(err)
	_, err = plain.Write([]byte(`{"version":1,"secrets":[{"name":"key","envVar":"KEY","value":"v"}]}`))
	u.must(err)
	u.must(plain.Close())
	u.must(armored.Close())
	quoted, err := json.Marshal(text.String())
	u.must(err)
	return string(quoted)
}

func TestDeletedSecretLeavesAutomations(t *testing.T) {
	u := newUser(t, fileStore)
	u.serve()
	for _, name := range []string{"first", "second", "kept"} {
		u.setSecret(name, "KEY", "value")
	}
	u.api(201, "POST", "/api/automations", `{"name":"a","trigger":{"kind":"webhook"},"cwd":"/","runner":{"kind":"shell","command":"true"},`+
		`"requestedSecrets":["first","second","kept"]}`)
	u.ok("secret", "delete", "first")
	contains(t, "the automations", u.api(200, "GET", "/api/automations", ""), `"requestedSecrets":["second","kept"]`)
	u.ok("stop")
	u.ok("secret", "delete", "second")
	u.ok("start")
	contains(t, "the automations", u.api(200, "GET", "/api/automations", ""), `"requestedSecrets":["kept"]`)
}

func TestSecretExport(t *testing.T) {
	if os.Getenv("LOCALTERM_TEST_RACE") == "1" {
		t.Skip("scrypt at full strength can take over a minute under the race detector")
	}
	u := newUser(t, fileStore)
	u.setSecret("key", "KEY", awkwardValue)
	contains(t, "the counts", u.stdin("pass phrase\r\n").ok("secret", "export", "-p", "-"), "exported 1 ")
	info, err := os.Stat(filepath.Join(u.home, "localterm-secrets.age"))
	u.must(err)
	equal(t, "the mode", info.Mode(), 0o600)
	header, err := io.ReadAll(armor.NewReader(strings.NewReader(u.homeFile("localterm-secrets.age"))))
	u.must(err)
	contains(t, "the work factor", string(header), " 18\n")
}

func TestSecretImport(t *testing.T) {
	u := newUser(t, fileStore)
	u.setSecret("key", "KEY", awkwardValue)
	u.fails(2, "cannot both", "secret", "import", "-i", "-", "-p", "-")
	u.write("localterm-secrets.age", decode[string](u, quickSecretExport(u)))
	u.fails(1, "passphrase is wrong", "secret", "import", "-p", "wrong")
	equal(t, "the value", u.ok("secret", "get", "key"), awkwardValue)
	equal(t, "the counts", u.stdin("pass\r\n").ok("secret", "import", "-p", "-"), "imported 1 (0 created, 1 updated)")
	equal(t, "the value", u.ok("secret", "get", "key"), "v")

	windows := strings.ReplaceAll(u.homeFile("localterm-secrets.age"), "\n", "\r\n")
	for _, saved := range []string{"\ufeff" + windows, "\xff\xfe" + strings.Join(strings.Split(windows, ""), "\x00") + "\x00"} {
		contains(t, "as Windows saves it", u.stdin(saved).ok("secret", "import", "-i", "-", "-p", "pass"), "imported 1")
	}
}

func TestSecretsAreAskedForUnseen(t *testing.T) {
	u := newUser(t, fileStore)
	answer := func(keys string, args ...string) (tail string, code int) {
		id := u.start(append([]string{"--", binary, "secret"}, args...)...)
		u.awaitText(id, ":")
		u.ok("send", id, keys)
		if args[0] == "export" {
			u.awaitText(id, "again:")
			u.ok("send", id, "another\r")
		}
		code = exitCode(u.awaitExit(id).ExitCode)
		return u.ok("tail", id), code
	}
	long := strings.Repeat("hidden", 1000)
	tail, _ := answer(long+"é\x7f!\r", "set", "key", "-e", "KEY")
	equal(t, "the screen", tail, "Value of key:\nset key (KEY)")
	equal(t, "the value", u.ok("secret", "get", "key"), long+"!")
	_, code := answer("half\x03", "set", "other", "-e", "KEY")
	equal(t, "the status after Ctrl-C", code, 130)
	tail, _ = answer("one\rtwo\r", "set", "other", "-e", "KEY")
	contains(t, "the screen", tail, "more than one line")
	u.fails(1, "no value", "secret", "get", "other")
	tail, _ = answer("one\r", "export")
	contains(t, "the screen", tail, "differ")

	detached := u.command(binary, "secret", "export")
	detached.SysProcAttr.Setsid = true
	contains(t, "the error", u.finish(detached).stderr, "no terminal")
}

func TestSendSecret(t *testing.T) {
	u := newUser(t, fileStore)
	u.setSecret("sudo", "PASSWORD", "hunter 2")
	u.setSecret("lines", "LINES", "hunter\n2")
	echoing := u.script(`printf 'Name: '; read x`)
	editor := u.start("--", testkit.Need(t, "bash"), "--norc")
	busy := u.script(`stty -echo; echo working; sleep 600`)
	asking := u.start("--", "bash", "-c", `read -rsp 'Password: ' x; echo "got ${#x}"`)
	u.awaitText(editor, "bash")
	u.awaitText(busy, "working")
	refusing := []string{echoing, editor}
	if runtime.GOOS == "linux" { // only there does the host know who reads
		refusing = append(refusing, busy)
	}
	for _, r := range u.atOnce(len(refusing), func(i int) []string { return []string{"send", refusing[i], "--secret", "sudo"} }) {
		contains(t, "the refusal", r.stderr, "not asking for a password")
	}
	u.awaitText(asking, "Password:")
	u.fails(1, "one line", "send", asking, "--secret", "lines")
	u.fails(1, "no value", "send", asking, "--secret", "unknown")
	u.fails(2, "unexpected argument", "send", asking, "text", "--secret", "sudo")
	u.ok("send", asking, "--secret", "sudo")
	u.awaitText(asking, "got 8")
	for _, id := range []string{echoing, editor, asking} {
		if tail := u.ok("tail", id); strings.Contains(tail, "hunter") {
			t.Errorf("the value shows:\n%s", tail)
		}
	}
}
