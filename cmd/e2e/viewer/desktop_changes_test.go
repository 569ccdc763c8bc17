package viewer_test

import (
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

const commitAll = "git add -A && git -c user.name=a -c user.email=a@b commit -qm work"

// inRepo runs a script in ~/app, which it makes if need be.
func inRepo(u *e2e.User, script string) {
	u.Helper()
	testkit.Need(u, "git")
	result := u.Finish(u.Command("sh", "-ec", "mkdir -p app; cd app; "+script))
	e2e.Equal(u, result.String(), result.Code, 0)
}

func TestChangesSaysWhatLinesCannot(t *testing.T) {
	u := e2e.NewUser(t)
	inRepo(u, `git init -qb trunk; echo a >tool; echo b >plain; ln -s tool moved; `+commitAll+`
		git checkout -qb topic; echo work >committed; `+commitAll+`
		chmod +x tool; ln -sf plain moved; ln -sf tool plain; ln -s tool new-link; touch empty`)
	d := openDesk(u, "/?room=changes")
	d.fillIn("Folder", "~/app")
	for _, words := range []string{
		"The file is now executable.", "A new symbolic link to tool", "The file has become a symbolic link to tool",
		"The symbolic link now points to plain instead of tool", "An empty file.",
	} {
		d.shows(".file p", words)
	}
	e2e.Equal(t, "the lines", d.eval(`$$(".patch div").map((e) => e.textContent)`), "@@ -1 +0,0 @@,-b")

	d.fillIn("Compare with", "branch")
	d.shows(".body", "6 files changed since this branch left trunk")
	d.shows(".patch .plus", "work")
	d.review("changes-in-words")

	inRepo(u, "for n in $(seq 249); do touch many-$n; done")
	d.reload()
	d.shows(".body", "255 files changed since this branch left trunk")
	d.shows(".body", "Left out: 51 untracked files.")

	d.eval(`$(".body").scrollTop = 900`)
	d.until(`history.state.scrollTop == 900`)
	d.reload()
	d.until(`$(".body")?.scrollTop == 900`)
}

func TestTriageShowsWhatAnAgentHasCommitted(t *testing.T) {
	u := e2e.NewUser(t)
	inRepo(u, "git init -q; echo a >old; "+commitAll)
	d := openDesk(u, "/?room=triage")
	harness := `{"kind":"custom","command":` + e2e.AsJSON("echo fixed >new; "+commitAll+"; echo done") + `}`
	u.AutomateIn(u.Home+"/app", webhookTrigger, `{"kind":"agent","prompt":"fix","sessionMode":"fresh","harness":`+harness+`}`).Begin()
	d.activate("Show the changes")
	d.shows(".body", "1 file changed since the commit at which the run began")
	d.shows(".patch .plus", "fixed")
}
