package agent_test

import (
	"path/filepath"
	"strings"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

// piProbe is a second extension. It notes pi's capabilities, sets the title after each turn, makes the prompt
// "slow" take 31 s by pi's clock, and for the prompt "retry" also says what pi-retry would.
const piProbe = `import { getCapabilities } from "@earendil-works/pi-tui";
import { appendFileSync } from "node:fs";
export default (pi) => {
	const note = (text) => appendFileSync(process.env.HOME + "/probe", text + "\n");
	let prompt = "";
	pi.on("session_start", (event) => note(event.reason + " " + getCapabilities().images + " " + getCapabilities().hyperlinks));
	pi.on("before_agent_start", (event) => { prompt = event.prompt; });
	pi.on("turn_start", () => {
		const now = Date.now;
		if (prompt === "slow" || prompt === "retry") Date.now = () => now() + 31000;
		if (prompt === "retry") pi.events.emit("pi-retry:started", { retryId: 7 });
	});
	pi.on("agent_settled", () => void setTimeout(() => process.stdout.write("\x1b]2;settled " + prompt + "\x07")));
	pi.registerCommand("retried", { handler: async () => pi.events.emit("pi-retry:completed", { retryId: 7 }) });
};`

// piWithExtension is a user whose pi has the extension and the probe, and is wired to the secret in WIRED.
func piWithExtension(t *testing.T, script ...e2e.ModelStep) (*e2e.User, *e2e.FakeModel) {
	u := e2e.NewUser(t, e2e.FileStore, "OTHER=plain")
	model := u.InstallPi(script...)
	u.OK("integrate", "pi")
	u.Write(".pi/agent/extensions/probe.ts", piProbe)
	u.SetSecret("wired", "WIRED", "for pi alone")
	u.OK("process", "set", "pi", "-s", "wired")
	return u, model
}

const showVariables = `echo "wired=$WIRED other=$OTHER prefix=$PREFIX shell=$OWN_SHELL"`

func TestPiExtensionInASession(t *testing.T) {
	u, model := piWithExtension(t, e2e.ModelRuns(showVariables), e2e.ModelSays("one"), e2e.ModelSays("two"), e2e.ModelSays("three"), e2e.ModelRuns(showVariables), e2e.ModelSays("four"))
	u.Write("shell", "#!/bin/sh\nOWN_SHELL=kept exec bash \"$@\"")
	u.Write(".pi/agent/settings.json", `{"shellPath":"~/shell","shellCommandPrefix":"PREFIX=kept",`+e2e.PiSettings+`}`)
	u.Write(".pi/agent/models.json", strings.Replace(u.HomeFile(".pi/agent/models.json"), `"apiKey":"none"`, `"apiKey":"$WIRED"`, 1))
	u.Serve()
	a := u.Automate(`{"kind":"event","events":["notification"]}`, e2e.InShell("true"))
	id := u.Start("--cwd", a.Dir, "--", "pi")
	events := func() string { return u.StateFile(filepath.Join("sessions", id, "events.jsonl")) }
	announced := func() int { return strings.Count(events(), "pi has finished in cwd after") }
	say := func(text string) { u.OK("send", id, text, "--paste", "--enter") }
	settle := func(prompt string) {
		say(prompt)
		testkit.Eventually(t, "the end of the turn", func() bool { return strings.Contains(events(), "settled "+prompt) })
	}
	testkit.Eventually(t, "pi's start", func() bool { return u.HomeFile("probe") != "" })
	e2e.Equal(t, "the capabilities", u.HomeFile("probe"), "startup kitty true\n")

	settle("quick")
	e2e.Equal(t, "what bash sees", model.Asked(2)[1].Last(), "wired= other=plain prefix=kept shell=kept\n")
	e2e.Equal(t, "pi's own key", model.Asked(2)[1].Authorization, "Bearer for pi alone")
	settle("retry")
	e2e.Equal(t, "notifications of a quick turn, and while a retry is pending", announced(), 0)
	e2e.Equal(t, "runs", len(a.View().Runs), 0)
	say("/retried")
	e2e.Equal(t, "the trigger", a.AwaitRuns(1).Trigger, "event")
	settle("slow")
	e2e.Equal(t, "notifications", announced(), 2)

	u.SetSecret("other", "OTHER", "unused")
	u.OK("process", "set", "pi", "-s", "wired,other")
	say("/new")
	testkit.Eventually(t, "a new session", func() bool { return strings.Contains(u.HomeFile("probe"), "new kitty true") })
	settle("again")
	e2e.Contains(t, "what bash sees", model.Asked(6)[5].Last(), "wired= other= prefix")
}

func TestPiExtensionKeepsQuietElsewhere(t *testing.T) {
	u, _ := piWithExtension(t, e2e.ModelRuns(showVariables), modelRepeats(""), e2e.ModelRuns(showVariables), modelRepeats(""))
	for _, c := range []struct{ env, sees, capabilities string }{
		{"LOCALTERM=", "wired=inherited other", "startup null false"},
		{"LOCALTERM=1", "wired= other", "startup kitty true"},
	} {
		pi := u.With(c.env, "WIRED=inherited").Command(filepath.Join(u.Home, "pi-bin/pi"), "-p", "slow")
		pi.SysProcAttr.Setsid = true // away from the terminal that the tests run in
		r := u.Finish(pi)
		e2e.Contains(t, c.env, r.Stdout, c.sees)
		e2e.Contains(t, c.env, u.HomeFile("probe"), c.capabilities)
		if strings.Contains(r.Stdout+r.Stderr, "\x1b]9;") {
			t.Errorf("a notification outside the TUI: %v", r)
		}
	}
}

func TestPiGetsTheSkillAndTerminalsWithoutItsSecrets(t *testing.T) {
	u, model := piWithExtension(t, e2e.ModelCalls("mcp__localterm_terminals__exec", map[string]any{"command": showVariables}), modelRepeats(""))
	pi := u.With("WIRED=inherited").Command(filepath.Join(u.Home, "pi-bin/pi"), "-p", "look")
	pi.SysProcAttr.Setsid = true
	e2e.Contains(t, "what the terminal sees", u.Finish(pi).String(), "wired= other=plain")
	e2e.Contains(t, "the system prompt", model.Asked(1)[0].Text(), "skills/localterm/SKILL.md")
}
