package host

import (
	"bytes"
	"net/url"
	"os"
	"strconv"
	"strings"

	"localterm/host/session"
	"localterm/host/shell"
	"localterm/host/vt"
	"localterm/host/wire"
)

const maxNoticeBytes = 4096

// eventWatcher makes events of what the program says about itself. All of this runs under mu.
func (h *Host) eventWatcher() *session.Watcher {
	return &session.Watcher{
		OSC: h.handleOSC,
		Phase: func(phase session.Phase) {
			if phase == session.InCommand {
				h.addEvent(wire.Event{Type: wire.EventCommandStart})
			}
		},
		CommandEnd: func(code *int) {
			h.addEvent(wire.Event{Type: wire.EventCommandEnd, ExitCode: code})
			if h.model.Phase() == session.Prompting {
				h.setTitle(h.givenTitle)
			}
		},
		Agent: func(agent wire.Agent) { h.addEvent(wire.Event{Type: wire.EventAgent, Agent: &agent}) },
	}
}

func (h *Host) handleOSC(code int, payload []byte) {
	switch code {
	case 0, 2:
		h.followCwd() // first, since a cd that is noticed late would clear the new title
		// A prompt's own title does not replace the one that the session was started with.
		if h.givenTitle == "" || !h.model.Config().Hooked || h.model.Phase() == session.InCommand {
			h.setTitle(h.screen.Title())
		}
	case 7:
		if dir, ok := localPath(string(payload)); ok {
			h.setCwd(dir)
		}
	case 9:
		if len(payload) > 0 && !isConEmuCommand(payload) {
			h.addEvent(wire.Event{Type: wire.EventNotification, Text: vt.Printable(payload, maxNoticeBytes)})
		}
	case 777:
		if rest, ok := bytes.CutPrefix(payload, []byte("notify;")); ok {
			title, text, _ := strings.Cut(vt.Printable(rest, maxNoticeBytes), ";")
			h.addEvent(wire.Event{Type: wire.EventNotification, Title: title, Text: text})
		}
	}
}

// isConEmuCommand is true of an OSC 9 that is no notification, such as a progress report.
func isConEmuCommand(payload []byte) bool {
	digits, _, hasMore := bytes.Cut(payload, []byte{';'})
	number, err := strconv.Atoi(string(digits))
	return hasMore && err == nil && number <= 12
}

func (h *Host) setTitle(title string) {
	if title != h.meta.Title {
		h.meta.Title = title
		h.addEvent(wire.Event{Type: wire.EventTitle, Title: title})
	}
}

func (h *Host) setCwd(dir string) {
	if dir == h.meta.Cwd {
		return
	}
	h.meta.Cwd = dir
	h.addEvent(wire.Event{Type: wire.EventCwd})
	// An rc file's cd is part of the start, and keeps the given title.
	config := h.model.Config()
	isShellWithoutHooks := config.Shell != shell.None && !config.Hooked
	if h.model.Phase() != session.Unmarked || isShellWithoutHooks {
		h.givenTitle = ""
		h.setTitle("")
	}
	h.saveSoon()
}

// localPath reads an OSC 7 address. One from the far end of an ssh is no path here.
func localPath(address string) (path string, ok bool) {
	rest, isFile := strings.CutPrefix(address, "file://")
	machine, path, hasPath := strings.Cut(rest, "/")
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	here, _ := os.Hostname()
	short := func(name string) string { return strings.ToLower(strings.Split(name, ".")[0]) }
	isLocal := machine == "" || machine == "localhost" || short(machine) == short(here)
	return "/" + path, isFile && hasPath && isLocal
}
