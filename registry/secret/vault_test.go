package secret

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"

	"localterm/registry"
)

func TestMain(m *testing.M) {
	if err := os.Setenv(storeVariable, string(File)); err != nil {
		panic(err)
	}
	m.Run()
}

type testVault struct {
	*testing.T
	Vault
}

func newVault(t *testing.T) testVault {
	t.Parallel()
	return testVault{t, Open(registry.Home(t.TempDir()))}
}

func (v testVault) must(_ any, err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func (v testVault) write(file, text string) {
	v.must(nil, os.WriteFile(v.home.Path(file), []byte(text), 0o600))
}

func (v testVault) text(file string) string {
	data, _ := os.ReadFile(v.home.Path(file))
	return string(data)
}

func (v testVault) wantEnv(names string, want ...string) {
	v.Helper()
	if got, err := v.Env(strings.Fields(names)); err != nil || !slices.Equal(got, want) {
		v.Errorf("Env(%s) = %q, %v; want %q", names, got, err, want)
	}
}

func TestEnvIsExactlyWhatWasAskedFor(t *testing.T) {
	v := newVault(t)
	v.write(secretsFile, `{"version":2,"secrets":[{"name":"empty","envVar":"EMPTY"}]}`)
	for _, name := range []string{"a", "b", "c"} {
		v.must(v.Set(name, " VAR_"+strings.ToUpper(name), new(" "+name+"\n")))
	}
	v.wantEnv("c unknown empty a", "VAR_C= c\n", "VAR_A= a\n")
	v.write(valuesFile, "damaged")
	v.wantEnv("unknown")
	if env, err := v.Env([]string{"a"}); CodeOf(err) != CodeBackend || env != nil {
		t.Errorf("a damaged store gives %q, %v", env, err)
	}
	v.write(secretsFile, "damaged")
	v.wantEnv("")
}

func TestFailedWriteKeepsTheOldSecret(t *testing.T) {
	v := newVault(t)
	v.must(v.Set("key", "OLD", new("old")))
	key := v.text(keyFile)
	v.must(nil, os.Remove(v.home.Path(keyFile)))
	for _, name := range []string{"key", "other"} {
		if _, err := v.Set(name, "NEW", new("new")); CodeOf(err) != CodeBackend {
			t.Errorf("without the key, Set(%s) gives %v", name, err)
		}
	}
	v.write(keyFile, key)
	v.wantEnv("key", "OLD=old")
	if names, _ := v.Names(); !slices.Equal(names, []string{"key"}) {
		t.Errorf("the names are %q", names)
	}
}

func TestUnreadableFilesAreKept(t *testing.T) {
	for _, c := range [][2]string{
		{secretsFile, `{"version":2,"secrets":[`},
		{secretsFile, `{"version":3,"secrets":[]}`},
		{secretsFile, `{"keys":[]}`},
		{secretsFile, `{"version":2,"secrets":[{"name":"a","envVar":"A=B"}]}`},
		{processesFile, `{"version":1,"processes":[{"name":"../up","requestedSecrets":["a"]}]}`},
		{choiceFile, `{"version":1,"store":"cloud"}`},
		{valuesFile, "damaged"},
	} {
		t.Run(c[0], func(t *testing.T) {
			v := newVault(t)
			v.write(c[0], c[1])
			if _, err := v.Set("key", "KEY", new("value")); err == nil || !strings.Contains(err.Error(), c[0]) || v.text(c[0]) != c[1] {
				t.Errorf("Set gives %v, and %s has become %s", err, c[1], v.text(c[0]))
			}
		})
	}
}

func TestVersion1IsConverted(t *testing.T) {
	v := newVault(t)
	v.write(secretsFile, `{"version":1,"secrets":[{"name":"a","envVar":"A","programs":["pi","gh"]},{"name":"b","envVar":"B","programs":[]}]}`)
	v.write(processesFile, `{"version":1,"processes":[{"name":"pi","requestedSecrets":["b"]}]}`)
	v.must(nil, v.RebuildShims())
	want := `{"version":2,"secrets":[{"name":"a","envVar":"A"},{"name":"b","envVar":"B"}]}` +
		`{"version":1,"processes":[{"name":"pi","requestedSecrets":["b","a"]},{"name":"gh","requestedSecrets":["a"]}]}`
	if got := strings.Join(strings.Fields(v.text(secretsFile)+v.text(processesFile)), ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !isShim(v.home.Path("shims", "gh")) {
		t.Error("gh has no shim")
	}
}

func TestWritersAtOnceLoseNothingAndStopAtTheLimit(t *testing.T) {
	v := newVault(t)
	entries := make([]entry, maxSecrets-6)
	for i := range entries {
		entries[i] = entry{Name: fmt.Sprint("old", i), EnvVar: "OLD"}
	}
	v.must(nil, v.saveEntries(entries))
	var writers sync.WaitGroup
	codes := make([]string, 8)
	for i := range codes {
		writers.Go(func() {
			_, err := v.Set(fmt.Sprint(i), "NEW", new("value"))
			codes[i] = CodeOf(err)
		})
	}
	writers.Wait()
	v.wantEnv("0 1 2 3 4 5 6 7", slices.Repeat([]string{"NEW=value"}, 6)...)
	if got := strings.Join(codes, ""); got != CodeCapacity+CodeCapacity {
		t.Errorf("the refusals are %q", codes)
	}
}

// quickExport is an export whose passphrase, "pass", takes no time to try.
func (v testVault) quickExport(plain string) string {
	recipient, err := age.NewScryptRecipient("pass")
	v.must(nil, err)
	recipient.SetWorkFactor(2)
	var text strings.Builder
	armored := armor.NewWriter(&text)
	sealed, err := age.Encrypt(armored, recipient)
	v.must(nil, err)
	v.must(sealed.Write([]byte(plain)))
	v.must(nil, sealed.Close())
	v.must(nil, armored.Close())
	return text.String()
}

func TestExportKeepsEveryByte(t *testing.T) {
	v := newVault(t)
	const value = " <\"é\">\r\n\t\x01\n"
	v.write(secretsFile, `{"version":2,"secrets":[{"name":"empty","envVar":"EMPTY"}]}`)
	v.must(v.Set("key", "KEY", new(value)))
	exported, err := v.export("pass", 2)
	if err != nil || exported.Count != 1 || exported.Skipped != 1 {
		t.Fatalf("the export is %+v, %v", exported, err)
	}
	other := testVault{t, Open(registry.Home(t.TempDir()))}
	other.must(other.Import("pass", exported.Data))
	other.wantEnv("key empty", "KEY="+value)
}

func TestBadImportsChangeNothing(t *testing.T) {
	v := newVault(t)
	v.must(v.Set("key", "KEY", new("old")))
	const start = `{"version":1,"secrets":[{"name":"key","envVar":"KEY","value":"fresh"},`
	good := v.quickExport(start + `{"name":"more","envVar":"MORE","value":"fresh"}]}`)
	lines := strings.Split(good, "\n")
	for _, c := range []struct{ passphrase, data, cause string }{
		{"wrong", good, "passphrase is wrong"},
		{"pass", "plain text", "not an export"},
		{"pass", good[:len(good)-60], "damaged"},
		{"pass", strings.Join(slices.Delete(lines, 5, 6), "\n"), "damaged"},
		{"pass", v.quickExport(start + `{"name":"../x","envVar":"X","value":"fresh"}]}`), "secret 2"},
		{"pass", v.quickExport(start + `{"name":"x","envVar":"X","value":"fresh","more":1}]}`), "format version 1"},
		{"pass", v.quickExport(`{"version":2,"secrets":[]}`), "format version 1"},
	} {
		_, err := v.Import(c.passphrase, c.data)
		if CodeOf(err) != CodeDecrypt || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), "fresh") {
			t.Errorf("want an error with %q, got %v", c.cause, err)
		}
		v.wantEnv("key more", "KEY=old")
	}
	if result, err := v.Import("pass", good); err != nil || result.Created != 1 || result.Updated != 1 || result.Imported != 2 {
		t.Errorf("the good export gives %+v, %v", result, err)
	}
	v.wantEnv("key more", "KEY=fresh", "MORE=fresh")
}
