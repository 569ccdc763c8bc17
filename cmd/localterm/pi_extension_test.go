package main_test

import (
	"path/filepath"
	"strings"
	"testing"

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
func piWithExtension(t *testing.T, script ...modelStep) (*user, *fakeModel) {
	u := newUser(t, fileStore, "OTHER=plain")
	model := u.installPi(script...)
	u.ok("integrate", "pi")
	u.write(".pi/agent/extensions/probe.ts", piProbe)
	u.setSecret("wired", "WIRED", "for pi alone")
	u.ok("process", "set", "pi", "-s", "wired")
	return u, model
}

const showVariables = `echo "wired=$WIRED other=$OTHER prefix=$PREFIX shell=$OWN_SHELL"`

func TestPiExtensionInASession(t *testing.T) {
	u, model := piWithExtension(t, modelRuns(showVariables), modelSays("one"), modelSays("two"), modelSays("three"), modelRuns(showVariables), modelSays("four"))
	u.write("shell", "#!/bin/sh\nOWN_SHELL=kept exec bash \"$@\"")
	u.write(".pi/agent/settings.json", `{"shellPath":"~/shell","shellCommandPrefix":"PREFIX=kept",`+piSettings+`}`)
	u.write(".pi/agent/models.json", strings.Replace(u.homeFile(".pi/agent/models.json"), `"apiKey":"none"`, `"apiKey":"$WIRED"`, 1))
	u.serve()
	a := u.automate(`{"kind":"event","events":["notification"]}`, inShell("true"))
	id := u.start("--cwd", a.dir, "--", "pi")
	events := func() string { return u.stateFile(filepath.Join("sessions", id, "events.jsonl")) }
	announced := func() int { return strings.Count(events(), "pi has finished in cwd after") }
	say := func(text string) { u.ok("send", id, text, "--paste", "--enter") }
	settle := func(prompt string) {
		say(prompt)
		testkit.Eventually(t, "the end of the turn", func() bool { return strings.Contains(events(), "settled "+prompt) })
	}
	testkit.Eventually(t, "pi's start", func() bool { return u.homeFile("probe") != "" })
	equal(t, "the capabilities", u.homeFile("probe"), "startup kitty true\n")

	settle("quick")
	equal(t, "what bash sees", model.asked(2)[1].last(), "wired= other=plain prefix=kept shell=kept\n")
	equal(t, "pi's own key", model.asked(2)[1].Authorization, "Bearer for pi alone")
	settle("retry")
	equal(t, "notifications of a quick turn, and while a retry is pending", announced(), 0)
	equal(t, "runs", len(a.view().Runs), 0)
	say("/retried")
	equal(t, "the trigger", a.awaitRuns(1).Trigger, "event")
	settle("slow")
	equal(t, "notifications", announced(), 2)

	u.setSecret("other", "OTHER", "unused")
	u.ok("process", "set", "pi", "-s", "wired,other")
	say("/new")
	testkit.Eventually(t, "a new session", func() bool { return strings.Contains(u.homeFile("probe"), "new kitty true") })
	settle("again")
	contains(t, "what bash sees", model.asked(6)[5].last(), "wired= other= prefix")
}

func TestPiExtensionKeepsQuietElsewhere(t *testing.T) {
	u, _ := piWithExtension(t, modelRuns(showVariables), modelRepeats(""), modelRuns(showVariables), modelRepeats(""))
	for _, c := range []struct{ env, sees, capabilities string }{
		{"LOCALTERM=", "wired=inherited other", "startup null false"},
		{"LOCALTERM=1", "wired= other", "startup kitty true"},
	} {
		pi := u.with(c.env, "WIRED=inherited").command(filepath.Join(u.home, "pi-bin/pi"), "-p", "slow")
		pi.SysProcAttr.Setsid = true // away from the terminal that the tests run in
		r := u.finish(pi)
		contains(t, c.env, r.stdout, c.sees)
		contains(t, c.env, u.homeFile("probe"), c.capabilities)
		if strings.Contains(r.stdout+r.stderr, "\x1b]9;") {
			t.Errorf("a notification outside the TUI: %v", r)
		}
	}
}

func TestPiGetsTheSkillAndTerminalsWithoutItsSecrets(t *testing.T) {
	u, model := piWithExtension(t, modelCalls("mcp__localterm_terminals__exec", map[string]any{"command": showVariables}), modelRepeats(""))
	pi := u.with("WIRED=inherited").command(filepath.Join(u.home, "pi-bin/pi"), "-p", "look")
	pi.SysProcAttr.Setsid = true
	contains(t, "what the terminal sees", u.finish(pi).String(), "wired= other=plain")
	contains(t, "the system prompt", model.asked(1)[0].text(), "skills/localterm/SKILL.md")
}
