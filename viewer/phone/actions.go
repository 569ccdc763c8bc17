package phone

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strconv"
	"strings"

	"localterm/host/wire"
	"localterm/registry"
	"localterm/registry/inbox"
)

const (
	maxBodyBytes = 2 * inbox.MaxTextBytes
	historyPage  = 300 // rows
)

// A deed is the body of a POST. Whatever comes with the same Key happens once.
type deed struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Enter bool   `json:"enter"`
	Paste bool   `json:"paste"`
	// Secret types Text and Enter at a password prompt, and is refused anywhere else.
	Secret bool   `json:"secret"`
	Press  string `json:"press"` // a key's name, in place of the four above
}

func readDeed(w http.ResponseWriter, r *http.Request) (d deed, err error) {
	err = json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&d)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return d, wire.Errorf(wire.CodeTooLarge, "the text is over the limit of %d MiB", maxBodyBytes>>20)
	}
	if err != nil {
		return d, wire.Errorf(wire.CodeInvalid, "the body is not the JSON of an input or a message: %v", err)
	}
	// A message's key becomes its id, which agents put on command lines.
	if len(d.Key) < 8 || len(d.Key) > 64 || strings.Trim(d.Key, "0123456789abcdef") != "" {
		return d, wire.Errorf(wire.CodeInvalid, "key must be 8 to 64 lower-case hex digits")
	}
	return d, nil
}

func serveInput(w http.ResponseWriter, r *http.Request, v visit) error {
	d, err := readDeed(w, r)
	if err != nil {
		return err
	}
	var reply wire.SendReply
	if d.Press != "" {
		reply.Queued, err = v.session.PressAsPerson(r.Context(), d.Press, d.Key)
	} else {
		input := wire.Input{Text: d.Text, Key: d.Key}
		reply.Queued, err = v.session.Send(r.Context(), wire.SendRequest{Input: input, Enter: d.Enter, Paste: d.Paste, Secret: d.Secret, Person: true})
	}
	if err == nil {
		writeJSON(w, http.StatusOK, reply)
	}
	return err
}

func serveMessage(w http.ResponseWriter, r *http.Request, v visit) error {
	d, err := readDeed(w, r)
	if err != nil {
		return err
	}
	message, err := v.session.MessageOnce(r.Context(), d.Key, d.Text, "web")
	if err == nil {
		writeJSON(w, http.StatusOK, message)
	}
	return err
}

func serveUpload(w http.ResponseWriter, r *http.Request, v visit) error {
	upload, err := v.session.Upload(r.URL.Query().Get("name"), r.Body)
	if err == nil {
		writeJSON(w, http.StatusCreated, upload)
	}
	return err
}

func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request, v visit) error {
	before, err := strconv.ParseInt(r.FormValue("before"), 10, 64)
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "before must be a row's number")
	}
	rows, err := v.session.Rows(r.Context(), wire.RowsRequest{History: historyPage, Before: &before})
	if err != nil {
		return err
	}
	if v.role == watcher {
		m, err := s.mask(r.Context())
		if err != nil {
			return err
		}
		rows = maskRows(m, rows)
	}
	writeJSON(w, http.StatusOK, map[string]any{"from": rows.From, "history": rows.History})
	return nil
}

func backLink(v visit) string {
	return fmt.Sprintf(`<a class="button" href="/view/%s">Open the session</a>`, html.EscapeString(v.token))
}

func writeEnded(w http.ResponseWriter, v visit, meta registry.Meta) {
	writeNotice(w, http.StatusOK, nameOf(meta)+" has ended", endingOf(meta).Words+".", backLink(v))
}

// serveKillQuestion only asks, since chat apps fetch links to preview them.
func serveKillQuestion(w http.ResponseWriter, _ *http.Request, v visit) error {
	if v.meta.Status != registry.Running {
		writeEnded(w, v, v.meta)
		return nil
	}
	writeNotice(w, http.StatusOK, "Kill "+nameOf(v.meta)+"?", "This ends “"+commandOf(v.meta)+"” and everything it started.",
		`<form method="post"><button class="button danger">Kill session</button></form>`+backLink(v))
	return nil
}

func serveKill(w http.ResponseWriter, r *http.Request, v visit) error {
	meta, err := v.session.Kill(r.Context())
	switch {
	case err != nil:
		return err
	case wantsPage(r):
		writeEnded(w, v, meta)
	default:
		writeJSON(w, http.StatusOK, map[string]any{"id": meta.ID, "status": meta.Status, "exit_code": meta.ExitCode})
	}
	return nil
}
