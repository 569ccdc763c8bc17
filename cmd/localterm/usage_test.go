package main_test

import (
	"strings"
	"testing"
)

func TestBadCommandLinesNameTheirFault(t *testing.T) {
	u := newUser(t)
	u.start("--name", "s", "cat")
	for code, lines := range map[int]map[string]string{
		2: {
			"": "no verb", "frobnicate": "frobnicate", "--bogus": "bogus", "list extra": "extra", "tail": "ID",
			"send s": "TEXT", "send s text --stdin": "text", "send s --bogus": "--bogus", "reply s 1": "TEXT",
			"run --env NOVALUE true": "K=V", "run --cols": "--cols", "run --cols wide true": "wide",
			"tail s --lines 0": "--lines", "tail s --raw --grep x": "not both", "wait-idle s --timeout-ms -1": "--timeout-ms",
			"turn s x --until a --until-regex b": "not both", "turn s x --until=": "--until", "inbox s --watch --all": "not both",
		},
		1: {
			"status nobody": "nobody", "tail ../s": "../s", "tail s --since soon": "cursor", "tail s --grep (": "regex",
			"tail s --raw --since 7": "cursor", "attach s": "terminal", "wait-idle s --timeout-ms 99999999999999": "range",
		},
	} {
		for line, cause := range lines {
			equal(t, "stdout of "+line, u.fails(code, cause, strings.Fields(line)...).stdout, "")
		}
	}
	equal(t, "typed", u.ok("tail", "s"), "")
}

func TestEveryVerbHasHelp(t *testing.T) {
	u := newUser(t)
	overview := u.ok("--help")
	for verb := range strings.FieldsSeq("run list status send wait-idle tail turn attach kill rm message inbox reply") {
		contains(t, "overview", overview, verb)
		contains(t, "help", u.ok(verb, "--help"), "localterm "+verb)
	}
	equal(t, "help as a verb", u.ok("help", "turn"), u.ok("turn", "-h"))
}
