package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestBadCommandLinesNameTheirFault(t *testing.T) {
	u := e2e.NewUser(t)
	u.Start("--name", "s", "cat")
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
			e2e.Equal(t, "stdout of "+line, u.Fails(code, cause, strings.Fields(line)...).Stdout, "")
		}
	}
	e2e.Equal(t, "typed", u.OK("tail", "s"), "")
}

func TestEveryVerbHasHelp(t *testing.T) {
	u := e2e.NewUser(t)
	overview := u.OK("--help")
	for verb := range strings.FieldsSeq("run list status send wait-idle tail turn attach kill rm message inbox reply") {
		e2e.Contains(t, "overview", overview, verb)
		e2e.Contains(t, "help", u.OK(verb, "--help"), "localterm "+verb)
	}
	e2e.Equal(t, "help as a verb", u.OK("help", "turn"), u.OK("turn", "-h"))
}

// helpSection is the lines under one heading of a --help.
func helpSection(help, heading string) (lines []string) {
	_, rest, _ := strings.Cut(help, "\n"+heading+":\n")
	for line := range strings.Lines(rest) {
		if line != "\n" && line[0] != ' ' {
			break
		}
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// walkVerbs visits the command at path and all below it, as their help lists them.
func walkVerbs(u *e2e.User, path string, visit func(path, help string, below []string)) {
	help := u.OK(append(strings.Fields(path)[1:], "--help")...)
	var below []string
	for _, line := range helpSection(help, "COMMANDS") {
		if isHeading := strings.HasSuffix(line, ":"); !isHeading {
			below = append(below, strings.TrimSuffix(strings.Fields(line)[0], ","))
		}
	}
	visit(path, help, below)
	for _, verb := range below {
		walkVerbs(u, path+" "+verb, visit)
	}
}

func TestEveryVerbHasAnExampleAndAPlaceInTheManual(t *testing.T) {
	u := e2e.NewUser(t)
	set := u.Finish(u.Stdin(u.OK("manual")).Command(testkit.Need(t, "groff"), "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=400n"))
	e2e.Equal(t, "what groff objects to", set.Stderr, "")
	manual := strings.Join(strings.Fields(set.Stdout), " ")
	count := 0
	walkVerbs(u, "localterm", func(path, help string, below []string) {
		count++
		description := helpSection(help, "DESCRIPTION")
		call := strings.Replace(path, "session kill", "kill", 1) // one verb with two places
		if !regexp.MustCompile(`(?m)(^|[ (])` + call + `($|[^\w-])`).MatchString(strings.Join(description, "\n")) {
			t.Errorf("`%s --help` has no example in its description", path)
		}
		for _, line := range append(description, helpSection(help, "OPTIONS")...) {
			e2e.Contains(t, "the manual of "+path, manual, strings.Join(strings.Fields(line), " "))
		}
		if len(below) > 0 {
			u.Fails(2, "`"+path+" "+below[0]+"`", append(strings.Fields(path)[1:], below[0]+"x")...)
		}
	})
	if count < 100 {
		t.Errorf("the walk found only %d verbs", count)
	}
}

func TestMistypedVerbsGetSuggestions(t *testing.T) {
	u := e2e.NewUser(t)
	for line, meant := range map[string]string{
		"lsit --json": "list", "trun py 1": "turn", "ATTACH": "attach", "auto": "automation", "waitidle": "wait-idle", "help tial": "tail",
		"capture s": "session capture", "secret lst": "secret list", "session click": "session mouse click", "session mouse clik": "session mouse click",
	} {
		u.Fails(2, "`localterm "+meant+"`", strings.Fields(line)...)
	}
	for _, typed := range []string{"frobnicate", "__complet", "", strings.Repeat("x", 100_000)} {
		e2e.Equal(t, "a suggestion", strings.Contains(u.Fails(2, "unknown verb", typed).Stderr, "did you mean"), false)
	}
}
