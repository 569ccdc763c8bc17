package cli

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func rootVerb() *verb { return &verb{Subverbs: allVerbs()} }

func TestFlagsMoveBeforeArguments(t *testing.T) {
	for line, want := range map[string]string{
		"turn py 1 --json":                   "turn --json -- py 1",
		"turn --until done py 1":             "turn --until done -- py 1",
		"turn py --until=done 1":             "turn --until=done -- py 1",
		"turn py 1 --until --json":           "turn --until --json -- py 1",
		"turn py 1 --until --":               "turn --until -- -- py 1",
		"turn py --json -- --help --":        "turn --json -- py --help --",
		"turn py -5":                         "turn -- py -5",
		"tail py -n 1 -n 2":                  "tail -n 1 -n 2 -- py",
		"session list --json":                "session list --json --",
		"session mouse move a --col 1":       "session mouse move --col 1 -- a",
		"run --name a ls --name b --help --": "run --name a -- ls --name b --help --",
		"automation run nightly --wait":      "automation run --wait -- nightly",
		"turn py -h --bogus":                 "turn --help",
		"help session exec":                  "session exec --help",
		"session nonsense --json":            "session nonsense --json",
		"--version":                          "--version",
	} {
		got, err := flagsFirst(rootVerb(), strings.Fields(line))
		if err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q and %v, want %q", line, got, err, want)
		}
	}
}

func TestTextThatStartsWithADashIsNoFlag(t *testing.T) {
	for arg, want := range map[string]bool{
		"-f":            true,
		"--json":        true,
		"--until=a b":   true,
		"":              false,
		"-":             false,
		"--":            false,
		"---x":          false,
		"-5":            false,
		"-é":            false,
		"- item":        false,
		"-- a comment":  false,
		"--two\nlines":  false,
		"without-start": false,
	} {
		if _, got := flagName(arg); got != want {
			t.Errorf("%q is a flag: got %v, want %v", arg, got, want)
		}
	}
}

func TestUsageErrorsNameTheirCause(t *testing.T) {
	t.Setenv("LOCALTERM_HOME", t.TempDir())
	for line, want := range map[string]string{
		"":                                       "no verb given (see `localterm --help`)",
		"session":                                "no verb given (see `localterm session --help`)",
		"session exec a b --bogus":               "unknown flag --bogus: put -- before text that starts with a dash (see `localterm session exec --help`)",
		"turn py 1 --until":                      "--until needs a value",
		"turn py 1 --timeout-ms soon":            `invalid value "soon"`,
		"turn py":                                "TEXT is missing",
		"turn py 1 2":                            `unexpected argument "2"`,
		"turn py 1 --until a --until-regex b":    "give --until or --until-regex, not both",
		"automation add a --filter x --filter y": "--filter is given twice",
		"automation edit a --cron x --cron y":    "--cron is given twice",
		"trun":                                   "did you mean `localterm run` or `localterm turn`",
		"secret lst":                             "did you mean `localterm secret list`",
	} {
		var stdout, stderr bytes.Buffer
		status := runLine(t.Context(), &console{stdout: &stdout, stderr: &stderr}, strings.Fields("localterm "+line))
		if status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: got status %d, stdout %q and stderr %q, want 2 and %q", line, status, &stdout, &stderr, want)
		}
	}
}

func TestSuggestions(t *testing.T) {
	verbs := allVerbs()
	for typed, wantFirst := range map[string]string{
		"tial":     "tail",
		"ATTACH":   "attach",
		"auto":     "automation",
		"waitidle": "wait-idle",
		"capture":  "session capture",
		"delete":   "theme delete",
	} {
		got := similarVerbs(verbs, typed)
		if len(got) == 0 || len(got) > maxSuggestions || got[0] != wantFirst {
			t.Errorf("%s: got %q, want %q first", typed, got, wantFirst)
		}
	}
	for _, typed := range []string{"", "frobnicate", "__complet"} {
		if got := similarVerbs(verbs, typed); len(got) > 0 {
			t.Errorf("%q: got %q, want none", typed, got)
		}
	}
}
