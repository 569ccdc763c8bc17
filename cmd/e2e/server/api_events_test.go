package server_test

import (
	"strings"
	"syscall"
	"testing"

	"localterm/cmd/e2e"
	"localterm/registry/testkit"
)

func TestEventsTellOfASessionsLife(t *testing.T) {
	u := e2e.NewUser(t, "LOCALTERM_SHELL="+testkit.Need(t, "bash"))
	earlier := u.Start("cat")
	u.Serve()
	feed := u.FollowEvents("")
	start := feed.LastID
	u.PostExec("/api", "true")
	s, path := postSession(u, `{}`)
	e2e.Equal(t, "created", feed.Await("created").SessionID, s.ID)
	u.API(200, "POST", path+"/input", `{"data":"printf '\\033]2;<i>\\007\\033]9;done\\007'; cd /usr; (exit 3)\n"}`)
	for feed.Await("title").Title != "<i>" {
		continue
	}
	notice := feed.Await("notification")
	e2e.Equal(t, "notification", notice.Text, "done")
	e2e.Equal(t, "command's end", e2e.ExitCode(feed.Await("command_end").ExitCode), 3)
	u.OK("message", earlier, "hello")
	e2e.Equal(t, "inbox of an earlier session", feed.Await("inbox").SessionID, earlier)
	u.API(200, "DELETE", path, "")
	e2e.Equal(t, "exited", feed.Await("exited").Reason, "killed")

	e2e.Equal(t, "from the start", u.FollowEvents(start).Await("created").SessionID, s.ID)
	e2e.Equal(t, "from the middle", u.FollowEvents(notice.ID).Await("cwd").Cwd, "/usr")
	e2e.Equal(t, "a wrong id", u.FollowEvents("nonsense").Message().Type, "reset")
	u.OK("restart")
	feed = u.FollowEvents(notice.ID)
	e2e.Equal(t, "an id from before a restart", feed.Message().Type, "reset")
	u.OK("kill", earlier)
	e2e.Equal(t, "after the reset", u.FollowEvents(feed.LastID).Await("exited").SessionID, earlier)
}

func TestEventsOfShortLostAndRevivedSessions(t *testing.T) {
	u := e2e.NewUser(t)
	u.Serve()
	feed := u.FollowEvents("")
	const count = 10
	runs := u.AtOnce(count, func(int) []string { return []string{"run", "--", "sh", "-c", `printf '\033]9;hi\007'; exit 4`} })
	lives := map[string]string{}
	for ended := 0; ended < count; {
		switch event := feed.Message(); event.Type {
		case "exited":
			ended++
			e2e.Equal(t, "exit code", e2e.ExitCode(event.ExitCode), 4)
			fallthrough
		case "created", "notification":
			lives[event.SessionID] += event.Type + " "
		}
	}
	for _, run := range runs {
		e2e.Equal(t, "events", lives[strings.TrimSpace(run.Stdout)], "created notification exited ")
	}

	id := u.Start("cat")
	for range 2 {
		e2e.Equal(t, "created", feed.Await("created").SessionID, id)
		u.Must(syscall.Kill(u.Status(id).PID, syscall.SIGKILL))
		lost := feed.Await("exited")
		e2e.Equal(t, "lost", lost.SessionID+" "+lost.Reason, id+" lost")
		u.OK("revive", id)
	}
	u.OK("kill", id)
	e2e.Equal(t, "the revived session's end", feed.Await("exited").Reason, "killed")
}
